/* SPDX-License-Identifier: GPL-2.0 */
/* Lets a test program exit once its state is set up, while a child process keeps that state. */
#ifndef TESTS_LIB_DAEMON_H
#define TESTS_LIB_DAEMON_H

/* Returns in a child. The parent exits with 0 at notify_ready(), or with 1 if the child dies. */
void daemonize(void);

/* Also closes stdout, so that a shell's $(...) returns. */
void notify_ready(void);

/* Like fork(), but the child gets SIGKILL when its parent exits. */
int fork_with_pdeathsig(void);

[[noreturn]] void sleep_forever(void);

#endif
