/* SPDX-License-Identifier: GPL-2.0 */
/* `show mem` as JSON. */
#ifndef QD_RENDER_JSON_MEMORY_H
#define QD_RENDER_JSON_MEMORY_H

#include "render/context.h"

/* Writes the member "memory" of a host object. */
void qd_json_write_memory_view(struct qd_json_writer *json, const struct qd_show_context *show,
			       const struct qd_sample *sample);

#endif
