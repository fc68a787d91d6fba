/* SPDX-License-Identifier: GPL-2.0 */
/* The table of views that `show` offers. */
#ifndef QD_RENDER_VIEWS_H
#define QD_RENDER_VIEWS_H

#include "context.h"

/* Indices into qd_show_views[], in the order of --help. */
enum qd_show_view_id {
	QD_VIEW_QP,
	QD_VIEW_CQ,
	QD_VIEW_SRQ,
	QD_VIEW_MR,
	QD_VIEW_CM,
	QD_VIEW_DEVICE,
	QD_VIEW_MEM,
	QD_VIEW_CPU,
	QD_VIEW_EVENTS,
	QD_VIEW_COUNT
};

extern const struct qd_show_view qd_show_views[QD_VIEW_COUNT];

#endif
