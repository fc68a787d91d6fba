/* SPDX-License-Identifier: GPL-2.0 */
/* Identifies a file from its first bytes, and explains why it is not a dump. */
#ifndef QD_READ_ARCHIVE_FILE_TYPE_H
#define QD_READ_ARCHIVE_FILE_TYPE_H

#include "input.h"

/* Also true for a damaged dump. */
bool qd_is_dump(const struct qd_input_file *file);

/* If @file is a dump that a text conversion corrupted, prints an error and returns true. */
bool qd_report_text_conversion(const struct qd_input_file *file);

/* Handles a file that is not a dump. Prints an error and a hint if it was an argument. */
enum qd_input_status qd_skip_file(const struct qd_input_file *file);

/* Handles an input without a dump. Prints an error unless @status shows that one was printed. */
enum qd_input_status qd_report_no_dump_found(const char *name, enum qd_input_status status);

#endif
