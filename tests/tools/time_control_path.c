// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the median time in microseconds to create a QP, move it to RTS, and destroy it. With a
 * CONTROL_FILE, writes each VALUE to it and prints a column for each. The values alternate in short
 * batches, so that a drift in the host's speed affects all equally.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/verbs.h"

constexpr size_t BATCH_SIZE = 25;

enum step {
	CREATE,
	MODIFY,
	DESTROY,
	STEP_COUNT
};

static const char *const step_names[STEP_COUNT] = { "create", "modify", "destroy" };

/* Returns the microseconds since the previous call. */
static double measure_interval_us(void)
{
	static struct timespec last;
	struct timespec now, previous = last;

	clock_gettime(CLOCK_MONOTONIC, &now);
	last = now;
	return (double)(now.tv_sec - previous.tv_sec) * 1e6 +
	       (double)(now.tv_nsec - previous.tv_nsec) / 1e3;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Times a new QP that uses @endpoint's CQ and attributes, and stores the results at @index. */
static void time_qp_lifetime(struct endpoint *endpoint, double *times[STEP_COUNT], size_t index)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = endpoint->cq,
		.recv_cq = endpoint->cq,
		.cap = endpoint->cap,
	};

	measure_interval_us();
	endpoint->qp = CHECK_TRUE(ibv_create_qp(endpoint->adapter->pd, &init));
	times[CREATE][index] = measure_interval_us();
	modify_qp_state(endpoint, IBV_QPS_RTS);
	times[MODIFY][index] = measure_interval_us();
	CHECK_ZERO(ibv_destroy_qp(endpoint->qp));
	times[DESTROY][index] = measure_interval_us();
}

static void write_control_file(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);

	CHECK_TRUE(fd >= 0 && write(fd, value, strlen(value)) > 0);
	close(fd);
}

static double compute_median(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_doubles);
	return times[count / 2];
}

int main(int argc, char **argv)
{
	size_t qp_count = argc == 2 || argc > 3 ? strtoul(argv[1], nullptr, 0) : 0;
	size_t value_count = argc > 3 ? argc - 3 : 1;
	double *times[STEP_COUNT];
	struct endpoint *endpoint;

	if (!qp_count || qp_count % BATCH_SIZE)
		errx(2,
		     "usage: time_control_path COUNT [CONTROL_FILE VALUE...]\n"
		     "COUNT must be a multiple of %zu.",
		     BATCH_SIZE);
	endpoint = endpoint_create(adapter_open(nullptr), nullptr);
	set_remote_address(endpoint, &endpoint->local);
	for (int step = 0; step < STEP_COUNT; step++)
		times[step] = CHECK_TRUE(calloc(value_count * qp_count, sizeof(double)));
	for (size_t batch = 0; batch < value_count * qp_count / BATCH_SIZE; batch++) {
		size_t value = batch % value_count,
		       first = value * qp_count + batch / value_count * BATCH_SIZE;

		if (argc > 3)
			write_control_file(argv[2], argv[3 + value]);
		for (size_t index = first; index < first + BATCH_SIZE; index++)
			time_qp_lifetime(endpoint, times, index);
	}
	for (int step = 0; step < STEP_COUNT; step++) {
		printf("%s", step_names[step]);
		for (size_t value = 0; value < value_count; value++)
			printf(" %.1f", compute_median(times[step] + value * qp_count, qp_count));
		printf("\n");
		free(times[step]);
	}
	return 0;
}
