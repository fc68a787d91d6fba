// SPDX-License-Identifier: GPL-2.0
// Fuzzes both passes of `redact`, with the input as a dump or as a text member of a bundle.
// fuzz: tests/fixtures/dumps tests/fixtures/seeds/redact
#include "lib/dump_mutation.h"
#include "lib/dump_writer.h"
#include "read/dump/frames.h"
#include "redact/dump.h"
#include "redact/text_formats.h"
#include "redact/text.h"
#include "util/memstream.h"

/* An input is a text member if its first line starts with that member's name. */
static const struct qd_text_format *find_text_format(const u8 *data, size_t size)
{
	const struct qd_text_format *format = qd_text_formats;

	while (format->name && strncmp((const char *)data, format->name, min_t(size_t, size, 4)))
		format++;
	return format->name ? format : nullptr;
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	if (find_text_format(data, size))
		return LLVMFuzzerMutate(data, size, max_size);
	return test_mutate_dump(data, size, max_size, seed);
}

/* For any input, the output must consist of valid frames only. */
static void check_frames(struct qd_blob copy)
{
	struct qd_frame_reader reader;
	struct qd_frame frame;
	bool has_frame = true;

	qd_frame_reader_init_bytes(&reader, copy);
	while (has_frame) {
		has_frame = qd_read_next_frame(&reader, &frame);
		if (reader.skipped)
			abort();
	}
}

static void redact_dump(struct qd_redactor *redactor, const u8 *data, size_t size)
{
	u8 *input = memcpy(qd_zalloc(size), data, size);
	struct qd_drop_stats dropped = {};
	struct qd_memstream copy;

	test_recompute_crcs(input, size);
	qd_redact_dump(redactor, (struct qd_blob){ input, size }, nullptr, &dropped);
	qd_redactor_finalize(redactor);
	qd_redact_dump(redactor, (struct qd_blob){ input, size }, qd_memstream_open(&copy),
		       &dropped);
	check_frames(qd_memstream_close(&copy));
	free(copy.text);
	free(input);
}

static void redact_text(struct qd_redactor *redactor, const u8 *data, size_t size)
{
	const u8 *newline = memchr(data, '\n', size) ?: data;
	struct qd_blob text = { newline + 1, size - (newline + 1 - data) };
	struct qd_memstream copy;

	qd_redact_text(redactor, find_text_format(data, size), text, qd_memstream_open(&copy));
	qd_redactor_finalize(redactor);
	qd_redact_text(redactor, find_text_format(data, size), text, copy.out);
	qd_memstream_close(&copy);
	free(copy.text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct qd_redactor redactor;

	if (qd_redactor_init(&redactor))
		abort();
	(size && find_text_format(data, size) ? redact_text : redact_dump)(&redactor, data, size);
	qd_redactor_free(&redactor);
	return 0;
}
