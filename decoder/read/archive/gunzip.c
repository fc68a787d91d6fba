// SPDX-License-Identifier: GPL-2.0
#include "gunzip.h"

#include "util/alloc.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct qd_gunzip *qd_gunzip_alloc(void)
{
	struct qd_gunzip *gunzip = qd_zalloc(sizeof(*gunzip));

	if (inflateInit2(&gunzip->stream, GZIP_WINDOW_BITS) != Z_OK)
		qd_check_allocation(nullptr);
	return gunzip;
}

void qd_gunzip_free(struct qd_gunzip *gunzip)
{
	if (gunzip)
		inflateEnd(&gunzip->stream);
	free(gunzip);
}

/* Some tar programs pad a compressed file with zeros, which is not an error. */
static bool find_stream(struct qd_gunzip *gunzip)
{
	z_stream *stream = &gunzip->stream;

	for (; stream->avail_in && *stream->next_in != QD_GZIP_MAGIC[0]; stream->avail_in--)
		if (*stream->next_in++)
			gunzip->error_message = gunzip->error_message ?:
							"bytes outside any gzip stream";
	return stream->avail_in;
}

static void inflate_available(struct qd_gunzip *gunzip)
{
	int status = inflate(&gunzip->stream, Z_NO_FLUSH);

	if (status == Z_MEM_ERROR)
		qd_check_allocation(nullptr);
	if (status == Z_DATA_ERROR)
		gunzip->error_message = gunzip->error_message ?: gunzip->stream.msg;
	gunzip->in_stream = status == Z_OK || status == Z_BUF_ERROR;
	if (!gunzip->in_stream)
		inflateReset(&gunzip->stream);
}

u32 qd_gunzip_decompress(struct qd_gunzip *gunzip, struct qd_blob *in, void *out, u32 size)
{
	z_stream *stream = &gunzip->stream;

	stream->next_in = (u8 *)in->data;
	stream->avail_in = in->len;
	stream->next_out = out;
	stream->avail_out = size;
	do {
		if (gunzip->in_stream || find_stream(gunzip))
			inflate_available(gunzip);
	} while (stream->avail_in && stream->avail_out);
	*in = (struct qd_blob){ stream->next_in, stream->avail_in };
	return size - stream->avail_out;
}
