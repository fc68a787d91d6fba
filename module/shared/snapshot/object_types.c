// SPDX-License-Identifier: GPL-2.0
#include "object_types.h"

/* clang-format off */
const struct qd_object_type qd_object_types[QD_LAST_OBJECT + 1] = {
	[QD_REC_QP] =	{ true, QD_CORE_QP,	2, { QD_RING_SQ, QD_RING_RQ } },
	[QD_REC_CQ] =	{ true, QD_CORE_CQ,	1, { QD_RING_CQ } },
	[QD_REC_SRQ] =	{ true, QD_CORE_SRQ,	1, { QD_RING_SRQ } },
	[QD_REC_MR] =	{ true, QD_CORE_MR,	0, {} },
};
/* clang-format on */
