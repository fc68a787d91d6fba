/* SPDX-License-Identifier: GPL-2.0 */
/*
 * `show` as JSON: the newest sample of each host. The output follows the record schemas, so a new
 * record type appears without a change here, as an array whose key is the type's name plus "s".
 */
#ifndef QD_RENDER_JSON_SHOW_H
#define QD_RENDER_JSON_SHOW_H

#include "render/context.h"

void qd_print_show_json(const struct qd_show_context *show);

/* Writes @object with its rings and attached records, for embedding in another document. */
void qd_json_write_object(struct qd_json_writer *json, const char *key,
			  const struct qd_show_context *show, const struct qd_dev *dev,
			  const void *object);

#endif
