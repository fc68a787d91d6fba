/* SPDX-License-Identifier: GPL-2.0 */
/* `show events` as text: a host's event history and the gaps in it. */
#ifndef QD_RENDER_TEXT_EVENTS_H
#define QD_RENDER_TEXT_EVENTS_H

#include "render/context.h"

void qd_print_events_view(const struct qd_show_context *show, const struct qd_sample *sample);

#endif
