/* SPDX-License-Identifier: GPL-2.0 */
/* The self-contained HTML report: the files in page/ plus the JSON that their scripts render. */
#ifndef QD_RENDER_HTML_PAGE_H
#define QD_RENDER_HTML_PAGE_H

#include "analysis/report.h"
#include "render/context.h"

/* The page opens at the tab for show->view, or at the findings if that is nullptr. */
void qd_print_html_page(const struct qd_show_context *show, const struct qd_report *report);

#endif
