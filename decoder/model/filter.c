// SPDX-License-Identifier: GPL-2.0
#include "filter.h"

#include "qp.h"

bool qd_host_matches(const struct qd_filter *filter, const struct qd_host *host)
{
	return !filter->host || !strcmp(filter->host, qd_get_host_name(host));
}

bool qd_dev_matches(const struct qd_filter *filter, const struct qd_dev *dev)
{
	return !filter->device || !strcmp(filter->device, qd_get_dev_name(dev));
}

/* @ancestor may start with the mount point, and may have or lack a slash at either end. */
static bool is_in_cgroup(const char *path, const char *ancestor)
{
	static const char mount_point[] = "/sys/fs/cgroup";
	size_t len;

	if (!strncmp(ancestor, mount_point, strlen(mount_point)))
		ancestor += strlen(mount_point);
	ancestor += strspn(ancestor, "/");
	path += strspn(path, "/");
	for (len = strlen(ancestor); len && ancestor[len - 1] == '/';)
		len--;
	return !len || (!strncmp(path, ancestor, len) && (!path[len] || path[len] == '/'));
}

bool qd_process_matches(const struct qd_filter *filter, const struct qd_sample *sample, u32 pid)
{
	const struct qd_owner *owner;

	if (filter->pid.has_value && pid != filter->pid.value)
		return false;
	if (!filter->job && !filter->cgroup)
		return true;
	owner = qd_find_owner(sample, pid);
	return owner && (!filter->job || (owner->job && !strcmp(owner->job, filter->job))) &&
	       (!filter->cgroup || (owner->cgroup && is_in_cgroup(owner->cgroup, filter->cgroup)));
}

bool qd_is_related_to_qp(const struct qd_qp *qp, const union qd_record *record)
{
	u32 id = record->object.id;

	switch (qd_get_record_type(record)) {
	case QD_REC_QP:
		return id == qp->lqpn;
	case QD_REC_MR:
		return qd_has(qp, pdn) && qd_is(&record->mr, pdn, qp->pdn);
	case QD_REC_CM_ID:
		return qd_is(&record->cm_id, lqpn, qp->lqpn);
	default:
		return qd_qp_uses_object(qp, qd_get_record_type(record), id);
	}
}

bool qd_object_matches(const struct qd_filter *filter, const struct qd_dev *dev, const void *object)
{
	const union qd_record *record = object;
	const struct qd_qp *qp;
	qd_record_list qps;

	if ((filter->pid.has_value && !qd_has(&record->object, pid)) ||
	    !qd_process_matches(filter, dev->sample, record->object.pid))
		return false;
	if (!filter->qpn.has_value)
		return true;
	qps = qd_find_objects(dev, QD_REC_QP, filter->qpn.value);
	qd_for_each(qp, &qps)
		if (qd_is_related_to_qp(qp, record))
			return true;
	return false;
}

size_t qd_count_matches(const struct qd_filter *filter, const struct qd_dev *dev,
			enum qd_record_type type)
{
	const void *object;
	size_t count = 0;

	qd_for_each_match(object, filter, dev, type)
		count++;
	return count;
}

static bool has_matching_object(const struct qd_filter *filter, const struct qd_dev *dev)
{
	const void *object;

	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		qd_for_each_match(object, filter, dev, type)
			return true;
	return false;
}

enum qd_filter_match_level qd_get_filter_match_level(const struct qd_filter *filter,
						     const struct qd_host *host)
{
	bool filters_objects = filter->pid.has_value || filter->qpn.has_value || filter->job ||
			       filter->cgroup;
	enum qd_filter_match_level level = QD_MATCH_HOST;
	const struct qd_dev *dev;

	if (!qd_host_matches(filter, host))
		return QD_MATCH_NONE;
	if (!filter->device && !filters_objects)
		return QD_MATCH_ALL;
	qd_for_each_dev(dev, filter, host->newest) {
		if (!filters_objects || has_matching_object(filter, dev))
			return QD_MATCH_ALL;
		level = QD_MATCH_DEVICE;
	}
	return level;
}
