/* SPDX-License-Identifier: GPL-2.0 */
/* cxgb4's codecs and their ids. */
#ifndef QD_SHARED_DRIVERS_CXGB4_CODEC_H
#define QD_SHARED_DRIVERS_CXGB4_CODEC_H

#include "shared/format/codec.h"

/* Part of the dump format. */
enum {
	QD_CODEC_CXGB4_WR = 16,
	QD_CODEC_CXGB4_CQE = 17,
};

extern const struct qd_codec qd_cxgb4_wr_codec;
extern const struct qd_codec qd_cxgb4_cqe_codec;

#endif
