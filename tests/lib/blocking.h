/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls in which a thread can wait for a completion event. */
#ifndef TESTS_LIB_BLOCKING_H
#define TESTS_LIB_BLOCKING_H

#include "verbs.h"

/* Reads the event, but does not acknowledge it. */
void block_in_read(struct ibv_cq *cq);

/* These do not read the event. */
void block_in_poll(struct ibv_cq *cq);
void block_in_epoll(struct ibv_cq *cq);

void wait_until_readable(int fd);

/* Returns the state letter in /proc/@tid/stat. */
char read_task_state(int tid);
bool is_task_sleeping(int tid);

#endif
