// SPDX-License-Identifier: GPL-2.0
#include "codecs.h"

#define TABLE_ADDRESS(name, NAME) &qd_##name##_codecs,

static const struct qd_codec_table *const tables[] = { QD_DRIVERS(TABLE_ADDRESS) };

const struct qd_codec *qd_find_codec(unsigned int id)
{
	if (id >= QD_MAX_CODECS)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (tables[i]->by_id[id])
			return tables[i]->by_id[id];
	return NULL;
}
