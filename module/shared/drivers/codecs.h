/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up a codec among those of all drivers. */
#ifndef QD_SHARED_DRIVERS_CODECS_H
#define QD_SHARED_DRIVERS_CODECS_H

#include "drivers.h"
#include "shared/format/codec.h"

/* Codec ids are in [1, QD_MAX_CODECS). They are unique across drivers, and never reused. */
#define QD_MAX_CODECS 64

/* The codecs of one driver, which defines them as qd_NAME_codecs. */
struct qd_codec_table {
	const struct qd_codec *by_id[QD_MAX_CODECS];
};

/* clang-format off */
#define QD_DECLARE_CODEC_TABLE(name, NAME) extern const struct qd_codec_table qd_##name##_codecs;
QD_DRIVERS(QD_DECLARE_CODEC_TABLE)
/* clang-format on */

/* Returns NULL for an unknown @id, such as one that a later release added. */
const struct qd_codec *qd_find_codec(unsigned int id);

#endif
