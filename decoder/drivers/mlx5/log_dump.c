// SPDX-License-Identifier: GPL-2.0
#include "log_dump.h"

#include "shared/drivers/codecs.h"
#include "shared/drivers/mlx5/abi.h"
#include "syndrome.h"

static constexpr u32 CQE_SIZE = QD_MLX5_LOG_CQE_SIZE;
static constexpr u32 LAST_ROW_OFFSET = CQE_SIZE - QD_HEX_ROW_SIZE;
static constexpr u32 MAX_BYTES_AFTER_HEADER = 4 * CQE_SIZE;

/* rdma-core's struct mlx5_err_cqe does not name this byte. The type is in its high 4 bits. */
static constexpr size_t HW_SYNDROME_TYPE_OFFSET =
	offsetof(struct mlx5_err_cqe, vendor_err_synd) - 1;

static void decode_entry(u8 codec, const u8 *bytes, u32 len, struct qd_entry *entry)
{
	struct qd_ring ring = {
		.kind = codec == QD_CODEC_MLX5_CQE ? QD_RING_CQ : QD_RING_SQ,
		.codec = codec,
	};

	qd_entry_clear(entry, &ring);
	qd_find_codec(codec)->decode(&(struct qd_raw_entry){ &ring, bytes, len }, entry);
}

static struct qd_mlx5_control parse_control_segment(const struct qd_mlx5_wqe_dump *dump)
{
	return qd_mlx5_parse_control(
		&(struct qd_raw_entry){ .bytes = dump->bytes, .len = dump->len });
}

/* Attaches the WQE to the last record if that is for the same QP, or else to a new record. */
static void add_wqe(struct qd_log_scanner *scanner, const struct qd_mlx5_wqe_dump *dump)
{
	struct qd_log_record *record = qd_get_last_log_record(scanner);
	struct qd_mlx5_control control = parse_control_segment(dump);
	struct qd_entry entry;
	size_t used_size;

	/* The layout after the header depends on the QP type, which only a netdev's log implies. */
	decode_entry(QD_CODEC_MLX5_ETHERNET, dump->bytes,
		     dump->is_ethernet ? dump->len : QD_MLX5_WQE_HEADER_SIZE, &entry);
	if (!record || record->wqe || !qd_log_field_equals(record, QD_LOG_LQPN, control.qpn)) {
		record = qd_add_log_record(scanner, "mlx5", "wqe");
		record->line = dump->header_line;
		record->meaning =
			"a work request as it was posted, which is not an error by itself";
		qd_set_log_queue(record, QD_RING_SQ);
		if (qd_has(&entry.wqe, opcode))
			record->opcode =
				qd_get_value_name(&qd_value_type_wr_opcode, entry.wqe.opcode);
		qd_log_set_field(record, QD_LOG_LQPN, control.qpn);
		qd_log_set_field(record, QD_LOG_WQE_COUNTER, control.counter);
		qd_log_set_field(record, QD_LOG_DRIVER_OPCODE, control.opcode);
	}
	used_size = offsetof(struct qd_entry, sge) + entry.sge_count * sizeof(struct qd_sge);
	record->wqe = qd_arena_copy(&scanner->log->arena, &entry, used_size);
}

void qd_mlx5_expect_wqe_dump(const struct qd_log_scanner *scanner, struct qd_mlx5_log_state *state,
			     u32 size, bool is_ethernet)
{
	state->wqe.header_line = scanner->line;
	state->wqe.len = 0;
	state->wqe.expected_len = min_t(u32, size, sizeof(state->wqe.bytes));
	state->wqe.is_ethernet = is_ethernet;
}

void qd_mlx5_end_wqe_dump(struct qd_log_scanner *scanner, void *state)
{
	struct qd_mlx5_wqe_dump *dump = &((struct qd_mlx5_log_state *)state)->wqe;

	if (!dump->header_line)
		return;
	if (dump->len >= QD_MLX5_WQE_HEADER_SIZE)
		add_wqe(scanner, dump);
	if (dump->len < max_t(u32, dump->expected_len, QD_MLX5_WQE_HEADER_SIZE))
		qd_count_truncated_records(scanner, dump->header_line, 1);
	dump->header_line = 0;
}

/* Returns false if @chunk is not part of a WQE. A netdev dumps rows of bytes, and libmlx5 words. */
static bool append_to_wqe(struct qd_log_scanner *scanner, struct qd_mlx5_log_state *state,
			  const struct qd_hex_chunk *chunk)
{
	struct qd_mlx5_wqe_dump *dump = &state->wqe;

	if (!dump->header_line || (chunk->len == QD_HEX_ROW_SIZE) != dump->is_ethernet)
		return false;
	if (chunk->offset >= 0 && chunk->offset != dump->len) {
		qd_mlx5_end_wqe_dump(scanner, state);
		return false;
	}
	memcpy(dump->bytes + dump->len, chunk->bytes, chunk->len);
	dump->len += chunk->len;
	if (dump->len < QD_MLX5_WQE_HEADER_SIZE)
		return true;
	if (!dump->expected_len)
		dump->expected_len =
			parse_control_segment(dump).segment_count * QD_MLX5_SEGMENT_SIZE;
	if (dump->len >= dump->expected_len)
		qd_mlx5_end_wqe_dump(scanner, state);
	return true;
}

void qd_mlx5_expect_cqe_dump(const struct qd_log_scanner *scanner, struct qd_mlx5_log_state *state)
{
	struct qd_mlx5_cqe_dump *dump = &state->cqe;

	if (!dump->pending_header_count || (dump->header_line && dump->pending_header_count == 1))
		dump->first_pending_line = dump->header_line ?: scanner->line;
	dump->pending_header_count++;
	dump->header_line = scanner->line;
	dump->byte_count = 0;
	dump->record_count_at_summary = 0;
}

