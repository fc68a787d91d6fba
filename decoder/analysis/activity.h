/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks the traffic and the stalls of a host that is sampled repeatedly. */
#ifndef QD_ANALYSIS_ACTIVITY_H
#define QD_ANALYSIS_ACTIVITY_H

#include "report.h"

struct qd_rule_set;

/* The age from which a wait is persistent. */
struct qd_stall_thresholds {
	u64 fault_ns;
	u64 application_ns; /* for a wait that the application's own timing may explain */
};

enum qd_capture_state : u8 {
	QD_NOT_CAPTURED,
	QD_CAPTURED,
	QD_CAPTURE_DISCARDED, /* its bundle exceeded the limits */
};

/* Identifies a wait across reports. The key omits the cause, which may change. */
struct qd_stall_record {
	struct qd_stall_key {
		u32 ifindex, type, id, pid;
	} key;
	u64 since_ns;
	u64 fault_since_ns; /* valid unless @is_application_wait */
	bool is_application_wait;
	enum qd_capture_state capture_state;
};

/* Zero-initialize it, and release it with free(items). */
typedef QD_VECTOR(struct qd_stall_record) qd_stall_records;

struct qd_stall {
	const struct qd_wait_edge *edge;
	const struct qd_finding *finding;
	const struct qd_dev *dev;
	const struct qd_object *object; /* nullptr for a device or a destroyed QP */
	u64 age_ns; /* time since it was first observed */
	struct qd_stall_key key;
	bool is_persistent; /* it has reached its threshold */
	bool is_teardown;
};

typedef QD_VECTOR(struct qd_stall) qd_stalls;

struct qd_rate {
	u64 per_second;
	bool known;
};

/* A QP that moved, or has sends outstanding. */
struct qd_qp_activity {
	const struct qd_dev *dev;
	const struct qd_qp *qp;
	struct qd_rate sent, received; /* packets */
	bool moving;
};

struct qd_device_totals {
	const struct qd_dev *dev;
	u64 qps, moving, unreadable, stalls;
	u64 sends, completions; /* outstanding, in the rings whose occupancy is known */
	u64 persistent_stalls, longest_stall_ns; /* both only of the persistent stalls */
};

/* The result of one iteration of `watch`. It points into the model. */
struct qd_activity_report {
	const struct qd_sample *sample;
	u64 interval_ns;
	struct qd_report report;
	struct qd_device_totals total;

	QD_VECTOR(struct qd_device_totals) devices;
	qd_stalls stalls; /* oldest first */
	qd_stalls waits; /* application waits that are not persistent, oldest first */

	QD_VECTOR(struct qd_qp_activity) busy; /* highest packet rate first */
};

/*
 * @model must hold two samples of one host. @records holds the stalls of the previous report, and
 * is replaced with those of this one.
 */
void qd_compute_activity(struct qd_activity_report *activity, const struct qd_model *model,
			 const struct qd_filter *filter, const struct qd_rule_set *rules,
			 const struct qd_stall_thresholds *thresholds, qd_stall_records *records);
void qd_activity_report_free(struct qd_activity_report *activity);

struct qd_stall_record *qd_find_stall_record(const qd_stall_records *records,
					     const struct qd_stall_key *key);

#endif
