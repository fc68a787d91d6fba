// SPDX-License-Identifier: GPL-2.0
#include "notes.h"

#include <stdio.h>

#include "endpoint.h"
#include "evidence.h"
#include "format.h"
#include "model/qp.h"
#include "model/queue_status.h"
#include "pairing.h"
#include "stop_state.h"
#include "threads.h"
#include "util/memstream.h"
#include "util/message.h"

constexpr u32 MAX_NAMES = 4;
constexpr u32 MAX_PROCESSES = 4;

/* The first MAX_NAMES distinct names of a set. */
struct name_list {
	struct qd_short_string items[MAX_NAMES];
	size_t count;
	bool truncated;
};

struct note_inputs {
	u64 idle_receiver_count; /* idle connected QPs with receives posted */
	u8 unreadable_reason; /* of the first unreadable QP */
	struct name_list uncaptured, stopped, damaged, sampled_once, unlisted, ports_down;
	struct name_list single_device, unlisted_devices, ipoib_devices, refused, unfinished;
	struct name_list paused, unconnected;
	bool has_inexact_count; /* an idle QP has entries that may be complete or polled */
	const struct qd_qp_endpoint *skewed; /* an idle QP whose peer's dump is stale */
	struct qd_endpoint_id processes[MAX_PROCESSES];
	size_t process_count;
};

static void add_name(struct name_list *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->items[i].text, name))
			return;
	if (names->count == MAX_NAMES)
		names->truncated = true;
	else
		snprintf(names->items[names->count++].text, sizeof(names->items->text), "%s", name);
}

static char *join_names(const struct name_list *names)
{
	size_t count = names->count + names->truncated;
	struct qd_memstream stream;
	FILE *out = qd_memstream_open(&stream);

	for (size_t i = 0; i < count; i++) {
		if (i)
			fputs(i + 1 == count ? " and " : ", ", out);
		fputs(i < names->count ? names->items[i].text : "others", out);
	}
	qd_memstream_close(&stream);
	return stream.text;
}

static void add_note(struct qd_report *report, const char *kind, char *text, const char *command)
{
	qd_append(&report->notes,
		  ((struct qd_report_note){ kind, text,
					    command ? qd_asprintf("%s", command) : nullptr }));
}

static void add_list_note(struct qd_report *report, const char *kind, const char *prefix,
			  const struct name_list *names, const char *suffix, const char *command)
{
	char *list;

	if (!names->count)
		return;
	list = join_names(names);
	add_note(report, kind, qd_asprintf("%s%s%s", prefix, list, suffix), command);
	free(list);
}

static void add_process(struct note_inputs *inputs, const struct qd_endpoint_id *id)
{
	for (size_t i = 0; i < inputs->process_count; i++)
		if (inputs->processes[i].host == id->host && inputs->processes[i].pid == id->pid)
			return;
	if (id->pid && inputs->process_count < MAX_PROCESSES)
		inputs->processes[inputs->process_count++] = *id;
}

static bool has_inexact_count(const void *object, enum qd_ring_kind kind)
{
	const struct qd_queue *queue = qd_find_queue(object, kind);

	return queue && queue->ring.window != QD_ACCURACY_EXACT && queue->ring.outstanding;
}

static bool may_hold_work(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_dev *dev = endpoint->device->dev;
	const struct qd_qp *qp = endpoint->qp;

	return has_inexact_count(qp, QD_RING_SQ) ||
	       has_inexact_count(qd_find_referenced_object(dev, QD_REC_CQ, qp, send_cqn),
				 QD_RING_CQ) ||
	       has_inexact_count(qd_find_referenced_object(dev, QD_REC_CQ, qp, recv_cqn),
				 QD_RING_CQ);
}