static bool is_all_zero(const u8 *bytes, size_t len)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, len - 1);
}

/*
 * Rejects unrelated hex dumps. A last row with reserved bits set or with an unknown syndrome is
 * accepted only after a header, or if the CQE's other reserved bytes are zero.
 */
static bool is_error_cqe(const struct qd_mlx5_cqe_dump *dump, const struct qd_cqe *cqe,
			 long row_offset)
{
	bool reserved_clear = is_all_zero(dump->window + LAST_ROW_OFFSET, sizeof(u32));
	bool syndrome_known = cqe->status != QD_WC_GENERAL_ERR;

	if (!cqe->syndrome || !cqe->lqpn ||
	    (row_offset >= 0 && row_offset % CQE_SIZE != LAST_ROW_OFFSET))
		return false;
	if (reserved_clear && syndrome_known)
		return true;
	if (dump->byte_count < CQE_SIZE)
		return false;
	if (dump->header_line && dump->byte_count <= MAX_BYTES_AFTER_HEADER)
		return reserved_clear || syndrome_known || dump->byte_count == CQE_SIZE;
	return (reserved_clear || syndrome_known) &&
	       is_all_zero(dump->window + QD_HEX_ROW_SIZE, QD_HEX_ROW_SIZE) &&
	       is_all_zero(dump->window + LAST_ROW_OFFSET - sizeof(u64), sizeof(u32));
}

/* Returns the last record if it came from a summary line of @cqe, or else nullptr. */
static struct qd_log_record *find_summary_record(const struct qd_log_scanner *scanner,
						 const struct qd_mlx5_cqe_dump *dump,
						 const struct qd_cqe *cqe)
{
	struct qd_log_record *record = qd_get_last_log_record(scanner);

	if (record && dump->record_count_at_summary == scanner->log->records.count &&
	    qd_log_field_equals(record, QD_LOG_SYNDROME, cqe->syndrome) &&
	    (cqe->queue == QD_RING_RQ || qd_log_field_equals(record, QD_LOG_LQPN, cqe->lqpn)))
		return record;
	return nullptr;
}

static void set_cqe_fields(struct qd_log_record *record, const struct qd_cqe *cqe, const u8 *bytes)
{
	const struct mlx5_err_cqe *raw = (const void *)bytes;

	qd_log_set_field(record, QD_LOG_WQE_COUNTER, cqe->wqe_counter);
	qd_log_set_field(record, QD_LOG_SYNDROME, cqe->syndrome);
	qd_log_set_field(record, QD_LOG_VENDOR_SYNDROME, cqe->vendor_syndrome);
	qd_log_set_field(record, QD_LOG_HW_SYNDROME, cqe->hw_syndrome);
	qd_log_set_field(record, QD_LOG_HW_SYNDROME_TYPE, bytes[HW_SYNDROME_TYPE_OFFSET] >> 4);
	qd_set_log_queue(record, cqe->queue);
	if (cqe->queue == QD_RING_SQ)
		qd_log_set_field(record, QD_LOG_DRIVER_OPCODE,
				 be32toh(raw->s_wqe_opcode_qpn) >> 24);
	if (qd_has(cqe, wr_opcode))
		record->opcode = qd_get_value_name(&qd_value_type_wr_opcode, cqe->wr_opcode);
	qd_mlx5_decode_qp_syndrome(record);
}

static void add_cqe(struct qd_log_scanner *scanner, struct qd_mlx5_cqe_dump *dump,
		    const struct qd_cqe *cqe, u32 line)
{
	struct qd_log_record *record = find_summary_record(scanner, dump, cqe);

	if (!record) {
		record = qd_add_log_record(scanner, "mlx5", "error-cqe");
		record->line = line;
		qd_log_set_field(record, QD_LOG_LQPN, cqe->lqpn);
		if (dump->pending_header_count)
			dump->pending_header_count--;
	}
	set_cqe_fields(record, cqe, dump->window);
	dump->record_count_at_summary = 0;
	dump->header_line = 0;
	dump->byte_count = 0;
}

void qd_mlx5_parse_hex(struct qd_log_scanner *scanner, void *state,
		       const struct qd_hex_chunk *chunk)
{
	struct qd_mlx5_cqe_dump *dump = &((struct qd_mlx5_log_state *)state)->cqe;
	struct qd_entry entry;

	if (append_to_wqe(scanner, state, chunk))
		return;
	memmove(dump->window, dump->window + chunk->len, CQE_SIZE - chunk->len);
	memcpy(dump->window + CQE_SIZE - chunk->len, chunk->bytes, chunk->len);
	dump->byte_count += chunk->len;
	if (!chunk->ends_row || (dump->byte_count < QD_HEX_ROW_SIZE && !dump->pending_header_count))
		return;
	decode_entry(QD_CODEC_MLX5_CQE, dump->window, CQE_SIZE, &entry);
	if (is_error_cqe(dump, &entry.cqe, chunk->offset))
		add_cqe(scanner, dump, &entry.cqe, chunk->line);
}

void qd_mlx5_end_dumps(struct qd_log_scanner *scanner, void *state)
{
	const struct qd_mlx5_cqe_dump *dump = &((struct qd_mlx5_log_state *)state)->cqe;

	qd_mlx5_end_wqe_dump(scanner, state);
	qd_count_truncated_records(scanner, dump->first_pending_line, dump->pending_header_count);
}
