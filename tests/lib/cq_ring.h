/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts unpolled completions in the application's mapping of an rxe or siw CQ. Verbs cannot count
 * them without polling, and a test must not wait on the output that it is about to check.
 */
#ifndef TESTS_LIB_CQ_RING_H
#define TESTS_LIB_CQ_RING_H

#include "verbs.h"

/* Waits until @endpoint's send CQ has at least @count completions. Polls none of them. */
void wait_for_unpolled(const struct endpoint *endpoint, unsigned int count);

#endif