static void scan_idle_qp(struct note_inputs *inputs, const struct qd_qp_endpoint *endpoint,
			 const struct qd_endpoint_id *id)
{
	int stop_state = inputs->stopped.truncated ?
				 0 :
				 qd_get_owner_stop_state(endpoint->device, endpoint->qp);
	struct qd_address address;
	char text[sizeof(struct qd_short_string) + 64];

	inputs->idle_receiver_count += qd_expects_message(endpoint) && qd_is_pairable(endpoint->qp);
	inputs->has_inexact_count = inputs->has_inexact_count || may_hold_work(endpoint);
	if (stop_state) {
		snprintf(text, sizeof(text), "%s is %s", QD_OWNER(id),
			 qd_describe_stop_state(stop_state));
		add_name(&inputs->stopped, text);
	}
	if (endpoint->peer_device && !qd_is_peer_capture_recent(endpoint))
		inputs->skewed = inputs->skewed ?: endpoint;
	if (endpoint->peer_device || inputs->uncaptured.truncated || !qd_can_receive(endpoint))
		return;
	address = qd_get_destination(endpoint);
	if (address.kind && qd_is_pairable(endpoint->qp))
		add_name(&inputs->uncaptured, QD_ADDRESS(&address));
}

static void scan_port(struct note_inputs *inputs, const struct qd_qp_endpoint *endpoint)
{
	struct qd_endpoint_id port = qd_identify_object(endpoint->device, nullptr);

	port.port = endpoint->qp->port;
	if (qd_is_pairable(endpoint->qp) && !inputs->ports_down.truncated &&
	    qd_get_port_down_reason(qd_get_port(endpoint)))
		add_name(&inputs->ports_down, QD_ENDPOINT_ID(&port));
}

static u8 get_unreadable_reason(const void *object, enum qd_ring_kind kind)
{
	return object ? qd_get_queue_unavailable_reason(object, qd_find_queue(object, kind)) :
			QD_LOST_FROM_DUMP;
}

/* The reason why the RQ or SRQ of @endpoint could not be read, or 0. */
static u8 get_receive_queue_reason(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_srq *srq =
		qd_find_referenced_object(endpoint->device->dev, QD_REC_SRQ, endpoint->qp, srqn);
	const struct qd_queue *queue = qd_get_receive_queue(endpoint);
	u8 reason = queue ? queue->ring.unavailable : srq ? srq->unavailable : 0;

	return reason == QD_NO_RING ? 0 : reason;
}

/* A QP is not known to be idle if its receive queue or one of its CQs is unreadable. */
static enum qd_qp_status get_status_with_queues(const struct qd_qp_endpoint *endpoint,
						u8 *unreadable_reason)
{
	const struct qd_dev *dev = endpoint->device->dev;
	const void *cqs[] = { qd_find_referenced_object(dev, QD_REC_CQ, endpoint->qp, send_cqn),
			      qd_find_referenced_object(dev, QD_REC_CQ, endpoint->qp, recv_cqn) };

	if (endpoint->report_status == QD_QP_UNREADABLE)
		*unreadable_reason = *unreadable_reason ?:
					     get_unreadable_reason(endpoint->qp, QD_RING_SQ);
	if (endpoint->report_status == QD_QP_IDLE && get_receive_queue_reason(endpoint)) {
		*unreadable_reason = *unreadable_reason ?: get_receive_queue_reason(endpoint);
		return QD_QP_UNREADABLE;
	}
	for (size_t i = 0; endpoint->report_status == QD_QP_IDLE && i < ARRAY_SIZE(cqs); i++) {
		if (cqs[i] ? qd_is_queue_readable(qd_find_queue(cqs[i], QD_RING_CQ)) :
			     qd_is_sample_complete(dev->sample))
			continue;
		*unreadable_reason = *unreadable_reason ?:
							  get_unreadable_reason(cqs[i], QD_RING_CQ);
		return QD_QP_UNREADABLE;
	}
	return endpoint->report_status;
}

static void add_device_name(struct name_list *names, const struct qd_device_history *device)
{
	char text[sizeof(struct qd_short_string)];

	snprintf(text, sizeof(text), "%s on %s", qd_get_dev_name(device->dev),
		 qd_get_host_name(device->host));
	add_name(names, text);
}

/* After an incomplete query, a QP with a cached state may have failed, and its peer is unknown. */
static void scan_query_status(struct note_inputs *inputs, const struct qd_qp_endpoint *endpoint)
{
	const struct qd_device *info = &endpoint->device->dev->info;
	struct name_list *names = qd_is(info, query, QD_QUERY_REFUSED) ? &inputs->refused :
									 &inputs->unfinished;

	if ((qd_is(info, query, QD_QUERY_REFUSED) || qd_is(info, query, QD_QUERY_UNFINISHED)) &&
	    !names->truncated &&
	    (!qd_has(endpoint->qp, state) || endpoint->qp->state_source == QD_SOURCE_CACHED))
		add_device_name(names, endpoint->device);
}

