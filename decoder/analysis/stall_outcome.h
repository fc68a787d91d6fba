/* SPDX-License-Identifier: GPL-2.0 */
/* Determines how a stall that `watch` captured has ended. */
#ifndef QD_ANALYSIS_STALL_OUTCOME_H
#define QD_ANALYSIS_STALL_OUTCOME_H

#include "activity.h"

enum qd_stall_outcome {
	QD_STALL_PENDING,
	QD_STALL_CLEARED, /* the queue resumed without intervention */
	QD_STALL_UNCLEARED, /* the queue failed, or was destroyed while stalled */
};

struct qd_captured_stall {
	struct qd_stall_key key;
	bool is_teardown; /* a destroy or a device removal, which clears when its object is gone */
};

/* @records are those of @sample under @filter. @stall may be from an earlier run in this boot. */
enum qd_stall_outcome qd_get_stall_outcome(const struct qd_captured_stall *stall,
					   const struct qd_sample *sample,
					   const struct qd_filter *filter,
					   const qd_stall_records *records);

#endif
