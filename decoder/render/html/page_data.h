/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The JSON document embedded in the HTML report. `show --json` takes kilobytes for each object,
 * too much for a browser at 100,000 QPs. Here every object has a compact row of values, and only
 * the highest-priority objects also have their complete JSON.
 */
#ifndef QD_RENDER_HTML_PAGE_DATA_H
#define QD_RENDER_HTML_PAGE_DATA_H

#include "analysis/report.h"
#include "render/context.h"

void qd_print_page_data(const struct qd_show_context *show, const struct qd_report *report);

#endif
