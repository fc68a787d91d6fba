/* SPDX-License-Identifier: GPL-2.0 */
/* `show qp`, `cq`, `srq`, `mr` and `cm` as text: one table row for each object. */
#ifndef QD_RENDER_TEXT_LISTS_H
#define QD_RENDER_TEXT_LISTS_H

#include "render/context.h"

/* Lists the objects of type show->view->type. */
void qd_print_object_list(const struct qd_show_context *show, const struct qd_sample *sample);

#endif
