/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A scenario is one function that a sender process and a receiver process both run, on one host or
 * on two. This file synchronizes the two, and reports their state to tests/tools/stage.c.
 */
#ifndef TESTS_LIB_SCENARIO_H
#define TESTS_LIB_SCENARIO_H

#include <limits.h>

#include "verbs.h"

constexpr unsigned int MESSAGE_BYTES = 64;

enum role : unsigned int {
	SENDER = 1,
	RECEIVER = 2,
	ANY_ROLE = SENDER | RECEIVER
};

struct endpoint_id {
	char hostname[HOST_NAME_MAX + 1];
	int pid;
	uint32_t lqpn; /* 0 if the process has no QP */
	bool is_destroyed; /* the QP lqpn no longer exists */
};

struct test_process {
	const struct scenario *scenario;
	bool is_sender;
	struct adapter *adapter;
	struct endpoint *endpoint;
	struct endpoint_id id;
	int peer_fd; /* socket to the scenario's other process */
	int report_fd; /* pipe to the leader process; -1 after report_ready() */
};

/* A table of scenarios ends with an empty entry. */
struct scenario {
	const char *name;
	void (*run)(struct test_process *self);
	const char *cause; /* the expected cause; nullptr for a healthy control */
	enum role waiting, at_fault; /* a finding may name any role of each mask */
	const char *blocked_in; /* the library call in which the waiting process sleeps */
	bool handles_sigterm; /* the leader sends SIGTERM and waits, instead of killing it */
};

/* Sent to the leader process when the scenario has reached its state. */
struct ready_report {
	const struct scenario *scenario;
	bool is_sender;
	struct endpoint_id sender, receiver;
};

extern const struct scenario peer_scenarios[], work_scenarios[], owner_scenarios[],
	healthy_scenarios[], stack_scenarios[], link_scenarios[], iwarp_scenarios[],
	iwarp_traffic_scenarios[], pause_scenarios[];

/* Both processes must call each of these six at the same point. */
void exchange_data(struct test_process *self, const void *local, void *remote, size_t size);
void wait_at_barrier(struct test_process *self);
/* Creates self->endpoint and sets its remote address. The QP stays in RESET. */
void exchange_addresses(struct test_process *self, const struct endpoint_options *options);
void transition_qp(struct test_process *self, enum ibv_qp_state state);
/* exchange_addresses(), then RTS. */
void connect_qp(struct test_process *self, const struct endpoint_options *options);
/* Both processes poll the completions. */
void transfer_messages(struct test_process *self, unsigned int message_count);

/* Waits for the peer, then reports. Called for any scenario that returns without reporting. */
void report_ready(struct test_process *self);

/* For a process that is about to block: a child reports for it once @is_ready returns true. */
void report_ready_when(struct test_process *self, bool (*is_ready)(int pid));

/* Reports, then waits for SIGUSR1, which a suite sends after it has taken the link down. */
void wait_for_trigger(struct test_process *self);

/*
 * Counts one step of work, and writes "STEP_COUNT STALL_COUNT" to /run/stage/SCENARIO.PID.
 * A stall is a step so slow that both samples of "why" can have fallen within it.
 */
void record_progress(const struct test_process *self);

#endif
