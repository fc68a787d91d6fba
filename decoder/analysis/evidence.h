/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the sentences of a finding, including the evidence that several rules share. */
#ifndef QD_ANALYSIS_EVIDENCE_H
#define QD_ANALYSIS_EVIDENCE_H

#include "rule.h"

#define QD_CAPTURE_COMMAND "sudo rdma-qdump capture -o peer.tar.gz"

/* A rule's explain() must set the summary and the advice, once each. */
__printf(2, 3) void qd_set_summary(struct qd_finding *finding, const char *format, ...);
__printf(2, 3) void qd_add_evidence(struct qd_finding *finding, const char *format, ...);
__printf(2, 3) void qd_set_advice(struct qd_finding *finding, const char *format, ...);

/* If @peer has an address but no dump, extends the advice with a request to capture it. */
void qd_add_capture_advice(struct qd_finding *finding, const struct qd_endpoint_id *peer);

/* Describes the first error of @endpoint. */
void qd_add_error_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint);

/* Describes what the QP of @diag is waiting for, or how it failed. */
void qd_add_wait_evidence(struct qd_finding *finding, const struct qd_diagnosis *diag);

/* Describes the unpolled completions of the CQ that is the subject of @diag. */
void qd_add_backlog_evidence(struct qd_finding *finding, const struct qd_diagnosis *diag);

#endif
