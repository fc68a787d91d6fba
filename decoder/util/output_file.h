/* SPDX-License-Identifier: GPL-2.0 */
/* Creates the files that commands write. */
#ifndef QD_UTIL_OUTPUT_FILE_H
#define QD_UTIL_OUTPUT_FILE_H

/*
 * Creates @path with mode 0600, and fails if it exists. Under sudo, the invoking user owns it.
 * Returns its descriptor, or prints an error and returns a negative errno.
 */
[[nodiscard]] int qd_create_output_file(const char *path);

#endif
