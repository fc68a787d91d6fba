// SPDX-License-Identifier: GPL-2.0
/* Compares BTF lookup and flattening with libbpf, on every RDMA driver of every stock kernel. */
// libs: -lbpf
// seconds: 10
#include <bpf/btf.h>
#include <glob.h>
#include <kselftest_harness.h>
#include <limits.h>

#include "lib/btf_files.h"
#include "shared/btf/flatten.h"

static const char *const core_structs[] = { "ib_qp", "ib_cq", "ib_srq", "ib_mr" };

struct driver {
	struct __test_metadata *metadata;
	struct btf *libbpf;
	struct test_btf parsed;
	u32 root;
	unsigned int field_count, enumerator_count, struct_count, value_count;
};

static glob_t find_files(const char *kernel, const char *pattern)
{
	char path[PATH_MAX];
	glob_t found = {};

	snprintf(path, sizeof(path), "%s/kernels/%s/%s", getenv("QD_CACHE"), kernel, pattern);
	glob(path, GLOB_BRACE, nullptr, &found);
	return found;
}

static int load_btf(struct driver *out, const struct driver *base, const char *path)
{
	const void *data;
	u32 len;

	out->libbpf = btf__parse_elf_split(path, base ? base->libbpf : nullptr);
	if (!out->libbpf)
		return -errno;
	data = btf__raw_data(out->libbpf, &len);
	return test_btf_parse(&out->parsed, base ? &base->parsed.btf : nullptr, data, len);
}

static int load_first_match(struct driver *out, const struct driver *base, const char *kernel,
			    const char *pattern)
{
	glob_t files = find_files(kernel, pattern);
	int err = files.gl_pathc ? load_btf(out, base, files.gl_pathv[0]) : -ENOENT;

	globfree(&files);
	return err;
}

static void unload_btf(struct driver *driver)
{
	btf__free(driver->libbpf);
	test_btf_release(&driver->parsed);
}

static const struct btf_type *resolve_type(const struct driver *driver, u32 id)
{
	return btf__type_by_id(driver->libbpf, btf__resolve_type(driver->libbpf, id));
}

static const char *get_name(const struct driver *driver, u32 offset)
{
	return btf__name_by_offset(driver->libbpf, offset);
}

static bool embeds_struct(const struct driver *driver, const struct btf_type *type,
			  const char *core)
{
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		const struct btf_type *inner = resolve_type(driver, member->type);

		if (btf_is_struct(inner) && !strcmp(get_name(driver, inner->name_off), core))
			return true;
		if (!member->name_off && embeds_struct(driver, inner, core))
			return true;
	}
	return false;
}

static int find_container(const struct driver *driver, const char *core)
{
	const struct btf *btf = driver->libbpf;

	for (u32 id = btf__type_cnt(btf__base_btf(btf)); id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (btf_is_struct(type) && type->name_off && embeds_struct(driver, type, core))
			return (int)id;
	}
	return -ENOENT;
}

static void check_field(struct driver *driver, const char *path, u32 id, u32 bit_offset, u32 bits)
{
	struct __test_metadata *_metadata = driver->metadata;
	struct qd_btf_field field;

	ASSERT_EQ(0, qd_btf_find_field(&driver->parsed.btf, driver->root, path, &field))
	TH_LOG("%s", path);
	EXPECT_EQ(bit_offset, field.offset * 8 + field.shift);
	EXPECT_EQ(bits, field.bits);
	EXPECT_EQ(btf_is_ptr(resolve_type(driver, id)), field.pointer);
	EXPECT_EQ(bits ? field.size : btf__resolve_size(driver->libbpf, id), field.size);
	EXPECT_LE(field.shift + bits, field.size * 8);
	driver->field_count++;
}

/* Checks every nested member of @type, and the last element of every array. */
static void check_paths(struct driver *driver, const char *path, const struct btf_type *type,
			u32 bit_offset)
{
	char inner[512];

	if (btf_is_array(type) && btf_array(type)->nelems) {
		u32 last = btf_array(type)->nelems - 1, id = btf_array(type)->type;
		u32 inner_offset = bit_offset + last * 8 * btf__resolve_size(driver->libbpf, id);

		snprintf(inner, sizeof(inner), "%s[%u]", path, last);
		check_field(driver, inner, id, inner_offset, 0);
		check_paths(driver, inner, resolve_type(driver, id), inner_offset);
	}
	for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		u32 inner_offset = bit_offset + btf_member_bit_offset(type, i);

		snprintf(inner, sizeof(inner), "%s%s%s", path, *path && member->name_off ? "." : "",
			 get_name(driver, member->name_off));
		if (member->name_off)
			check_field(driver, inner, member->type, inner_offset,
				    btf_member_bitfield_size(type, i));
		check_paths(driver, inner, resolve_type(driver, member->type), inner_offset);
	}
}

/* Sets @member to 1, at the offset that check_paths() verified, and checks its exported value. */
static void check_value(struct driver *driver, const struct qd_flat_struct *flat,
			struct qd_member previous, const struct qd_member *member)
{
	struct __test_metadata *_metadata = driver->metadata;
	struct qd_members members;
	u8 *object = calloc(1, flat->size);
	struct qd_btf_field field;

