/* SPDX-License-Identifier: GPL-2.0 */
/* Searches output for PAYLOAD and for kernel addresses. The kernel must be booted with nokaslr. */
#ifndef TESTS_LIB_LEAKS_H
#define TESTS_LIB_LEAKS_H

#include <stddef.h>

struct file_contents {
	char *data; /* NUL-terminated; the caller frees it */
	size_t len;
};

/* The result's data is null if @path cannot be read. */
[[nodiscard]] struct file_contents read_file_contents(const char *path);

/*
 * Counts the leaks in @file as bytes, varints, hex or decimal, in either byte order. Prints the
 * first few, prefixed with @name.
 */
[[nodiscard]] unsigned int count_leaks(const char *name, struct file_contents file);

#endif
