// SPDX-License-Identifier: GPL-2.0
#include "core_fields.h"

#include "shared/format/record.h"

struct qd_field_location qd_core_flags[QD_CORE_FLAG_COUNT];

#ifdef __KERNEL__

#define ASSERT_EQUAL(ours, theirs) static_assert((int)(ours) == (int)(theirs))
ASSERT_EQUAL(QD_QPT_XRC_TGT, IB_QPT_XRC_TGT);
ASSERT_EQUAL(QD_QPS_ERR, IB_QPS_ERR);
ASSERT_EQUAL(QD_WR_REG_MR, IB_WR_REG_MR);
ASSERT_EQUAL(QD_WC_GENERAL_ERR, IB_WC_GENERAL_ERR);
ASSERT_EQUAL(QD_EVENT_WQ_FATAL, IB_EVENT_WQ_FATAL);
ASSERT_EQUAL(QD_POLL_DIRECT, IB_POLL_DIRECT);
ASSERT_EQUAL(QD_SRQT_TM, IB_SRQT_TM);
ASSERT_EQUAL(QD_MRT_INTEGRITY, IB_MR_TYPE_INTEGRITY);
static_assert(sizeof(struct ib_umem) <= sizeof(struct qd_struct_copy));

/* clang-format off */
#define ASSERT_CONSTANT(name, value) static_assert((name) == (value));
QD_CORE_CONSTANTS(ASSERT_CONSTANT)

#define LOCATE_FLAG(index, type, member) { \
	struct type sample; \
	memset(&sample, 0, sizeof(sample)); \
	sample.member = 1; \
	qd_core_flags[index] = locate_set_bit(&sample, sizeof(sample)); \
}
/* clang-format on */

static struct qd_field_location __init locate_set_bit(const void *sample, size_t size)
{
	const u8 *byte = memchr_inv(sample, 0, size);

	return (struct qd_field_location){
		.offset = byte - (const u8 *)sample,
		.size = 1,
		.shift = __ffs(*byte),
		.bits = 1,
	};
}

void __init qd_locate_core_flags(void)
{
	QD_CORE_FLAGS(LOCATE_FLAG);
}

#else

struct qd_field_location qd_core_fields[QD_CORE_FIELD_COUNT];
s64 qd_ib_wc_reg_mr;

/* clang-format off */
#define MEMBER_SPEC(index, type, member) [index] = { .root = #type, .path = #member },
#define STRUCT_SPEC(index, type) [index] = { .root = #type, .path = "" },

static const struct qd_field_spec field_specs[] = { QD_CORE_FIELDS(MEMBER_SPEC, STRUCT_SPEC) };
static const struct qd_field_spec flag_specs[] = { QD_CORE_FLAGS(MEMBER_SPEC) };
/* clang-format on */

const char *qd_locate_core_fields(const struct qd_btf *btf)
{
	const struct qd_field_table fields = { field_specs, NULL, ARRAY_SIZE(field_specs) };
	const struct qd_field_table flags = { flag_specs, NULL, ARRAY_SIZE(flag_specs) };

	if (qd_btf_find_enumerator(btf, "IB_WC_REG_MR", &qd_ib_wc_reg_mr))
		return "IB_WC_REG_MR";
	return qd_locate_fields(&fields, btf, NULL, qd_core_fields) ?:
		       qd_locate_fields(&flags, btf, NULL, qd_core_flags);
}

#endif
