/* SPDX-License-Identifier: GPL-2.0 */
/* The default view of `show`. It fits one screen for any number of objects. */
#ifndef QD_RENDER_TEXT_SUMMARY_H
#define QD_RENDER_TEXT_SUMMARY_H

#include "render/context.h"

void qd_print_summary(const struct qd_show_context *show);

#endif
