// SPDX-License-Identifier: GPL-2.0
#include "read.h"

#include "frames.h"
#include "records.h"
#include "read/archive/file_type.h"
#include "util/message.h"

/* The state of reading one file, which may hold several dumps. */
struct reader {
	const char *name;
	struct qd_dump_parser parser;
	u64 expected_sequence;
	bool damaged;
};

static void report_truncation(const struct qd_sample *dump, const struct qd_dump_parser *parser)
{
	const struct qd_object *object = parser->object;

	if (object)
		qd_print_error("%s: cut short: everything after %s %u of %s is missing",
			       dump->source, qd_find_schema(qd_get_record_type(object))->name,
			       object->id, qd_get_dev_name(parser->dev));
	else
		qd_print_error("%s: cut short: the end of the dump is missing", dump->source);
}

static void report_damage(const struct qd_sample *dump, const struct qd_dump_parser *parser)
{
	const struct qd_damage *damage = &dump->damage;

	if (damage->header_missing)
		qd_print_error("%s: the start of the dump is missing, so the host name is unknown",
			       dump->source);
	if (damage->frames)
		qd_print_error(
			"%s: damaged: %llu frame%s missing, each an object or part of a ring",
			dump->source, damage->frames, damage->frames == 1 ? " is" : "s are");
	if (damage->records)
		qd_print_error("%s: damaged: %llu malformed record%s", dump->source,
			       damage->records, qd_get_plural_suffix(damage->records));
	if (damage->end_missing)
		report_truncation(dump, parser);
	if (damage->bytes)
		qd_print_error("%s: %llu byte%s could not be decoded", dump->source, damage->bytes,
			       qd_get_plural_suffix(damage->bytes));
}

static void end_dump(struct reader *reader, bool is_truncated)
{
	struct qd_sample *dump = reader->parser.dump;

	if (!dump)
		return;
	dump->damage.end_missing = is_truncated;
	reader->damaged |= qd_is_damaged(&dump->damage);
	report_damage(dump, &reader->parser);
	qd_dump_parser_end(&reader->parser);
}

static void count_skipped_bytes(struct reader *reader, u64 bytes)
{
	if (reader->parser.dump) {
		reader->parser.dump->damage.bytes += bytes;
	} else if (bytes) {
		qd_print_error("%s: %llu byte%s outside any dump could not be decoded",
			       reader->name, bytes, qd_get_plural_suffix(bytes));
		reader->damaged = true;
	}
}

/*
 * Sequence numbers increase within a dump, so a lower one starts a new dump, even without a header.
 */
static void track_sequence(struct reader *reader, const struct qd_frame *frame)
{
	if (frame->type == QD_REC_HEADER || frame->sequence < reader->expected_sequence)
		end_dump(reader, true);
	if (!reader->parser.dump) {
		qd_dump_parser_begin(&reader->parser, reader->name);
		reader->parser.dump->damage.header_missing = frame->type != QD_REC_HEADER;
		reader->expected_sequence = frame->type != QD_REC_HEADER;
	}
	if (frame->sequence > reader->expected_sequence)
		reader->parser.dump->damage.frames += frame->sequence - reader->expected_sequence;
	reader->expected_sequence = frame->sequence + 1ULL;
}

static bool reject_newer_format(const struct qd_sample *dump)
{
	if (dump->header.format <= QD_FORMAT_VERSION)
		return false;
	qd_print_error("%s: is in dump format %u, and this rdma-qdump (%s) reads up to format %u",
		       dump->source, dump->header.format, QD_VERSION, QD_FORMAT_VERSION);
	qd_print_hint("Read it with rdma-qdump %s or later.",
		      dump->header.version ?: "of the host that wrote it");
	return true;
}

/* Every run of redact has its own host1 and its own addresses, so two runs would pair wrongly. */
static bool reject_other_redaction(struct qd_model *model, const struct qd_sample *dump)
{
	const struct qd_sample *first = model->first_redacted_dump ?: dump;

	if (!dump->header.redaction_id)
		return false;
	model->first_redacted_dump = first;
	if (dump->header.redaction_id == first->header.redaction_id)
		return false;
	qd_print_error("%s: was redacted separately from %s, so their hosts do not correspond",
		       dump->source, first->source);
	qd_print_hint("Read each alone, or pass all the originals to one run of redact.");
	return true;
}

static enum qd_input_status read_frames(struct reader *reader, struct qd_frame_reader *frames)
{
	struct qd_frame frame;

	while (qd_read_next_frame(frames, &frame)) {
		count_skipped_bytes(reader, frames->skipped);
		track_sequence(reader, &frame);
		qd_dump_parser_add_frame(&reader->parser, &frame);
		if (reject_newer_format(reader->parser.dump) ||
		    reject_other_redaction(reader->parser.model, reader->parser.dump))
			return QD_INPUT_FAILED;
		if (frame.type == QD_REC_END)
			end_dump(reader, false);
	}
	count_skipped_bytes(reader, frames->skipped);
	end_dump(reader, true);
	return reader->damaged ? QD_INPUT_DAMAGED : QD_INPUT_OK;
}

static enum qd_input_status read_dumps(struct qd_model *model, struct qd_frame_reader *frames,
				       const char *name)
{
	struct reader reader = { .name = name, .parser.model = model };
	enum qd_input_status status = read_frames(&reader, frames);

	qd_dump_parser_free(&reader.parser);
	qd_frame_reader_free(frames);
	model->damaged |= status != QD_INPUT_OK;
	return status;
}

enum qd_input_status qd_read_dump_bytes(struct qd_model *model, struct qd_blob bytes,
					const char *name)
{
	struct qd_frame_reader frames;

	qd_frame_reader_init_bytes(&frames, bytes);
	return read_dumps(model, &frames, name);
}

enum qd_input_status qd_read_dump_file(struct qd_model *model, struct qd_input_file *file)
{
	struct qd_frame_reader frames;
	enum qd_input_status status;

	qd_frame_reader_init_file(&frames, file);
	status = read_dumps(model, &frames, file->name);
	if (status == QD_INPUT_DAMAGED && file->head.data[0] == (u8)QD_FRAME_SYNC[0])
		qd_report_text_conversion(file);
	return status;
}

static enum qd_input_status visit_file(struct qd_input_file *file, void *model)
{
	return qd_is_dump(file) ? qd_read_dump_file(model, file) : qd_skip_file(file);
}

static enum qd_input_status finish_input(struct qd_model *model, size_t previous_dump_count,
					 const char *name, enum qd_input_status status)
{
	if (model->dumps.count == previous_dump_count)
		status = qd_report_no_dump_found(name, status);
	model->damaged |= status != QD_INPUT_OK;
	return status;
}

enum qd_input_status qd_read_dump_path(struct qd_model *model, const char *path)
{
	size_t previous_dump_count = model->dumps.count;

	return finish_input(model, previous_dump_count, path,
			    qd_visit_path(path, &(struct qd_file_visitor){ visit_file, model }));
}

enum qd_input_status qd_read_dump_fd(struct qd_model *model, int fd, const char *name)
{
	size_t previous_dump_count = model->dumps.count;

	return finish_input(model, previous_dump_count, name,
			    qd_visit_fd(fd, name, &(struct qd_file_visitor){ visit_file, model }));
}
