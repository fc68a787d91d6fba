/* SPDX-License-Identifier: GPL-2.0 */
/* `show mem` as text: memory usage by owner, cgroup and QP. */
#ifndef QD_RENDER_TEXT_MEMORY_H
#define QD_RENDER_TEXT_MEMORY_H

#include "render/context.h"

void qd_print_memory_view(const struct qd_show_context *show, const struct qd_sample *sample);

#endif
