// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include "shared/drivers/cxgb4/abi.h"
#include "shared/format/value_type.h"
#include "util/pattern.h"

/* clang-format off */
#define ERROR_ROW(number, NAME, WC, meaning) [number] = { "T4_ERR_" #NAME, meaning },
static const struct {
	const char *name;
	const char *meaning;
} errors[] = { QD_CXGB4_STATUSES(ERROR_ROW) };

#define OPCODE_NAME(number, NAME) [number] = #NAME,
static const char *const opcode_names[] = { QD_CXGB4_OPCODES(OPCODE_NAME) };
/* clang-format on */

static bool is_send_opcode(u32 opcode)
{
	return opcode >= QD_CXGB4_SEND && opcode <= QD_CXGB4_SEND_WITH_SE_INV;
}

static void decode_error(struct qd_log_record *record, u32 opcode, u32 status)
{
	u32 wc_status = qd_cxgb4_to_wc_status(status);

	qd_log_set_field(record, QD_LOG_DRIVER_OPCODE, opcode);
	qd_log_set_field(record, QD_LOG_SYNDROME, status);
	record->status = qd_get_value_name(&qd_value_type_wc_status, wc_status);
	if (opcode < ARRAY_SIZE(opcode_names))
		record->opcode = opcode_names[opcode];
	if (status < ARRAY_SIZE(errors)) {
		record->error = errors[status].name;
		record->meaning = errors[status].meaning;
	}
	if (wc_status == QD_WC_LOC_LEN_ERR && is_send_opcode(opcode))
		record->advice = "compare the message's length with the receive buffer's";
}

/* For an incoming message, wrid.hi is the key that it names and wrid.lo is a SEND's MSN. */
static void parse_incoming_fields(const char **text, struct qd_log_record *record)
{
	u32 opcode = record->fields[QD_LOG_DRIVER_OPCODE], wrid[2];

	if (is_send_opcode(opcode) || opcode == QD_CXGB4_WRITE_IMMEDIATE)
		qd_set_log_queue(record, QD_RING_RQ);
	if (!qd_consume_pattern(text, " wrid.hi %x wrid.lo %x", wrid))
		return;
	if (is_send_opcode(opcode))
		qd_log_set_field(record, QD_LOG_MSN, wrid[1]);
	if (opcode == QD_CXGB4_RDMA_WRITE || opcode == QD_CXGB4_READ_RESP ||
	    qd_cxgb4_is_send_with_inv(opcode))
		qd_log_set_field(record, QD_LOG_RKEY, wrid[0]);
}

static const char *parse_async_event(struct qd_log_scanner *scanner, void *, const char *text)
{
	struct qd_log_record *record;
	u32 captures[3], is_outgoing;

	if (!qd_consume_pattern(&text, " %d opcode %d status %x", captures))
		return nullptr;
	record = qd_add_log_record(scanner, "cxgb4", "qp-error");
	qd_log_set_field(record, QD_LOG_LQPN, captures[0]);
	decode_error(record, captures[1], captures[2]);
	if (!qd_consume_pattern(&text, " type %d", &is_outgoing))
		return text;
	qd_parse_log_field(&text, " len %x", record, QD_LOG_LENGTH);
	if (is_outgoing)
		qd_set_log_queue(record, QD_RING_SQ);
	else
		parse_incoming_fields(&text, record);
	return text;
}

static const struct qd_log_pattern patterns[] = {
	{ "AE qpid", parse_async_event },
	{ "AE cqid %x qpid", parse_async_event },
};

const struct qd_log_parser qd_cxgb4_log_parser = {
	.patterns = patterns,
	.pattern_count = ARRAY_SIZE(patterns),
};
