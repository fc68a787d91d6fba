/* SPDX-License-Identifier: GPL-2.0 */
/* A progress line on standard error, if that is a terminal. */
#ifndef QD_CMD_PROGRESS_H
#define QD_CMD_PROGRESS_H

#include <stddef.h>

/*
 * After one second, shows @label, and *@count if @count is not nullptr. Until qd_progress_end(),
 * SIGALRM is delivered periodically and interrupts sleeps.
 */
void qd_progress_show(const char *label, const size_t *count);
void qd_progress_end(void);

#endif
