/* SPDX-License-Identifier: GPL-2.0 */
/* `show cpu` as JSON. */
#ifndef QD_RENDER_JSON_CPU_H
#define QD_RENDER_JSON_CPU_H

#include "render/context.h"

/* Writes the member "cpu" of a host object. */
void qd_json_write_cpu_view(struct qd_json_writer *json, const struct qd_show_context *show,
			    const struct qd_sample *sample);

#endif
