/* SPDX-License-Identifier: GPL-2.0 */
/* `show` as text: selects the view and prints it for the newest sample of each host. */
#ifndef QD_RENDER_TEXT_SHOW_H
#define QD_RENDER_TEXT_SHOW_H

#include "render/context.h"

void qd_print_show_text(const struct qd_show_context *show);

#endif
