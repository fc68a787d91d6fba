/* SPDX-License-Identifier: GPL-2.0 */
/* Writes dumps of arbitrary records, with the encoder that the module uses. */
#ifndef QD_LIB_DUMP_WRITER_H
#define QD_LIB_DUMP_WRITER_H

#include <stdio.h>

#include "shared/format/codec.h"
#include "shared/format/frame.h"

struct test_dump {
	FILE *out;
	struct qd_end counts;
	u16 device; /* of the open frame */
	struct qd_buf buf;
	u8 bytes[QD_FRAME_MAX];
};

/* The boot id equals @hostname. */
struct qd_header test_make_header(const char *hostname, u64 uptime_ns);

struct test_dump *test_dump_begin(FILE *out, const struct qd_header *header);

/* Starts a frame with @record. A DEVICE record also starts the next device. */
void test_dump_begin_frame(struct test_dump *dump, const struct qd_schema *schema,
			   const void *record);

/* Each appends to the open frame. The codec of @ring scrubs an entry's @bytes. */
void test_dump_add_record(struct test_dump *dump, const struct qd_schema *schema,
			  const void *record);
void test_dump_add_entry(struct test_dump *dump, const struct qd_ring *ring, u32 slot, bool live,
			 struct qd_blob bytes);

/* Frees @dump, and leaves its file open. */
void test_dump_end(struct test_dump *dump);

/* For fuzzers: almost every mutation invalidates the CRC of its frame. */
void test_recompute_crcs(u8 *data, size_t size);

#endif
