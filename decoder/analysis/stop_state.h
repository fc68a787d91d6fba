/* SPDX-License-Identifier: GPL-2.0 */
/* Detects an owner process that does not run: stopped, traced, frozen, in D state or waiting. */
#ifndef QD_ANALYSIS_STOP_STATE_H
#define QD_ANALYSIS_STOP_STATE_H

#include "topology.h"

/* The enum qd_task_state that keeps the owner of @object from running, or 0. */
int qd_get_owner_stop_state(const struct qd_device_history *device, const void *object);

/*
 * Whether the owner of @object is known to wait for an event rather than to compute: the thread that
 * created @object slept throughout the samples, not in nanosleep(), and no other thread is running.
 */
bool qd_is_owner_waiting(const struct qd_device_history *device, const void *object);

/* A phrase for @state that completes "The process is ...". */
const char *qd_describe_stop_state(int state);

#endif
