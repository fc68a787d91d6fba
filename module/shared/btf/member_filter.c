// SPDX-License-Identifier: GPL-2.0
/*
 * BTF gives the width and name of a member, but not its meaning. A member that is wide enough for
 * an address or payload is therefore withheld, unless its name indicates a size or a count.
 */
#include "member_filter.h"
#include "shared/format/members.h"

static const char *const infrastructure_types[] = {
	"list_head",
	"hlist_head",
	"hlist_node",
	"llist_head",
	"llist_node",
	"sk_buff_list",
	"rb_node",
	"rb_root",
	"rb_root_cached",
	"xarray",
	"idr",
	"ida",
	"spinlock",
	"raw_spinlock",
	"rwlock_t",
	"mutex",
	"semaphore",
	"rw_semaphore",
	"completion",
	"wait_queue_head",
	"work_struct",
	"delayed_work",
	"execute_work",
	"kthread_work",
	"irq_work",
	"tasklet_struct",
	"timer_list",
	"hrtimer",
	"callback_head",
	"percpu_ref",
	"kobject",
	"lockdep_map",
	"ib_qp",
	"ib_cq",
	"ib_srq",
	"ib_mr",
	"ib_mw",
	"ib_wq",
	"ib_ah",
	"ib_pd",
	NULL,
};
static const char *const address_types[] = {
	"dma_addr_t", "phys_addr_t", "resource_size_t", "uintptr_t", NULL,
};
static const char *const size_types[] = { "size_t", "ssize_t", NULL };
static const char *const big_endian_types[] = { "__be16", "__be32", "__be64", NULL };
static const char *const little_endian_types[] = { "__le16", "__le32", "__le64", NULL };
static const char *const counter_members[] = { "counter", "refs", "refcount", NULL };

/*
 * These lists match the underscore-separated words of a name, without trailing digits. A leading
 * '*' matches any prefix: "*addr" matches "saddr" and "hwaddr". "hi", "lo" and similar words match
 * the halves of an address.
 */
static const char *const sensitive_words[] = {
	"*addr", "address", "*ptr",  "va",	  "pa",	    "iova",    "phys",	 "dma",	 "pfn",
	"base",	 "handle",  "ctx",   "context",	  "cookie", "wrid",    "hi",	 "lo",	 "high",
	"low",	 "upper",   "lower", "msb",	  "lsb",    "h",       "l",	 "*gid", "guid",
	"*mac",	 "ip",	    "imm",   "immediate", "data",   "payload", "inline", "buf",	 "buffer",
	"raw",	 "crc",	    "csum",  "orig",	  "swap",   "compare", NULL,
};
/* Structs that hold a packet, a work request or an address. "in" is for sockaddr_in6. */
static const char *const opaque_words[] = {
	"hdr", "header",  "pkt",  "packet", "trailer", "data", "payload", "inline",
	"wr",  "wc",	  "wqe",  "sqe",    "rqe",     "cqe",  "*addr",	  "address",
	"in",  "regpair", "*gid", "guid",   "*mac",    "ip",   NULL,
};
static const char *const quantity_first_words[] = { "max", "min", "num", "nr", "total", NULL };
static const char *const quantity_last_words[] = {
	"len",	 "length", "size",    "sz",    "cnt",	  "count", "idx",     "index",
	"shift", "flags",  "jiffies", "valid", "present", "en",	   "enabled", NULL,
};
static const char *const address_words[] = { "*addr", NULL };
static const char *const hex_words[] = { "*key", "stag", "flags", "mask", "access", NULL };

static bool is_listed(const char *const *list, const char *word, size_t len)
{
	for (; *list; list++) {
		bool is_suffix = **list == '*';
		const char *item = *list + is_suffix;
		size_t item_len = strlen(item);

		if ((is_suffix ? item_len <= len : item_len == len) &&
		    !memcmp(word + len - item_len, item, item_len))
			return true;
	}
	return false;
}

static bool is_first_word_listed(const char *const *list, const char *name)
{
	size_t len = strcspn(name, "_");

	while (len && name[len - 1] >= '0' && name[len - 1] <= '9')
		len--;
	return is_listed(list, name, len);
}

static bool is_last_word_listed(const char *const *list, const char *name)
{
	const char *underscore = strrchr(name, '_');

	return is_first_word_listed(list, underscore ? underscore + 1 : name);
}

static bool is_any_word_listed(const char *const *list, const char *name)
{
	while (!is_first_word_listed(list, name)) {
		name = strchr(name, '_');
		if (!name)
			return false;
		name++;
	}
	return true;
}

