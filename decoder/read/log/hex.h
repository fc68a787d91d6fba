/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Extracts hex dumps from a log, as 8-digit words or as rows of 16 bytes. Line prefixes, unrelated
 * lines and line breaks within a row are skipped.
 */
#ifndef QD_READ_LOG_HEX_H
#define QD_READ_LOG_HEX_H

#include "drivers/log_parser.h"

/* Initialize to zero. */
struct qd_hex_tokenizer {
	struct qd_hex_chunk row;
	bool row_incomplete;
	const char *next_word; /* where the current run of words would continue */
	u32 word_count; /* in that run */
};

/*
 * Parses the hex, if any, at @text, the start of an alphanumeric token on @line. Returns the
 * position at which to continue, which is after @text and on the same line. @chunk->len is 0 unless
 * a chunk is complete.
 */
const char *qd_parse_hex_token(struct qd_hex_tokenizer *tokenizer, const char *text, u32 line,
			       struct qd_hex_chunk *chunk);

#endif
