// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include <ctype.h>

#include "log_dump.h"
#include "model/wc_status.h"
#include "shared/drivers/mlx5/abi.h"
#include "syndrome.h"
#include "util/pattern.h"

static const char *parse_cqe_header(struct qd_log_scanner *scanner, void *state, const char *text)
{
	qd_mlx5_expect_cqe_dump(scanner, state);
	return text;
}

/* Newer kernels print no header, so the row at offset 0 counts as one. It is not consumed here. */
static const char *parse_cqe_row_prefix(struct qd_log_scanner *scanner, void *state,
					const char *text)
{
	const struct qd_mlx5_log_state *dumps = state;
	bool follows_header = dumps->cqe.header_line && !dumps->cqe.byte_count;
	u32 offset;

	if (qd_match_pattern(text, " %x:", &offset) && !offset && !follows_header)
		qd_mlx5_expect_cqe_dump(scanner, state);
	return text;
}

static const char *parse_netdev_wqe_header(struct qd_log_scanner *scanner, void *state,
					   const char *text)
{
	u32 captures[4] = {};

	qd_consume_pattern(&text, " WQ size %d WQ cur size %d, WQE index %x, len: %d", captures);
	qd_mlx5_expect_wqe_dump(scanner, state, captures[3], true);
	return text;
}

/* Skips the WQE's address, which would otherwise be read as part of the dump. */
static const char *parse_libmlx5_wqe_header(struct qd_log_scanner *scanner, void *state,
					    const char *text)
{
	qd_mlx5_expect_wqe_dump(scanner, state, 0, false);
	for (text = qd_skip_separator(text); isalnum(*text);)
		text++;
	return text;
}

static struct qd_log_record *add_cqe_summary(struct qd_log_scanner *scanner,
					     struct qd_mlx5_log_state *state, u32 qpn, u32 cqn,
					     u32 syndrome)
{
	struct qd_log_record *record = qd_add_log_record(scanner, "mlx5", "error-cqe");

	qd_log_set_field(record, QD_LOG_LQPN, qpn);
	qd_log_set_field(record, QD_LOG_CQN, cqn);
	qd_log_set_field(record, QD_LOG_SYNDROME, syndrome);
	state->cqe.record_count_at_summary = scanner->log->records.count;
	return record;
}

/* The line's "opcode" is the CQE type. Older kernels omit it. */
static const char *parse_netdev_cqe(struct qd_log_scanner *scanner, void *state, const char *text)
{
	u32 cqn_and_index[2], qpn, type = MLX5_CQE_REQ_ERR, syndrome;
	struct qd_log_record *record;
	int queue;

	if (!qd_consume_pattern(&text, " %x, ci %x,", cqn_and_index) ||
	    !(qd_consume_pattern(&text, " qn %x,", &qpn) ||
	      qd_consume_pattern(&text, " sqn %x,", &qpn)))
		return nullptr;
	qd_consume_pattern(&text, " opcode %x,", &type);
	if (!qd_consume_pattern(&text, " syndrome %x,", &syndrome))
		return nullptr;
	record = add_cqe_summary(scanner, state, qpn, cqn_and_index[0], syndrome);
	qd_parse_log_field(&text, " vendor syndrome %x", record, QD_LOG_VENDOR_SYNDROME);
	queue = qd_mlx5_get_cqe_queue(type << 4);
	if (queue >= 0)
		qd_set_log_queue(record, queue);
	qd_mlx5_decode_qp_syndrome(record);
	return text;
}

static const char *parse_dpdk_cqe(struct qd_log_scanner *scanner, void *state, const char *text)
{
	struct qd_log_record *record;
	u32 qpn;
	bool is_send = qd_consume_pattern(&text, " SQN = %d", &qpn);

	if (!is_send && !qd_consume_pattern(&text, " RQN = %d", &qpn))
		return nullptr;
	record = add_cqe_summary(scanner, state, qpn, scanner->captures[1], scanner->captures[0]);
	qd_set_log_queue(record, is_send ? QD_RING_SQ : QD_RING_RQ);
	qd_parse_log_field(&text, " wqe_counter = %d", record, QD_LOG_WQE_COUNTER);
	qd_mlx5_decode_qp_syndrome(record);
	return text;
}

/*
 * The kernel passes the adapter's syndrome to ib_wc_status_msg(), so the message is wrong for a
 * syndrome above 6. The message's index in that table is still the syndrome.
 */
static const char *parse_qp_event(struct qd_log_scanner *scanner, void *, const char *text)
{
	const struct qd_wc_status_info *status;
	struct qd_log_record *record;
	u32 syndrome = 0, captures[3];

	text = qd_skip_separator(text);
	while ((status = qd_get_wc_status_info(syndrome)) &&
	       !qd_consume_pattern(&text, status->kernel_message, captures))
		syndrome++;
	if (!status && !qd_consume_pattern(&text, "unrecognized status", captures))
		return text; /* another program's line */
	if (!qd_consume_pattern(&text, " (%x %x %x)", captures))
		return text;
	record = qd_add_log_record(scanner, "mlx5", "qp-error");
	qd_log_set_field(record, QD_LOG_LQPN, scanner->captures[0]);
	if (status)
		qd_log_set_field(record, QD_LOG_SYNDROME, syndrome);
	qd_log_set_field(record, QD_LOG_VENDOR_SYNDROME, captures[0]);
	qd_log_set_field(record, QD_LOG_HW_SYNDROME_TYPE, captures[1]);
	qd_log_set_field(record, QD_LOG_HW_SYNDROME, captures[2]);
	qd_mlx5_decode_qp_syndrome(record);
	return text;
}

/* The kernel has printed both "syndrom" and "syndrome". */
static const char *parse_cq_event(struct qd_log_scanner *scanner, void *, const char *text)
{
	struct qd_log_record *record;
	u32 cqn, syndrome;

	if (!qd_consume_pattern(&text, " %x, syndrom", &cqn))
		return nullptr;
	qd_consume_pattern(&text, "e", &syndrome);
	if (!qd_consume_pattern(&text, " %x", &syndrome))
		return nullptr;
	record = qd_add_log_record(scanner, "mlx5", "cq-error");
	qd_log_set_field(record, QD_LOG_CQN, cqn);
	qd_log_set_field(record, QD_LOG_SYNDROME, syndrome);
	qd_mlx5_decode_cq_syndrome(record);
	return text;
}

static const struct qd_log_pattern patterns[] = {
	{ "dump error cqe", parse_cqe_header },
	{ "got completion with error", parse_cqe_header },
	{ "MLX5 Error CQE: at", parse_cqe_header },
	{ "cqe_dump:", parse_cqe_row_prefix },
	{ "Error cqe on cqn", parse_netdev_cqe },
	{ "Unexpected CQE error syndrome %x CQN = %d", parse_dpdk_cqe },
	{ "WQE DUMP:", parse_netdev_wqe_header },
	{ "dump wqe at", parse_libmlx5_wqe_header },
	{ "QP %d error:", parse_qp_event },
	{ "CQ error on CQN", parse_cq_event },
};

const struct qd_log_parser qd_mlx5_log_parser = {
	.patterns = patterns,
	.pattern_count = ARRAY_SIZE(patterns),
	.state_size = sizeof(struct qd_mlx5_log_state),
	.parse_hex = qd_mlx5_parse_hex,
	.end_hex_dump = qd_mlx5_end_wqe_dump,
	.end_file = qd_mlx5_end_dumps,
};
