// SPDX-License-Identifier: GPL-2.0
#include "frame.h"

#define HEADER_SIZE sizeof(struct qd_frame_header)
#define CRC_SIZE sizeof(__le32)
#define MAX_RECORDS_SIZE (QD_FRAME_MAX - HEADER_SIZE - CRC_SIZE)

size_t qd_frame_begin(struct qd_buf *buf)
{
	size_t start = buf->len;

	if (qd_buf_reserve(buf, HEADER_SIZE))
		buf->len += HEADER_SIZE;
	return start;
}

void qd_frame_end(struct qd_buf *buf, size_t start, u16 device, u32 sequence)
{
	struct qd_frame_header *header = (void *)(buf->data + start);
	size_t length = buf->len - start - HEADER_SIZE;
	__le32 crc;

	buf->overflowed |= length > MAX_RECORDS_SIZE;
	if (buf->overflowed)
		return;
	memcpy(header->sync, QD_FRAME_SYNC, sizeof(header->sync));
	header->type = cpu_to_le16(length ? buf->data[start + HEADER_SIZE] : 0);
	header->device = cpu_to_le16(device);
	header->length = cpu_to_le32(length);
	header->sequence = cpu_to_le32(sequence);
	crc = cpu_to_le32(qd_crc32(header, HEADER_SIZE + length));
	qd_put_bytes(buf, &crc, sizeof(crc));
}

int qd_frame_parse(const u8 *data, size_t len, struct qd_frame *frame)
{
	const struct qd_frame_header *header = (const void *)data;
	u32 length;
	__le32 crc;

	if (memcmp(data, QD_FRAME_SYNC, min_t(size_t, len, sizeof(header->sync))) != 0)
		return -EBADMSG;
	if (len < HEADER_SIZE)
		return -EAGAIN;
	length = le32_to_cpu(header->length);
	if (length > MAX_RECORDS_SIZE)
		return -EBADMSG;
	if (len < HEADER_SIZE + length + CRC_SIZE)
		return -EAGAIN;
	memcpy(&crc, data + HEADER_SIZE + length, sizeof(crc));
	if (le32_to_cpu(crc) != qd_crc32(data, HEADER_SIZE + length))
		return -EBADMSG;
	*frame = (struct qd_frame){
		.type = le16_to_cpu(header->type),
		.device = le16_to_cpu(header->device),
		.sequence = le32_to_cpu(header->sequence),
		.records = { data + HEADER_SIZE, length },
	};
	return (int)(HEADER_SIZE + length + CRC_SIZE);
}
