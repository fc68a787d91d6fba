/* SPDX-License-Identifier: GPL-2.0 */
/* The inputs of `redact`. They are held in memory: there are two passes, and one may be a pipe. */
#ifndef QD_REDACT_INPUTS_H
#define QD_REDACT_INPUTS_H

#include "read/archive/input.h"
#include "text.h"

struct qd_redact_member {
	char *name; /* the base name */
	const struct qd_text_format *text_format; /* nullptr for a dump */
	qd_byte_vector bytes;
};

/* A bundle, as an archive or a directory, or a standalone dump. */
struct qd_redact_input {
	char *path;
	char *hostname; /* from the first dump that has one, or nullptr */
	bool is_bundle;
	bool has_dump;

	QD_VECTOR(struct qd_redact_member *) members;
};

/* Zero-initialize it before use. */
struct qd_redact_inputs {
	QD_VECTOR(struct qd_redact_input *) list;
	QD_VECTOR(char *) unrecognized_paths; /* files that `capture` does not write */
	size_t dump_count;
};

/* Accepts the same paths as qd_visit_path(), and prints a message for each error. */
[[nodiscard]] enum qd_input_status qd_read_redact_inputs(struct qd_redact_inputs *inputs,
							 const char *path);
void qd_redact_inputs_free(struct qd_redact_inputs *inputs);

static inline struct qd_blob qd_get_member_bytes(const struct qd_redact_member *member)
{
	return (struct qd_blob){ member->bytes.items, member->bytes.count };
}

#endif
