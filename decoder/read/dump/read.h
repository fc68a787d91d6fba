/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads dumps into a model. Each call adds what it can decode. It reports any damage on standard
 * error, and sets model->damaged. Call qd_model_finish() after the last one.
 */
#ifndef QD_READ_DUMP_READ_H
#define QD_READ_DUMP_READ_H

#include "model/hosts.h"
#include "read/archive/input.h"

/* Accepts any input of qd_visit_path(). Skips other files in a directory or an archive. */
enum qd_input_status qd_read_dump_path(struct qd_model *model, const char *path);
enum qd_input_status qd_read_dump_fd(struct qd_model *model, int fd, const char *name);

/* For a caller's own visitor. qd_is_dump(@file) must be true. */
enum qd_input_status qd_read_dump_file(struct qd_model *model, struct qd_input_file *file);

/* @bytes holds one or more uncompressed dumps. */
enum qd_input_status qd_read_dump_bytes(struct qd_model *model, struct qd_blob bytes,
					const char *name);

#endif
