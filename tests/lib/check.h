/* SPDX-License-Identifier: GPL-2.0 */
/* Macros that exit with the location and errno when a call in a test program fails. */
#ifndef TESTS_LIB_CHECK_H
#define TESTS_LIB_CHECK_H

#include <err.h>
#include <errno.h>

/* Evaluates to @value, or exits if it is false or null. */
#define CHECK_TRUE(value)                                                \
	({                                                               \
		auto result_ = (value);                                  \
		if (!result_)                                            \
			err(1, "%s:%d: %s", __FILE__, __LINE__, #value); \
		result_;                                                 \
	})

/* Exits unless @call returns 0. It may fail with an error number, or with -1 and errno. */
#define CHECK_ZERO(call)                                                \
	do {                                                            \
		int status_ = (call);                                   \
		if (status_ > 0)                                        \
			errno = status_;                                \
		if (status_)                                            \
			err(1, "%s:%d: %s", __FILE__, __LINE__, #call); \
	} while (0)

#endif
