/* SPDX-License-Identifier: GPL-2.0 */
/* The job's side of the protocol in tests/lib/workload.sh. */
#ifndef TESTS_LIB_RHYTHM_H
#define TESTS_LIB_RHYTHM_H

/* What the ranks of a job do in one iteration, besides exchanging data. */
enum rhythm {
	RHYTHM_STREAMING, /* nothing */
	RHYTHM_IDLE, /* all ranks sleep first, until another rhythm is requested */
	RHYTHM_BALANCED, /* all ranks compute first */
	RHYTHM_IMBALANCED, /* the last rank computes first, and the others wait for it */
	RHYTHM_OVERLAP, /* all ranks compute between starting the exchange and waiting for it */
	RHYTHM_SHUTDOWN, /* there is no iteration: the job exits */
	RHYTHM_COUNT,
};

[[nodiscard]] enum rhythm read_requested_rhythm(void);

/* One rank calls this at the start of each iteration. */
void report_iteration(enum rhythm rhythm, unsigned long iteration);

void run_before_exchange(enum rhythm rhythm, bool is_last_rank);
void run_during_exchange(enum rhythm rhythm);

#endif
