/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the valid frames of a stream, and skips and counts the bytes between them. */
#ifndef QD_READ_DUMP_FRAMES_H
#define QD_READ_DUMP_FRAMES_H

#include "read/archive/input.h"

struct qd_frame_reader {
	u64 skipped; /* bytes skipped by the last qd_read_next_frame() */

	struct qd_input_file *file;
	u8 *buffer;
	struct qd_blob rest;
	u64 crc_budget;
	bool at_eof;
};

void qd_frame_reader_init_file(struct qd_frame_reader *reader, struct qd_input_file *file);
void qd_frame_reader_init_bytes(struct qd_frame_reader *reader, struct qd_blob bytes);
void qd_frame_reader_free(struct qd_frame_reader *reader);

/* Returns false at the end. @frame is valid until the next call. */
bool qd_read_next_frame(struct qd_frame_reader *reader, struct qd_frame *frame);

#endif
