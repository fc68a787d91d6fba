/* SPDX-License-Identifier: GPL-2.0 */
/* A ring's entries as a table, with the MR that each SGE refers to. */
#ifndef QD_RENDER_TEXT_ENTRIES_H
#define QD_RENDER_TEXT_ENTRIES_H

#include "render/context.h"

void qd_print_entries(const struct qd_show_context *show, const struct qd_dev *dev,
		      const struct qd_queue *queue);

#endif
