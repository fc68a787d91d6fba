/* SPDX-License-Identifier: GPL-2.0 */
/* Renders a report: see text/why_text.c and json/why_json.c. */
#ifndef QD_RENDER_WHY_H
#define QD_RENDER_WHY_H

#include <stdio.h>

#include "render/json/writer.h"
#include "analysis/report.h"

void qd_print_why_text(FILE *out, const struct qd_report *report);
void qd_print_why_json(FILE *out, const struct qd_report *report);
void qd_json_write_report(struct qd_json_writer *json, const char *key,
			  const struct qd_report *report);

/* Writes the members of @edge into the current JSON object. */
void qd_json_write_wait_edge(struct qd_json_writer *json, const struct qd_wait_edge *edge,
			     bool proven);

#endif
