/* SPDX-License-Identifier: GPL-2.0 */
/* `show device` as text: each device with its object counts, ports and GIDs. */
#ifndef QD_RENDER_TEXT_DEVICE_H
#define QD_RENDER_TEXT_DEVICE_H

#include "render/context.h"

void qd_print_device_view(const struct qd_show_context *show, const struct qd_sample *sample);

#endif
