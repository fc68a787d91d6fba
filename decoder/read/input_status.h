/* SPDX-License-Identifier: GPL-2.0 */
/* The result of reading an input. */
#ifndef QD_READ_INPUT_STATUS_H
#define QD_READ_INPUT_STATUS_H

#include "util/message.h"

/* In order of severity. A function that returns either of the last two has printed an error. */
enum qd_input_status {
	QD_INPUT_OK,
	QD_INPUT_DAMAGED,
	QD_INPUT_FAILED
};

static inline enum qd_input_status qd_max_severity(enum qd_input_status a, enum qd_input_status b)
{
	return a > b ? a : b;
}

static inline enum qd_exit qd_get_exit_status(enum qd_input_status status)
{
	if (status == QD_INPUT_FAILED)
		return QD_EXIT_ERROR;
	return status == QD_INPUT_DAMAGED ? QD_EXIT_DAMAGED : QD_EXIT_OK;
}

#endif