	ASSERT_EQ(0, qd_btf_find_field(&driver->parsed.btf, driver->root, member->path, &field));
	if (member->flags & QD_MEMBER_SWAPPED)
		field.offset += field.size - 1;
	object[field.offset + field.shift / 8] = 1 << field.shift % 8;
	qd_copy_flat_struct(flat, object, &members);
	ASSERT_TRUE(qd_member_next(&members, &previous));
	EXPECT_EQ(field.bits == 1 && member->flags & QD_MEMBER_SIGNED ? ~0ULL : 1, previous.value)
	TH_LOG("%s", member->path);
	EXPECT_TRUE(!field.pointer || member->kind == QD_MEMBER_POINTER);
	driver->value_count++;
	free(object);
}

static void check_flat(struct driver *driver)
{
	struct __test_metadata *_metadata = driver->metadata;
	static const u8 zeros[QD_FLAT_MAX_SIZE];
	static struct qd_flat_struct flat;
	struct qd_member member = {}, previous = {};
	struct qd_members members;

	ASSERT_EQ(0, qd_flatten_struct(&driver->parsed.btf, driver->root, &flat));
	qd_copy_flat_struct(&flat, zeros, &members);
	for (; qd_member_next(&members, &member); previous = member)
		if (member.kind == QD_MEMBER_NUMBER || member.kind == QD_MEMBER_POINTER)
			check_value(driver, &flat, previous, &member);
	EXPECT_EQ(flat.list_len, member.next);
}

static void check_container(struct driver *driver, const char *core)
{
	struct __test_metadata *_metadata = driver->metadata;
	int id = find_container(driver, core);
	const struct btf_type *type;
	u32 offset;

	ASSERT_EQ(id, qd_btf_find_container(&driver->parsed.btf, core, 0, &offset));
	if (id < 0)
		return;
	type = btf__type_by_id(driver->libbpf, id);
	EXPECT_EQ(id, qd_btf_find_container(&driver->parsed.btf, core, type->size, &offset));
	EXPECT_EQ(id, qd_btf_find_struct(&driver->parsed.btf, get_name(driver, type->name_off)));
	driver->root = id;
	check_paths(driver, "", type, 0);
	check_flat(driver);
	driver->struct_count++;
}

static void check_enumerators(struct driver *driver)
{
	struct __test_metadata *_metadata = driver->metadata;
	const struct btf *btf = driver->libbpf;

	for (u32 id = btf__type_cnt(btf__base_btf(btf)); id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++) {
			const struct btf_enum *item = btf_enum(type) + i;
			const char *name = get_name(driver, item->name_off);
			s64 value;

			ASSERT_EQ(0, qd_btf_find_enumerator(&driver->parsed.btf, name, &value));
			EXPECT_EQ(btf_kflag(type) ? (s64)item->val : (s64)(u32)item->val, value)
			TH_LOG("%s", name);
			driver->enumerator_count++;
		}
	}
}

FIXTURE(kernel)
{
	struct driver vmlinux;
};

FIXTURE_VARIANT(kernel)
{
	const char *name, *other;
};

FIXTURE_VARIANT_ADD(kernel, v6_12){ "6.12", "6.1" };
FIXTURE_VARIANT_ADD(kernel, v6_1){ "6.1", "old" };
FIXTURE_VARIANT_ADD(kernel, old){ "old", "6.1" };

FIXTURE_SETUP(kernel)
{
	ASSERT_EQ(0, load_first_match(&self->vmlinux, nullptr, variant->name, "boot/vmlinux"));
}

FIXTURE_TEARDOWN(kernel)
{
	unload_btf(&self->vmlinux);
}

constexpr char DRIVER_PATTERN[] = "lib/modules/*/kernel/drivers/infiniband/{hw,sw}/*/*.ko";

TEST_F_TIMEOUT(kernel, lookups_match_libbpf, 300)
{
	glob_t files = find_files(variant->name, DRIVER_PATTERN);
	struct driver driver = { .metadata = _metadata };

	ASSERT_GE(files.gl_pathc, 12);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		unsigned int struct_count = driver.struct_count;

		ASSERT_EQ(0, load_btf(&driver, &self->vmlinux, files.gl_pathv[i]));
		for (size_t core = 0; core < ARRAY_SIZE(core_structs); core++)
			check_container(&driver, core_structs[core]);
		EXPECT_GE(driver.struct_count - struct_count, 2);
		check_enumerators(&driver);
		unload_btf(&driver);
	}
	TH_LOG("%zu drivers, %u structs, %u fields, %u values, %u enumerators", files.gl_pathc,
	       driver.struct_count, driver.field_count, driver.value_count,
	       driver.enumerator_count);
	globfree(&files);
}

TEST_F_TIMEOUT(kernel, split_btf_of_another_build_is_rejected, 300)
{
	glob_t files = find_files(variant->name, DRIVER_PATTERN);
	struct driver other, driver;

	ASSERT_EQ(0, load_first_match(&other, nullptr, variant->other, "boot/vmlinux"));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		struct test_btf mixed;

		ASSERT_EQ(0, load_btf(&driver, &self->vmlinux, files.gl_pathv[i]));
		EXPECT_EQ(-EINVAL, test_btf_parse(&mixed, &other.parsed.btf, driver.parsed.data,
						  driver.parsed.len));
		test_btf_release(&mixed);
		unload_btf(&driver);
	}
	unload_btf(&other);
	globfree(&files);
}

TEST_HARNESS_MAIN
