// SPDX-License-Identifier: GPL-2.0
/* Rules for a destroy or a device removal that does not finish. */
#include "rules.h"

#include <ctype.h>

#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/teardown.h"
#include "analysis/threads.h"
#include "util/message.h"

/* Removal waits for each process that has an object. Kernel users are told to release theirs. */
static const struct qd_object *find_device_user(const struct qd_dev *dev)
{
	const struct qd_object *object;

	for (unsigned int type = QD_LAST_OBJECT; type >= QD_FIRST_OBJECT; type--)
		qd_for_each(object, &dev->tables[type])
			if (object->comm && !object->kernel)
				return object;
	return nullptr;
}

/* When a job ends, one destroy can queue behind many others, all of which complete. */
static bool is_stalled(const struct qd_diagnosis *diag)
{
	return diag->progress.stalled_ns >= QD_TEARDOWN_TIMEOUT_NS ||
	       (diag->progress.stalled_ns && !qd_is_teardown_advancing(diag->edge.waiting.host));
}

/* A driver takes seconds to remove a device that no process holds. */
static bool match_device_removal(struct qd_diagnosis *diag)
{
	const struct qd_object *user = find_device_user(diag->device->dev);
	u64 age_ns = max_t(u64, qd_get_removal_age(diag->device), diag->progress.stalled_ns);

	if (user)
		diag->edge.at_fault = qd_identify_object(diag->device, user);
	return is_stalled(diag) && (user || age_ns >= QD_TEARDOWN_TIMEOUT_NS);
}

static bool match_teardown_stuck(struct qd_diagnosis *diag)
{
	const struct qd_thread *thread = diag->device->destroying_thread;
	const struct qd_object *object = diag->subject;

	if (!object)
		return match_device_removal(diag);
	/* Adapters reuse QP numbers at once, so the samples may show two QPs. */
	if (qd_get_record_type(object) == QD_REC_QP &&
	    qd_has_recent_destroy(diag->device, object->id, diag->progress.stalled_ns))
		return false;
	if (!diag->edge.waiting.comm && thread) {
		diag->edge.waiting.pid = thread->pid;
		diag->edge.waiting.comm = thread->comm;
		diag->edge.at_fault = diag->edge.waiting;
	}
	return is_stalled(diag);
}

static void explain_device_removal(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_dev *dev = diag->device->dev;

	qd_set_summary(finding, "The removal of %s on %s has made no progress for %s.",
		       qd_get_dev_name(dev), qd_get_host_name(diag->device->host),
		       QD_DURATION(diag->edge.stalled_ns));
	qd_add_evidence(finding, "The device is being unregistered in both samples.");
	if (dev->info.references)
		qd_add_evidence(finding, "It waits for %u reference%s to be dropped.",
				dev->info.references, qd_get_plural_suffix(dev->info.references));
	if (!find_device_user(dev)) {
		qd_set_advice(
			finding,
			"No process has it open, so the holder is in the kernel: look for blocked tasks in dmesg.");
		return;
	}
	qd_add_evidence(finding, "%s still has objects on it.", QD_OWNER(&diag->edge.at_fault));
	qd_set_advice(finding, "Stop that user of the device. The removal then continues.");
}

static void explain_teardown_stuck(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_object *object = diag->subject;
	char type_name[16] = "";

	if (!object) {
		explain_device_removal(diag, finding);
		return;
	}
	for (size_t i = 0;
	     i < sizeof(type_name) - 1 && qd_find_schema(qd_get_record_type(object))->name[i]; i++)
		type_name[i] = toupper(qd_find_schema(qd_get_record_type(object))->name[i]);
	qd_set_summary(finding, "Destroying %s %u of %s on %s has not finished in %s.", type_name,
		       object->id, qd_get_dev_name(diag->device->dev),
		       qd_get_host_name(diag->device->host), QD_DURATION(diag->edge.stalled_ns));
	qd_add_evidence(finding, "It is in destroy in both samples.");
	qd_set_advice(
		finding,
		"Something in the kernel still holds it, or the adapter does not answer. The kernel stack of the thread that destroys it shows which; see dmesg too.");
}

const struct qd_rule qd_teardown_stuck_rule = {
	.cause = "teardown-stuck",
	.symptoms = QD_SYMPTOM_DESTROYING,
	.match = match_teardown_stuck,
	.explain = explain_teardown_stuck,
};

/*
 * The object may be unlisted: older kernels remove it from restrack before they wait for its
 * references, and all kernels do so for an MR.
 */
static bool match_destroy_call_blocked(struct qd_diagnosis *diag)
{
	return qd_is_blocked_in_destroy(diag->subject) && is_stalled(diag);
}

static void explain_destroy_call_blocked(const struct qd_diagnosis *diag,
					 struct qd_finding *finding)
{
	const struct qd_thread *thread = diag->subject;

	qd_set_summary(finding, "%s destroys an RDMA object, and that has not finished in %s.",
		       QD_OWNER(&diag->edge.waiting), QD_DURATION(diag->edge.stalled_ns));
	qd_add_evidence(finding, "Thread %u is blocked in that destroy in both samples.",
			thread->tid);
	qd_set_advice(
		finding,
		"Something in the kernel still holds the object, or the adapter does not answer. See dmesg.");
}

const struct qd_rule qd_destroy_call_blocked_rule = {
	.cause = "teardown-stuck",
	.symptoms = QD_SYMPTOM_THREAD_BLOCKED,
	.match = match_destroy_call_blocked,
	.explain = explain_destroy_call_blocked,
};

/* The samples cover only a part of the interval, so this is never proven. */
static bool match_destroy_call_spins(struct qd_diagnosis *diag)
{
	diag->edge.proven = false;
	return qd_is_spinning_in_destroy(diag->subject) && is_stalled(diag);
}

static void explain_destroy_call_spins(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_thread *thread = diag->subject;

	qd_set_summary(finding, "%s spins in %s().", QD_OWNER(&diag->edge.waiting), thread->call);
	qd_add_evidence(
		finding,
		"All %u stack samples of thread %u are in that call, and it still runs afterwards.",
		thread->samples, thread->tid);
	qd_set_advice(
		finding,
		"Look for a queue's lock that was never released: an ibv_start_poll() without ibv_end_poll(), an ibv_wr_start() without ibv_wr_complete(), or a thread that was cancelled in a verbs call.");
}

const struct qd_rule qd_destroy_call_spins_rule = {
	.cause = "teardown-stuck",
	.symptoms = QD_SYMPTOM_THREAD_BLOCKED,
	.match = match_destroy_call_spins,
	.explain = explain_destroy_call_spins,
};
