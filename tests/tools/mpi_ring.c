// SPDX-License-Identifier: GPL-2.0
// libs: -lmpi
/*
 * An MPI job for tests/lib/workload.sh. In each iteration, every rank sends messages to the next
 * one, and all join a reduction. A rank exits with 1 if it receives wrong data.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <openmpi/mpi.h>

#include "lib/rhythm.h"

constexpr int MESSAGE_COUNT = 3;
constexpr int MAX_MESSAGE_BYTES = 64 << 10;

/* UCX and libfabric send these inline, from a bounce buffer, and by rendezvous. */
static const int message_bytes[MESSAGE_COUNT] = { 8, 4 << 10, MAX_MESSAGE_BYTES };

static unsigned char send_buffer[MAX_MESSAGE_BYTES];
static unsigned char receive_buffers[MESSAGE_COUNT][MAX_MESSAGE_BYTES];
static int rank, rank_count;

static void exchange_messages(enum rhythm rhythm, unsigned long iteration)
{
	int next = (rank + 1) % rank_count, previous = (rank + rank_count - 1) % rank_count;
	unsigned char expected_byte = iteration + previous;
	MPI_Request requests[2 * MESSAGE_COUNT], *request = requests;

	memset(send_buffer, (unsigned char)(iteration + rank), sizeof(send_buffer));
	for (int tag = 0; tag < MESSAGE_COUNT; tag++) {
		MPI_Irecv(receive_buffers[tag], message_bytes[tag], MPI_BYTE, previous, tag,
			  MPI_COMM_WORLD, request++);
		MPI_Isend(send_buffer, message_bytes[tag], MPI_BYTE, next, tag, MPI_COMM_WORLD,
			  request++);
	}
	run_during_exchange(rhythm);
	MPI_Waitall(2 * MESSAGE_COUNT, requests, MPI_STATUSES_IGNORE);
	for (int tag = 0; tag < MESSAGE_COUNT; tag++)
		if (receive_buffers[tag][message_bytes[tag] - 1] != expected_byte)
			errx(1, "rank %d: wrong data with tag %d in iteration %lu", rank, tag,
			     iteration);
}

/* Only rank 0 reads the request, so that all ranks change their rhythm in the same iteration. */
static enum rhythm reduce_requested_rhythm(void)
{
	int rhythm = rank ? 0 : (int)read_requested_rhythm();

	MPI_Allreduce(MPI_IN_PLACE, &rhythm, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
	return rhythm;
}

int main(int argc, char **argv)
{
	enum rhythm rhythm;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
	printf("rank %d pid %d\n", rank, getpid());
	fflush(stdout);
	/* Connections are made on first use, which belongs to the start-up. */
	exchange_messages(RHYTHM_STREAMING, 0);
	for (unsigned long iteration = 1; (rhythm = reduce_requested_rhythm()) != RHYTHM_SHUTDOWN;
	     iteration++) {
		if (!rank)
			report_iteration(rhythm, iteration);
		run_before_exchange(rhythm, rank == rank_count - 1);
		exchange_messages(rhythm, iteration);
	}
	return MPI_Finalize();
}