/* The core's SMI and GSI QPs exist on every port, so they count only if part of a finding. */
static void scan_qps(struct qd_analysis *analysis, struct note_inputs *inputs,
		     const struct qd_device_history *device)
{
	const struct qd_qp_endpoint *endpoint;

	qd_for_each_endpoint(endpoint, device) {
		struct qd_endpoint_id id = qd_identify_qp(endpoint);
		enum qd_qp_status status;

		if (!qd_endpoint_id_matches(analysis->filter, &id) ||
		    (endpoint->qp->lqpn <= 1 && endpoint->qp->kernel &&
		     endpoint->report_status != QD_QP_INVOLVED))
			continue;
		status = get_status_with_queues(endpoint, &inputs->unreadable_reason);
		analysis->report->qp_counts[status]++;
		add_process(inputs, &id);
		if (qd_is_connected_qp(endpoint->qp) || endpoint->qp->type == QD_QPT_UD)
			scan_query_status(inputs, endpoint);
		if (status == QD_QP_IDLE)
			scan_idle_qp(inputs, endpoint, &id);
		if (status != QD_QP_INVOLVED)
			scan_port(inputs, endpoint);
		if (status == QD_QP_UNDECIDED)
			add_name(&inputs->sampled_once, qd_get_host_name(device->host));
	}
}

static void scan_contexts(struct qd_analysis *analysis, struct note_inputs *inputs,
			  const struct qd_device_history *device)
{
	const struct qd_ctx *context;

	qd_for_each(context, &device->dev->tables[QD_REC_CTX]) {
		struct qd_endpoint_id id = qd_identify_object(device, context);

		if (context->unlisted_queues && qd_endpoint_id_matches(analysis->filter, &id))
			add_name(&inputs->unlisted, QD_OWNER(&id));
	}
}

static bool has_ipoib_object(const struct qd_dev *dev, enum qd_record_type type)
{
	const union qd_record *record;

	qd_for_each(record, &dev->tables[type])
		if (record->object.kernel && record->object.comm &&
		    !strcmp(record->object.comm, "ib_ipoib") &&
		    (type != QD_REC_QP || record->qp.type == QD_QPT_UD))
			return true;
	return false;
}

static bool has_objects(const struct qd_dev *dev)
{
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		if (dev->tables[type].count)
			return true;
	return false;
}

/* IPoIB always allocates a PD. In enhanced mode, the network driver creates all its queues. */
static void scan_device(struct qd_analysis *analysis, struct note_inputs *inputs,
			const struct qd_device_history *device)
{
	struct qd_endpoint_id id = qd_identify_object(device, nullptr);
	const struct qd_dev *dev = device->dev;

	if (!qd_endpoint_id_matches(analysis->filter, &id) || !qd_is_sample_complete(dev->sample))
		return;
	if (has_ipoib_object(dev, QD_REC_PD) && !has_ipoib_object(dev, QD_REC_QP))
		add_device_name(&inputs->ipoib_devices, device);
	if (dev->info.unavailable == QD_NO_LAYOUT && !has_objects(dev))
		add_device_name(&inputs->unlisted_devices, device);
}

static void scan_host(struct qd_analysis *analysis, struct note_inputs *inputs,
		      const struct qd_host *host)
{
	const struct qd_sample *sample = qd_select_sample(host);
	const struct qd_filter *filter = analysis->filter;
	const struct qd_owner *owner;

	if (!qd_host_matches(filter, host))
		return;
	analysis->report->host_count++;
	if (!qd_is_sample_complete(sample))
		add_name(&inputs->damaged, qd_get_host_name(host));
	if (sample->header.one_device && !filter->device && !analysis->report->findings.count)
		add_name(&inputs->single_device, qd_get_host_name(host));
	qd_for_each(owner, &sample->tables[QD_REC_OWNER]) {
		struct qd_endpoint_id id = { .host = host, .pid = owner->pid };

		if (qd_endpoint_id_matches(filter, &id))
			add_process(inputs, &id);
	}
}

