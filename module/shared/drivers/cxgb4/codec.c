// SPDX-License-Identifier: GPL-2.0
#include "codec.h"
#include "shared/drivers/codecs.h"

const struct qd_codec_table qd_cxgb4_codecs = {
	.by_id = {
		[QD_CODEC_CXGB4_WR] = &qd_cxgb4_wr_codec,
		[QD_CODEC_CXGB4_CQE] = &qd_cxgb4_cqe_codec,
	},
};
