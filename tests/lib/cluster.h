/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generates dumps of any number of rxe hosts, of any size.
 *
 * Host N is "nodeN" at 10.0.0.0 + N + 1, with the device rxe0. Its QP number I, from 0, is lqpn
 * 16 + I, and is connected to the same QP of host N ^ 1, or to its own QP I ^ 1 if there is no such
 * host. Each has CQ I and MR I, whose keys are (I + 1) << 8. Process 1000 + I / 100 owns them.
 * A ring's entries have wr_id 1, 2... in the order that they were posted.
 */
#ifndef QD_LIB_CLUSTER_H
#define QD_LIB_CLUSTER_H

#include <stdio.h>

#include "shared/base.h"

#define TEST_FIRST_QPN 16
#define TEST_FIRST_PID 1000
#define TEST_QPS_PER_PROCESS 100
#define TEST_ENTRIES_PER_FRAME 64

struct test_cluster {
	u32 hosts;
	u32 qps; /* per host */
	u32 receives; /* posted on each QP */
	u32 history; /* consumed entries in each ring */
	u32 stuck; /* number of host 0's last QPs whose peers have no receive posted */
	u32 sends; /* outstanding on a QP that is stuck or busy */
	u32 unpolled; /* completions in each CQ of a busy QP */
	bool busy; /* all other QPs have work that advances between the samples */
	bool shared; /* one CQ and one MR per process, with the index of its first QP */
	u32 format; /* dump format; 0 selects the current one */
	const char *comm; /* nullptr selects "app" */
};

/* Writes one dump of host @number. @sample counts from 0, in steps of one second. */
void test_write_host(FILE *out, const struct test_cluster *cluster, u32 number, u32 sample);

#endif
