// SPDX-License-Identifier: GPL-2.0
#include "inputs.h"

#include "read/archive/file_type.h"
#include "read/dump/read.h"
#include "util/message.h"

static constexpr u32 MAX_DUMP_BYTES = 2U << 30;
static constexpr u32 MAX_TEXT_BYTES = 16U << 20;

/* The dump names that `capture` uses. Any other name is user-chosen, and may be private. */
static const char *const bundle_dump_names[] = {
	"sample1.qdump",	  "sample1-stacks.qdump", "sample2.qdump", "sample2-threads.qdump",
	"sample2-adapters.qdump", "sample2-cpu.qdump",	  "netlink.qdump", "sample1-adapters.qdump",
};

/* These are generated again from the redacted dumps. */
static const char *const report_names[] = { "why.txt", "why.json", "summary.txt" };

static bool contains_name(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static struct qd_redact_input *add_input(struct qd_redact_inputs *inputs, char *path,
					 bool is_bundle)
{
	struct qd_redact_input *input = qd_zalloc(sizeof(*input));

	input->path = path;
	input->is_bundle = is_bundle;
	return qd_append(&inputs->list, input);
}

static bool has_member(const struct qd_redact_input *input, const char *name)
{
	const struct qd_redact_member *member;

	qd_for_each(member, &input->members)
		if (!strcmp(member->name, name))
			return true;
	return false;
}

/* Returns the bundle for @file's directory. A bundle's members are visited consecutively. */
static struct qd_redact_input *find_or_add_bundle(struct qd_redact_inputs *inputs,
						  const struct qd_input_file *file)
{
	const char *name = basename(file->name);
	char *directory = name > file->name ?
				  qd_check_allocation(strndup(file->name, name - file->name - 1)) :
				  qd_asprintf(".");

	for (size_t i = inputs->list.count; i--;) {
		struct qd_redact_input *input = inputs->list.items[i];

		if (!input->is_bundle)
			continue;
		if (strcmp(input->path, directory) != 0 || has_member(input, name))
			break;
		free(directory);
		return input;
	}
	return add_input(inputs, directory, true);
}

static void add_member(struct qd_redact_input *input, const struct qd_input_file *file,
		       const struct qd_text_format *format, qd_byte_vector bytes)
{
	struct qd_redact_member *member = qd_zalloc(sizeof(*member));

	member->name = qd_asprintf("%s", basename(file->name));
	member->text_format = format;
	member->bytes = bytes;
	qd_append(&input->members, member);
}

/* Parses @file with the normal dump reader, to get the same messages and limits. */
static enum qd_input_status validate_dump(struct qd_redact_input *input, struct qd_input_file *file)
{
	struct qd_model model = { .skip_driver_structs = true };
	enum qd_input_status status = qd_read_dump_file(&model, file);
	const struct qd_sample *dump;

	input->has_dump |= model.dumps.count;
	qd_for_each(dump, &model.dumps)
		if (!input->hostname && dump->header.hostname)
			input->hostname = qd_asprintf("%s", dump->header.hostname);
	qd_model_free(&model);
	return status;
}

static enum qd_input_status read_dump(struct qd_redact_inputs *inputs, struct qd_input_file *file)
{
	struct qd_redact_input *input;
	qd_byte_vector bytes = {};
	enum qd_input_status status;

	if (contains_name(basename(file->name), bundle_dump_names, ARRAY_SIZE(bundle_dump_names)))
		input = find_or_add_bundle(inputs, file);
	else
		input = add_input(inputs, qd_asprintf("%s", file->name), false);
	qd_file_copy_to(file, &bytes, MAX_DUMP_BYTES);
	status = validate_dump(input, file);
	add_member(input, file, nullptr, bytes);
	inputs->dump_count += input->has_dump;
	if (bytes.count <= MAX_DUMP_BYTES)
		return status;
	qd_print_error("%s: the dump exceeds the %u GiB limit of redact", file->name,
		       MAX_DUMP_BYTES >> 30);
	return QD_INPUT_FAILED;
}

static bool read_text(struct qd_redact_inputs *inputs, struct qd_input_file *file)
{
	const struct qd_text_format *format = qd_find_text_format(basename(file->name));
	qd_byte_vector bytes = {};

	if (!format || !qd_file_read_all(file, &bytes, MAX_TEXT_BYTES)) {
		free(bytes.items);
		return false;
	}
	add_member(find_or_add_bundle(inputs, file), file, format, bytes);
	return true;
}

static enum qd_input_status visit_file(struct qd_input_file *file, void *context)
{
	struct qd_redact_inputs *inputs = context;

	if (qd_is_dump(file))
		return read_dump(inputs, file);
	if (read_text(inputs, file) ||
	    contains_name(basename(file->name), report_names, ARRAY_SIZE(report_names)))
		return QD_INPUT_OK;
	qd_append(&inputs->unrecognized_paths, qd_asprintf("%s", file->name));
	return qd_skip_file(file);
}

enum qd_input_status qd_read_redact_inputs(struct qd_redact_inputs *inputs, const char *path)
{
	size_t previous_count = inputs->dump_count;
	enum qd_input_status status =
		qd_visit_path(path, &(struct qd_file_visitor){ visit_file, inputs });

	return inputs->dump_count == previous_count ? qd_report_no_dump_found(path, status) :
						      status;
}

static void free_input(struct qd_redact_input *input)
{
	struct qd_redact_member *member;

	qd_for_each(member, &input->members) {
		free(member->bytes.items);
		free(member->name);
		free(member);
	}
	free(input->members.items);
	free(input->hostname);
	free(input->path);
	free(input);
}

void qd_redact_inputs_free(struct qd_redact_inputs *inputs)
{
	struct qd_redact_input *input;
	char *path;

	qd_for_each(input, &inputs->list)
		free_input(input);
	qd_for_each(path, &inputs->unrecognized_paths)
		free(path);
	free(inputs->list.items);
	free(inputs->unrecognized_paths.items);
}
