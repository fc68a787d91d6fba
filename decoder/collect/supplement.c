// SPDX-License-Identifier: GPL-2.0
#include "supplement.h"

#include <time.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/record_iterator.h"

static u8 *get_frame_buffer(void)
{
	static u8 buffer[QD_FRAME_MAX];

	return buffer;
}

static void write_frame(FILE *out, struct qd_buf *buf, u16 device, u32 sequence)
{
	qd_frame_end(buf, 0, device, sequence);
	if (!buf->overflowed)
		fwrite(buf->data, 1, buf->len, out);
}

static void write_record(FILE *out, u16 device, u32 sequence, const struct qd_schema *schema,
			 const void *record)
{
	struct qd_buf buf = qd_buf_wrap(get_frame_buffer(), QD_FRAME_MAX);

	qd_frame_begin(&buf);
	qd_put_record(&buf, schema, record);
	write_frame(out, &buf, device, sequence);
}

int qd_emit_record(u16 device, const struct qd_schema *schema, const void *record)
{
	write_record(stdout, device, 0, schema, record);
	return ferror(stdout) ? -EIO : 0;
}

void qd_supplement_add(struct qd_supplement *supplement, u16 device, const struct qd_schema *schema,
		       const void *record)
{
	write_record(supplement->stream, device, supplement->frame_count++, schema, record);
}

void qd_dump_begin(struct qd_supplement *supplement, struct qd_header *header)
{
	*supplement = (struct qd_supplement){};
	supplement->stream = qd_check_allocation(
		open_memstream((char **)&supplement->bytes.data, &supplement->bytes.len));
	qd_set(header, format, QD_FORMAT_VERSION);
	qd_set(header, version, QD_VERSION);
	qd_set(header, time_ns, qd_get_clock_ns(CLOCK_REALTIME));
	qd_supplement_add(supplement, 0, &qd_header_schema, header);
}

/* The sample's uptime_ns links a supplement to it. time_ns distinguishes its supplements. */
void qd_supplement_begin(struct qd_supplement *supplement, struct qd_blob dump)
{
	struct qd_dump_iterator iterator = { .rest = dump };
	struct qd_header header = {};

	qd_find_next_dump_record(&iterator, &qd_header_schema, &header);
	qd_set(&header, supplement, true);
	qd_dump_begin(supplement, &header);
}

int qd_supplement_finish_child(struct qd_supplement *supplement, struct qd_child *child)
{
	struct qd_bytes output;
	int result = qd_child_finish(child, &output);
	struct qd_blob rest = { output.data, output.len };
	struct qd_frame frame;

	while (qd_get_next_frame(&rest, &frame)) {
		struct qd_buf buf = qd_buf_wrap(get_frame_buffer(), QD_FRAME_MAX);

		qd_frame_begin(&buf);
		qd_put_bytes(&buf, frame.records.data, frame.records.len);
		write_frame(supplement->stream, &buf, frame.device, supplement->frame_count++);
	}
	free(output.data);
	return result;
}

struct qd_bytes qd_supplement_end(struct qd_supplement *supplement)
{
	struct qd_end end = {};

	qd_set(&end, frames, supplement->frame_count);
	qd_supplement_add(supplement, 0, &qd_end_schema, &end);
	if (fclose(supplement->stream))
		qd_check_allocation(nullptr);
	return supplement->bytes;
}
