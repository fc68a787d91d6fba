// SPDX-License-Identifier: GPL-2.0
#include "frames.h"

#include "util/alloc.h"

static constexpr size_t BUFFER_SIZE = 2 * QD_FRAME_MAX;

/* Reading stops after this many bytes without a valid frame. */
static constexpr u64 MAX_GAP_BYTES = 64 << 20;

/*
 * Rejecting a false sync word takes a CRC over the length in its header. Each byte consumed adds to
 * a budget for those CRCs, so that a file full of sync words is still read in linear time.
 */
static constexpr u64 INITIAL_CRC_BUDGET = 16 * QD_FRAME_MAX;
static constexpr u64 CRC_BUDGET_PER_BYTE = 16;

void qd_frame_reader_init_file(struct qd_frame_reader *reader, struct qd_input_file *file)
{
	*reader = (struct qd_frame_reader){ .file = file, .crc_budget = INITIAL_CRC_BUDGET };
	reader->buffer = qd_check_allocation(malloc(BUFFER_SIZE));
	reader->rest.data = reader->buffer;
}

void qd_frame_reader_init_bytes(struct qd_frame_reader *reader, struct qd_blob bytes)
{
	*reader = (struct qd_frame_reader){ .rest = bytes,
					    .crc_budget = INITIAL_CRC_BUDGET,
					    .at_eof = true };
}

void qd_frame_reader_free(struct qd_frame_reader *reader)
{
	free(reader->buffer);
}

static void refill_buffer(struct qd_frame_reader *reader)
{
	struct qd_blob *rest = &reader->rest;
	size_t end = rest->data + rest->len - reader->buffer;
	ssize_t len;

	if (BUFFER_SIZE - end < QD_READ_SIZE) {
		rest->data = memmove(reader->buffer, rest->data, rest->len);
		end = rest->len;
	}
	len = qd_file_read(reader->file, reader->buffer + end, QD_READ_SIZE);
	if (len > 0)
		rest->len += len;
	else
		reader->at_eof = true;
}

static void consume_bytes(struct qd_frame_reader *reader, size_t len)
{
	reader->rest.data += len;
	reader->rest.len -= len;
	reader->crc_budget += CRC_BUDGET_PER_BYTE * len;
}

static void skip_to_sync(struct qd_frame_reader *reader)
{
	const struct qd_blob *rest = &reader->rest;
	const u8 *sync = memchr(rest->data + 1, QD_FRAME_SYNC[0], rest->len - 1);
	size_t len = sync ? (size_t)(sync - rest->data) : rest->len;

	reader->skipped += len;
	consume_bytes(reader, len);
}

static u32 get_declared_length(struct qd_blob bytes)
{
	const struct qd_frame_header *header = (const void *)bytes.data;

	if (bytes.len < sizeof(*header) ||
	    memcmp(header->sync, QD_FRAME_SYNC, sizeof(header->sync)))
		return 0;
	return le32_to_cpu(header->length) < bytes.len ? le32_to_cpu(header->length) : 0;
}

static int parse_frame(struct qd_frame_reader *reader, struct qd_frame *frame)
{
	u32 cost = get_declared_length(reader->rest);
	int size;

	if (cost > reader->crc_budget)
		return -EBADMSG;
	size = qd_frame_parse(reader->rest.data, reader->rest.len, frame);
	if (size == -EBADMSG)
		reader->crc_budget -= cost;
	return size;
}

bool qd_read_next_frame(struct qd_frame_reader *reader, struct qd_frame *frame)
{
	reader->skipped = 0;
	while ((reader->rest.len || !reader->at_eof) && reader->skipped < MAX_GAP_BYTES) {
		int size = parse_frame(reader, frame);

		if (size > 0) {
			consume_bytes(reader, size);
			return true;
		}
		if (size == -EAGAIN && !reader->at_eof)
			refill_buffer(reader);
		else
			skip_to_sync(reader);
	}
	return false;
}
