/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `explain` as JSON. */
#ifndef QD_RENDER_JSON_EXPLAIN_H
#define QD_RENDER_JSON_EXPLAIN_H

#include <stdio.h>

#include "model/log.h"

void qd_print_explain_json(FILE *out, const struct qd_log *log);

#endif
