/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rule set. To add a rule, define qd_NAME_rule in the file of its family, and add R(NAME) below.
 * For each symptom the first rule that matches wins, so specific rules precede general ones.
 */
#ifndef QD_RULES_RULES_H
#define QD_RULES_RULES_H

#include "analysis/rule.h"

/* clang-format off */
#define QD_RULES(R) \
	/* Errors on the responder side */ \
	R(terminate_no_buffer) \
	R(terminate_bad_key) \
	R(secondary_error) \
	/* Resuming a stopped owner does not recover the completions that an overflow lost. */ \
	R(cq_overflow) \
	R(owner_stopped) \
	R(owner_blocked) \
	/* QPs, with a specific cause */ \
	R(send_blocked) \
	R(receive_too_small) \
	R(bad_key) \
	R(path_down) \
	R(wrong_peer) \
	R(peer_gone) \
	R(idle_peer_gone) \
	R(peer_not_ready) \
	R(idle_peer_not_ready) \
	R(psn_mismatch) \
	R(no_receive_posted) \
	R(receive_queue_empty) \
	R(mtu_mismatch) \
	R(qkey_mismatch) \
	R(datagram_too_long) \
	R(datagram_receive_too_small) \
	/* QPs, if no specific cause was found */ \
	R(work_error) \
	R(send_not_started) \
	R(packet_loss) \
	R(no_ack) \
	R(unsignaled) \
	/* CQs */ \
	R(missed_cq_event) \
	R(cq_not_polled) \
	/* CM ids */ \
	R(cm_unanswered) \
	R(cm_no_answer) \
	/* Events, threads, teardown and devices */ \
	R(work_discarded) \
	R(unacked_events) \
	R(teardown_stuck) \
	R(destroy_call_blocked) \
	R(destroy_call_spins) \
	R(adapter_silent)

#define QD_DECLARE_RULE(name) extern const struct qd_rule qd_##name##_rule;
QD_RULES(QD_DECLARE_RULE)
/* clang-format on */

extern const struct qd_rule_set qd_rules;
extern const struct qd_rule_set qd_rules_with_pauses;

#endif
