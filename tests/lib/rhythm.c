// SPDX-License-Identifier: GPL-2.0
#include "rhythm.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

#define CONTROL_DIRECTORY "/run/workload"

constexpr double COMPUTE_SECONDS = 15;
constexpr useconds_t IDLE_POLL_US = 200'000;

static const char *const rhythm_names[RHYTHM_COUNT] = {
	[RHYTHM_STREAMING] = "streaming", [RHYTHM_IDLE] = "idle",
	[RHYTHM_BALANCED] = "balanced",	  [RHYTHM_IMBALANCED] = "imbalanced",
	[RHYTHM_OVERLAP] = "overlap",	  [RHYTHM_SHUTDOWN] = "shutdown",
};

enum rhythm read_requested_rhythm(void)
{
	FILE *file = CHECK_TRUE(fopen(CONTROL_DIRECTORY "/request", "r"));
	char name[32];

	CHECK_TRUE(fscanf(file, "%31s", name) == 1);
	CHECK_ZERO(fclose(file));
	for (enum rhythm rhythm = 0; rhythm < RHYTHM_COUNT; rhythm++)
		if (!strcmp(name, rhythm_names[rhythm]))
			return rhythm;
	errx(1, "unknown rhythm '%s'", name);
}

void report_iteration(enum rhythm rhythm, unsigned long iteration)
{
	FILE *file = CHECK_TRUE(fopen(CONTROL_DIRECTORY "/status.new", "w"));

	fprintf(file, "%s %lu\n", rhythm_names[rhythm], iteration);
	CHECK_ZERO(fclose(file));
	CHECK_ZERO(rename(CONTROL_DIRECTORY "/status.new", CONTROL_DIRECTORY "/status"));
}

static double get_monotonic_seconds(void)
{
	struct timespec time;

	CHECK_ZERO(clock_gettime(CLOCK_MONOTONIC, &time));
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void run_compute_phase(void)
{
	double deadline = get_monotonic_seconds() + COMPUTE_SECONDS;

	while (get_monotonic_seconds() < deadline)
		continue;
}

void run_before_exchange(enum rhythm rhythm, bool is_last_rank)
{
	if (rhythm == RHYTHM_BALANCED || (rhythm == RHYTHM_IMBALANCED && is_last_rank))
		run_compute_phase();
	while (rhythm == RHYTHM_IDLE && read_requested_rhythm() == RHYTHM_IDLE)
		usleep(IDLE_POLL_US);
}

void run_during_exchange(enum rhythm rhythm)
{
	if (rhythm == RHYTHM_OVERLAP)
		run_compute_phase();
}
