/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the log reader and a driver's log parser. */
#ifndef QD_DRIVERS_LOG_PARSER_H
#define QD_DRIVERS_LOG_PARSER_H

#include "model/log.h"
#include "shared/format/names.h"

constexpr u32 QD_HEX_ROW_SIZE = 16;

/* One 32-bit word, or one complete row of bytes, of a hex dump. */
struct qd_hex_chunk {
	u8 bytes[QD_HEX_ROW_SIZE];
	u32 len;
	u32 line; /* on which its row starts */
	long offset; /* printed before the row, or -1 */
	bool ends_row; /* a guess for a word, since lines may be wrapped */
};

/* The state of one pass over one log file. */
struct qd_log_scanner {
	struct qd_log *log;
	const char *file;
	u32 line;
	u32 captures[2]; /* the numbers in the pattern that matched last */
	size_t first_record_index; /* of this file, in @log */
	u32 truncated_count; /* records that began but could not be parsed */
	u32 first_truncated_line;
};

struct qd_log_pattern {
	const char *pattern; /* for qd_match_pattern(); starts with a letter */

	/* Parses the @text after the pattern. Returns its end, or nullptr if it is truncated. */
	const char *(*parse)(struct qd_log_scanner *scanner, void *state, const char *text);
};

/* The reader passes each callback @state: @state_size bytes, zeroed for each file. */
struct qd_log_parser {
	const struct qd_log_pattern *patterns;
	size_t pattern_count;
	size_t state_size;

	/* Each may be nullptr. end_hex_dump() is called whenever a pattern of any parser matches. */
	void (*parse_hex)(struct qd_log_scanner *scanner, void *state,
			  const struct qd_hex_chunk *chunk);
	void (*end_hex_dump)(struct qd_log_scanner *scanner, void *state);
	void (*end_file)(struct qd_log_scanner *scanner, void *state);
};

/* Appends a record at the current line. The pointer is valid until the next call. */
struct qd_log_record *qd_add_log_record(struct qd_log_scanner *scanner, const char *driver,
					const char *kind);

/* Returns nullptr if this file has no record yet. */
struct qd_log_record *qd_get_last_log_record(const struct qd_log_scanner *scanner);

/* Counts @count truncated records, the first of them on @line. */
void qd_count_truncated_records(struct qd_log_scanner *scanner, u32 line, u32 count);

/* Sets @field from the one number in @pattern, and advances *@text, if @pattern matches there. */
void qd_parse_log_field(const char **text, const char *pattern, struct qd_log_record *record,
			enum qd_log_field field);

void qd_set_log_queue(struct qd_log_record *record, enum qd_ring_kind kind);

#endif