/* Returns true if @list names type @id, or any type in its chain of typedefs. */
static bool is_type_listed(const char *const *list, const struct qd_btf *btf, u32 id)
{
	for (int depth = 0; depth < QD_BTF_MAX_DEPTH; depth++) {
		const struct btf_type *type = qd_btf_get_type(btf, id);
		const char *name = qd_btf_get_string(btf, type->name_off);

		if (is_listed(list, name, strlen(name)))
			return true;
		if (!qd_btf_is_alias(type))
			break;
		id = type->type;
	}
	return false;
}

static bool is_quantity(const struct qd_btf *btf, const struct qd_btf_member *member)
{
	if (is_last_word_listed(address_words, member->name))
		return false;
	return is_first_word_listed(quantity_first_words, member->name) ||
	       is_last_word_listed(quantity_last_words, member->name) ||
	       is_type_listed(size_types, btf, member->type);
}

static bool is_sensitive(const char *name)
{
	return is_any_word_listed(sensitive_words, name) || strstr(name, "wr_id");
}

static enum qd_member_visibility get_number_visibility(const struct qd_btf *btf,
						       const struct qd_btf_member *member, u32 bits)
{
	if (is_type_listed(address_types, btf, member->type))
		return QD_VISIBILITY_SET_OR_NULL;
	if (bits < 8)
		return QD_VISIBILITY_VALUE;
	if (bits <= 32)
		return is_sensitive(member->name) && !is_quantity(btf, member) ?
			       QD_VISIBILITY_NAME_ONLY :
			       QD_VISIBILITY_VALUE;
	/* QD_MEMBER_WIDE_LIMIT applies only to a full word in native byte order. */
	if (bits != 64 || qd_get_number_flags(btf, member) & QD_MEMBER_SWAPPED)
		return QD_VISIBILITY_NAME_ONLY;
	return is_quantity(btf, member) ? QD_VISIBILITY_VALUE : QD_VISIBILITY_NAME_ONLY;
}

static enum qd_member_visibility get_struct_visibility(const struct qd_btf *btf,
						       const struct qd_btf_member *member,
						       const struct btf_type *type)
{
	if (!qd_btf_vlen(type) || is_type_listed(infrastructure_types, btf, member->type))
		return QD_VISIBILITY_NONE;
	if (is_last_word_listed(opaque_words, member->name) ||
	    is_last_word_listed(opaque_words, qd_btf_get_string(btf, type->name_off)))
		return QD_VISIBILITY_NAME_ONLY;
	return QD_VISIBILITY_VALUE;
}

enum qd_member_visibility qd_get_member_visibility(const struct qd_btf *btf,
						   const struct qd_btf_member *member)
{
	const struct btf_type *type = qd_btf_resolve_type(btf, member->type);

	if (qd_btf_kind(type) == BTF_KIND_PTR)
		return QD_VISIBILITY_SET_OR_NULL;
	if (qd_btf_has_members(type))
		return get_struct_visibility(btf, member, type);
	if (qd_btf_is_enum(type) && type->size <= 4)
		return QD_VISIBILITY_VALUE;
	if ((qd_btf_is_enum(type) || qd_btf_kind(type) == BTF_KIND_INT) && type->size <= 8)
		return get_number_visibility(btf, member, member->bits ?: type->size * 8);
	/* This includes all arrays, since any array may be a buffer. */
	return QD_VISIBILITY_NAME_ONLY;
}

static bool is_signed(const struct btf_type *type)
{
	if (qd_btf_kind(type) == BTF_KIND_INT)
		return BTF_INT_ENCODING(*(const u32 *)(type + 1)) & BTF_INT_SIGNED;
	return BTF_INFO_KFLAG(type->info);
}

unsigned int qd_get_number_flags(const struct qd_btf *btf, const struct qd_btf_member *member)
{
	const char *const *swapped_types = QD_LITTLE_ENDIAN ? big_endian_types :
							      little_endian_types;

	return (is_signed(qd_btf_resolve_type(btf, member->type)) ? QD_MEMBER_SIGNED : 0) |
	       (!member->bits && is_type_listed(swapped_types, btf, member->type) ?
			QD_MEMBER_SWAPPED :
			0) |
	       (is_last_word_listed(hex_words, member->name) ? QD_MEMBER_HEX : 0);
}

bool qd_is_counter_type(const struct qd_btf *btf, const struct btf_type *type)
{
	const char *name;

	if (qd_btf_kind(type) != BTF_KIND_STRUCT || qd_btf_vlen(type) != 1)
		return false;
	name = qd_btf_get_member(btf, type, 0).name;
	return is_listed(counter_members, name, strlen(name));
}
