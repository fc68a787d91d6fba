// SPDX-License-Identifier: GPL-2.0
#include "evidence.h"

#include <stdarg.h>
#include <stdio.h>

#include "backlog.h"
#include "endpoint.h"
#include "format.h"
#include "rnr.h"
#include "util/message.h"

constexpr u32 RNR_RETRY_INFINITE = 7;

#define FORMAT_INTO(text, format)                         \
	do {                                              \
		va_list args;                             \
		va_start(args, format);                   \
		if (vasprintf(&(text), format, args) < 0) \
			qd_check_allocation(nullptr);     \
		va_end(args);                             \
	} while (0)

void qd_set_summary(struct qd_finding *finding, const char *format, ...)
{
	FORMAT_INTO(finding->summary, format);
}

void qd_add_evidence(struct qd_finding *finding, const char *format, ...)
{
	char *text;

	FORMAT_INTO(text, format);
	qd_append(&finding->evidence, text);
}

void qd_set_advice(struct qd_finding *finding, const char *format, ...)
{
	FORMAT_INTO(finding->advice, format);
}

void qd_add_capture_advice(struct qd_finding *finding, const struct qd_endpoint_id *peer)
{
	char *advice = finding->advice;

	if (peer->host || peer->address.kind == QD_ADDRESS_NONE)
		return;
	qd_set_advice(
		finding,
		"%s%sCapture %s too, and give 'rdma-qdump why' both hosts' files. There, run:",
		advice ?: "", advice ? " " : "", QD_OWNER(peer));
	finding->command = qd_asprintf(QD_CAPTURE_COMMAND);
	free(advice);
}

void qd_add_error_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint)
{
	struct qd_entry work, error;
	const char *request = endpoint->responder_error ? "a request from its peer" :
							  "a work request";
	char codes[64] = "";

	if (endpoint->responder_error && !endpoint->error.queue &&
	    qd_has(endpoint->qp, terminate)) {
		qd_add_evidence(finding, "QP %u on %s refused %s, and sent a Terminate with %s.",
				endpoint->qp->lqpn, qd_get_host_name(endpoint->device->host),
				request, QD_NAME(terminate, endpoint->qp->terminate));
		return;
	}
	if (qd_decode_entry_ref(endpoint->error, &error) && qd_has(&error.cqe, syndrome))
		snprintf(codes, sizeof(codes), " (syndrome 0x%x, vendor syndrome 0x%x)",
			 error.cqe.syndrome, error.cqe.vendor_syndrome);
	qd_add_evidence(finding, "The first error of QP %u on %s is %s%s, for %s%s.",
			endpoint->qp->lqpn, qd_get_host_name(endpoint->device->host),
			QD_NAME(wc_status, endpoint->status), codes,
			endpoint->work.queue ? "its " : "",
			qd_decode_entry_ref(endpoint->work, &work) ? QD_WORK(&work) : request);
}

static void add_retry_evidence(struct qd_finding *finding, const struct qd_qp *qp)
{
	if (qd_is(qp, timeout, 0))
		qd_add_evidence(
			finding,
			"QP %u has timeout 0, so it never retries and never reports an error.",
			qp->lqpn);
	else if (qd_has(qp, retries_left) && qp->retries_left < qp->retry_cnt)
		qd_add_evidence(finding, "QP %u has %u of its %u retries left.", qp->lqpn,
				qp->retries_left, qp->retry_cnt);
}

static void add_stall_evidence(struct qd_finding *finding, const struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);
	const char *progress = "";

	if (qd_was_never_acked(diag->endpoint))
		progress = ", and has never had an acknowledgement";
	else if (diag->progress.stalled_ns)
		progress = ", and none completed between the samples";
	qd_add_evidence(finding, "QP %u has %s%u send%s outstanding%s.", qp->lqpn,
			sq->ring.window ? "up to " : "", sq->live_count,
			qd_get_plural_suffix(sq->live_count), progress);
	if (!qd_has_received_rnr(diag))
		add_retry_evidence(finding, qp);
	else if (qd_is(qp, rnr_retry, RNR_RETRY_INFINITE))
		qd_add_evidence(finding,
				"With rnr_retry 7 it retries for ever, and reports no error.");
}

void qd_add_wait_evidence(struct qd_finding *finding, const struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;
	const struct qd_queue *rq = qd_find_queue(qp, QD_RING_RQ);

	if (diag->endpoint->status)
		qd_add_error_evidence(finding, diag->endpoint);
	else if (diag->symptom == QD_SYMPTOM_SEND_STALLED)
		add_stall_evidence(finding, diag);
	else if (diag->symptom == QD_SYMPTOM_FLUSHED)
		qd_add_evidence(finding, "QP %u has gone to ERR, and its work was flushed.",
				qp->lqpn);
	else if (qd_expects_message(diag->endpoint))
		qd_add_evidence(finding, "QP %u has nothing to send, and %u receive%s posted.",
				qp->lqpn, rq->live_count, qd_get_plural_suffix(rq->live_count));
}

void qd_add_backlog_evidence(struct qd_finding *finding, const struct qd_diagnosis *diag)
{
	struct qd_backlog backlog = qd_compute_backlog(diag->device, diag->subject);
	const struct qd_cq *cq = diag->subject;
	struct qd_entry oldest;

	qd_decode_entry_ref(backlog.oldest, &oldest);
	qd_add_evidence(finding, "CQ %u holds %u completion%s%s. The oldest is %s%s%s.", cq->cqn,
			backlog.count, qd_get_plural_suffix(backlog.count),
			diag->progress.stalled_ns ? ", and none was polled between the samples" :
						    "",
			oldest.cqe.status || !qd_has(&oldest.cqe, opcode) ?
				QD_NAME(wc_status, oldest.cqe.status) :
				QD_NAME(wc_opcode, oldest.cqe.opcode),
			qd_has(&oldest.cqe, wr_id) ? ", wr_id " : "",
			qd_has(&oldest.cqe, wr_id) ? QD_NAME(hex, oldest.cqe.wr_id) : "");
}
