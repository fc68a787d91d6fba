/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds mlx5 CQEs and WQEs in a log's hex dumps. All fields of an error CQE are in its last row,
 * which is recognized by its content. That also works without a header, and in interleaved dumps.
 */
#ifndef QD_DRIVERS_MLX5_LOG_DUMP_H
#define QD_DRIVERS_MLX5_LOG_DUMP_H

#include "drivers/log_parser.h"
#include "shared/format/entry.h"

constexpr u32 QD_MLX5_LOG_CQE_SIZE = 64;

struct qd_mlx5_cqe_dump {
	alignas(8) u8 window[QD_MLX5_LOG_CQE_SIZE]; /* the most recent hex bytes */
	u32 byte_count; /* since the last header or CQE */
	u32 header_line; /* of the last header, or 0 once its CQE is parsed */

	/* Headers without a CQE so far. Several processes may print at once. */
	u32 pending_header_count;
	u32 first_pending_line;

	/* While the log has this many records, the last is a summary line of the next CQE. */
	size_t record_count_at_summary;
};

struct qd_mlx5_wqe_dump {
	u32 header_line; /* 0 unless a WQE dump is in progress */
	u32 len;
	u32 expected_len;
	bool is_ethernet;
	u8 bytes[QD_ENTRY_MAX];
};

struct qd_mlx5_log_state {
	struct qd_mlx5_cqe_dump cqe;
	struct qd_mlx5_wqe_dump wqe;
};

/* Call these at the header of a dump. A @size of 0 means that the control segment gives the size. */
void qd_mlx5_expect_cqe_dump(const struct qd_log_scanner *scanner, struct qd_mlx5_log_state *state);
void qd_mlx5_expect_wqe_dump(const struct qd_log_scanner *scanner, struct qd_mlx5_log_state *state,
			     u32 size, bool is_ethernet);

/* Callbacks of struct qd_log_parser. @state is a struct qd_mlx5_log_state. */
void qd_mlx5_parse_hex(struct qd_log_scanner *scanner, void *state,
		       const struct qd_hex_chunk *chunk);
void qd_mlx5_end_wqe_dump(struct qd_log_scanner *scanner, void *state);
void qd_mlx5_end_dumps(struct qd_log_scanner *scanner, void *state);

#endif
