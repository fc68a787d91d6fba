/* SPDX-License-Identifier: GPL-2.0 */
/* `show cpu` as text: CPU usage by thread, and NUMA placement relative to each adapter. */
#ifndef QD_RENDER_TEXT_CPU_H
#define QD_RENDER_TEXT_CPU_H

#include "render/context.h"

void qd_print_cpu_view(const struct qd_show_context *show, const struct qd_sample *sample);

#endif
