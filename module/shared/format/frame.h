/* SPDX-License-Identifier: GPL-2.0 */
/* A dump is a sequence of frames, each with its own CRC. See Documentation/dump-format.md. */
#ifndef QD_SHARED_FORMAT_FRAME_H
#define QD_SHARED_FORMAT_FRAME_H

#include "wire.h"

/* Incremented only if an older reader would misinterpret a dump, not for new tags or types. */
#define QD_FORMAT_VERSION 1

#define QD_FRAME_SYNC "\x89QDF"
#define QD_FRAME_MAX (256 << 10) /* including the header and the CRC */

/* Followed by the records, then by the CRC32 of the header and the records. */
struct qd_frame_header {
	u8 sync[4];
	__le16 type; /* of the first record */
	__le16 device; /* counted from 1 in each dump; 0 is the host */
	__le32 length; /* of the records */
	__le32 sequence;
} __packed;

struct qd_frame {
	u16 type;
	u16 device;
	u32 sequence;
	struct qd_blob records;
};

/* Write records between these calls. Pass the result of qd_frame_begin() as @start. */
size_t qd_frame_begin(struct qd_buf *buf);
void qd_frame_end(struct qd_buf *buf, size_t start, u16 device, u32 sequence);

/*
 * Parses the frame at @data. Returns its size, -EAGAIN if it is incomplete after @len bytes, or
 * -EBADMSG.
 */
int qd_frame_parse(const u8 *data, size_t len, struct qd_frame *frame);

#endif