static void scan_pauses(const struct qd_analysis *analysis, struct note_inputs *inputs)
{
	const struct qd_diagnosis *diag;

	qd_for_each(diag, &analysis->pauses)
		if (!inputs->paused.truncated && diag->progress.stalled_ns &&
		    diag->symptom != QD_SYMPTOM_IDLE &&
		    (qd_endpoint_id_matches(analysis->filter, &diag->edge.waiting) ||
		     qd_endpoint_id_matches(analysis->filter, &diag->edge.at_fault)))
			add_name(&inputs->paused, QD_OWNER(&diag->edge.at_fault));
}

static void scan_retransmitters(const struct qd_analysis *analysis, struct note_inputs *inputs)
{
	const struct qd_qp_endpoint *endpoint;

	qd_for_each(endpoint, &analysis->retransmitters) {
		struct qd_endpoint_id id = qd_identify_qp(endpoint);

		if (!inputs->unconnected.truncated && qd_endpoint_id_matches(analysis->filter, &id))
			add_name(&inputs->unconnected, QD_OWNER(&id));
	}
}

static void add_count_notes(struct qd_report *report, const struct note_inputs *inputs)
{
	unsigned long long unreadable = report->qp_counts[QD_QP_UNREADABLE];
	unsigned long long closed = report->qp_counts[QD_QP_CLOSED];

	if (unreadable)
		add_note(
			report, "unreadable",
			qd_asprintf(
				"The queues of %llu QP%s could not be read (%s), so nothing is known of them.%s",
				unreadable, qd_get_plural_suffix(unreadable),
				inputs->unreadable_reason ?
					QD_NAME(reason, inputs->unreadable_reason) :
					"position unknown",
				inputs->unreadable_reason == QD_NO_LAYOUT ?
					" The device's 'layout' file in debugfs says more." :
					""),
			nullptr);
	if (closed)
		add_note(
			report, "closed",
			qd_asprintf(
				"%llu QP%s in ERR with no error on record, as after a disconnect. A program that still waits on such a QP waits for ever.",
				closed, closed == 1 ? " is" : "s are"),
			nullptr);
}

static void add_coverage_notes(struct qd_report *report, const struct note_inputs *inputs)
{
	add_list_note(report, "incomplete", "The dump of ", &inputs->single_device,
		      " covers single devices, and the host may have others. For all of them, run:",
		      "sudo rdma-qdump capture");
	add_list_note(report, "unlisted", "No object could be listed for ",
		      &inputs->unlisted_devices,
		      ". The device's 'layout' file in debugfs says more.", nullptr);
	add_list_note(
		report, "unlisted", "IPoIB runs in enhanced mode on ", &inputs->ipoib_devices,
		", so its queues belong to the network driver and were not read. See 'ethtool -S' for their counters.",
		nullptr);
	add_list_note(
		report, "unqueried", "An adapter query was refused by ", &inputs->refused,
		". Some QPs there have only a cached state, which misses errors, and no known peer.",
		nullptr);
	add_list_note(
		report, "unqueried", "The adapter queries did not finish in time on ",
		&inputs->unfinished,
		". Some QPs there have only a cached state, which misses errors, and no known peer.",
		nullptr);
}

static void add_skew_note(struct qd_report *report, const struct qd_qp_endpoint *endpoint)
{
	s64 skew_ns = qd_get_capture_skew(endpoint->device, endpoint->peer_device);

	add_note(
		report, "skew",
		qd_asprintf(
			"By their clocks, %s was captured %s %s %s, so their idle QPs were not compared. Capture the hosts together, with synchronized clocks.",
			qd_get_host_name(endpoint->peer_device->host), QD_DURATION(llabs(skew_ns)),
			skew_ns < 0 ? "before" : "after", qd_get_host_name(endpoint->device->host)),
		nullptr);
}

static bool was_everything_read(const struct qd_report *report, const struct note_inputs *inputs)
{
	return !report->qp_counts[QD_QP_UNREADABLE] && !inputs->damaged.count &&
	       !inputs->unlisted.count && !inputs->single_device.count &&
	       !inputs->unlisted_devices.count && !inputs->ipoib_devices.count &&
	       !inputs->refused.count && !inputs->unfinished.count;
}

