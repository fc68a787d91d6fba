/* SPDX-License-Identifier: GPL-2.0 */
/* Selects the hosts, devices and objects that the command line names. */
#ifndef QD_MODEL_FILTER_H
#define QD_MODEL_FILTER_H

#include "model.h"

struct qd_optional_u32 {
	u32 value;
	bool has_value;
};

/* A zeroed filter matches everything. */
struct qd_filter {
	const char *host;
	const char *device;
	const char *job;
	const char *cgroup;
	struct qd_optional_u32 pid;
	struct qd_optional_u32 qpn;
};

bool qd_host_matches(const struct qd_filter *filter, const struct qd_host *host);
bool qd_dev_matches(const struct qd_filter *filter, const struct qd_dev *dev);

/* Applies the pid, job and cgroup of @filter. A @pid of 0 is no process. */
bool qd_process_matches(const struct qd_filter *filter, const struct qd_sample *sample, u32 pid);

/* Related to a QP are itself, its CQs, SRQ, CM id and PD, and the MRs of that PD. */
bool qd_is_related_to_qp(const struct qd_qp *qp, const union qd_record *record);
bool qd_object_matches(const struct qd_filter *filter, const struct qd_dev *dev,
		       const void *object);

size_t qd_count_matches(const struct qd_filter *filter, const struct qd_dev *dev,
			enum qd_record_type type);

/* How much of the filter matches a host's newest sample. */
enum qd_filter_match_level {
	QD_MATCH_NONE,
	QD_MATCH_HOST,
	QD_MATCH_DEVICE,
	QD_MATCH_ALL
};
enum qd_filter_match_level qd_get_filter_match_level(const struct qd_filter *filter,
						     const struct qd_host *host);

#define qd_for_each_dev(dev, filter, sample) \
	qd_for_each(dev, &(sample)->devs)    \
		if (qd_dev_matches(filter, dev))

#define qd_for_each_match(object, filter, dev, type) \
	qd_for_each(object, &(dev)->tables[type])    \
		if (qd_object_matches(filter, dev, object))

#endif