static char *format_summary(const struct qd_report *report, const struct note_inputs *inputs)
{
	const u64 *counts = report->qp_counts;
	size_t count = report->findings.count;

	if (count)
		return qd_asprintf("%zu finding%s.", count, qd_get_plural_suffix(count));
	if (!was_everything_read(report, inputs))
		return qd_asprintf(
			"No hang was found in what could be read, but that is not everything.");
	if (counts[QD_QP_UNDECIDED])
		return qd_asprintf(
			"No hang was found, but one sample cannot tell stuck work from busy work.");
	if (inputs->unconnected.count)
		return qd_asprintf(
			"No cause was found, but connection setup does not complete: datagrams repeat while QPs stay in INIT.");
	if (inputs->paused.count)
		return qd_asprintf(
			"No hang was found, but some queues wait for a program that may only be busy.");
	if (counts[QD_QP_MOVING])
		return qd_asprintf("No hang was found: every queue that holds work is moving.");
	if (inputs->uncaptured.count)
		return qd_asprintf(
			"No hang was found: nothing is outstanding and no completion waits here, but some peers were not captured.");
	if (!counts[QD_QP_IDLE] && !counts[QD_QP_CLOSED])
		return qd_asprintf(
			"No hang was found: no application has a QP. Look in the application.");
	if (inputs->has_inexact_count)
		return qd_asprintf(
			"No hang was found: no work is known to be outstanding, though some counts are only upper bounds.");
	return qd_asprintf(
		"No hang was found: nothing is outstanding and no completion waits, so look in the application.%s",
		inputs->idle_receiver_count ?
			" Two ends that each wait for the other to send look just like this." :
			"");
}

void qd_add_notes(struct qd_analysis *analysis)
{
	struct qd_report *report = analysis->report;
	const struct qd_device_history *device;
	const struct qd_host *host;
	struct note_inputs inputs = { 0 };

	qd_for_each(device, &analysis->topology.devices) {
		scan_qps(analysis, &inputs, device);
		scan_contexts(analysis, &inputs, device);
		scan_device(analysis, &inputs, device);
	}
	qd_for_each(host, &analysis->topology.model->hosts)
		scan_host(analysis, &inputs, host);
	scan_pauses(analysis, &inputs);
	scan_retransmitters(analysis, &inputs);
	report->summary = format_summary(report, &inputs);
	add_list_note(
		report, "incomplete", "The dump of ", &inputs.damaged,
		" is incomplete. Missing objects were not diagnosed, and were not assumed to be destroyed.",
		nullptr);
	add_list_note(
		report, "one-sample", "Queues on ", &inputs.sampled_once,
		" hold work that may be stuck or just busy. A second sample distinguishes the two. To take two samples, run:",
		"sudo rdma-qdump capture");
	add_count_notes(report, &inputs);
	add_list_note(report, "unlisted",
		      "Queues that the kernel does not track (DEVX) were made by ",
		      &inputs.unlisted, ". Nothing is known of them.", nullptr);
	add_coverage_notes(report, &inputs);
	add_list_note(report, "port-down", "QPs are connected through ", &inputs.ports_down,
		      ", where the link is not up.", nullptr);
	add_list_note(
		report, "unconnected", "QPs of ", &inputs.unconnected,
		" stay in INIT while a UD QP repeats one datagram. If those datagrams set up the connections, as in UCX, they are lost or rejected: check the GID index, the Q_Key and the path.",
		nullptr);
	add_list_note(
		report, "paused", "Completions, messages or connect requests wait for ",
		&inputs.paused,
		". That is normal while a program computes. If it lasts, check those threads' stacks.",
		nullptr);
	add_list_note(report, "halted", "", &inputs.stopped, ". No peer was seen to wait on that.",
		      nullptr);
	if (report->findings.count)
		return;
	if (inputs.skewed)
		add_skew_note(report, inputs.skewed);
	add_list_note(
		report, "uncaptured", "The peers at ", &inputs.uncaptured,
		" were not captured, and the cause may be there. Give 'rdma-qdump why' their files too. On each, run:",
		QD_CAPTURE_COMMAND);
	for (size_t i = 0; i < inputs.process_count; i++)
		qd_add_stack_groups(&report->threads, &analysis->topology, inputs.processes[i].host,
				    inputs.processes[i].pid);
}
