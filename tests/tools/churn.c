// SPDX-License-Identifier: GPL-2.0
/* Creates, modifies and destroys objects in a tight loop, to race with race_reader. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/churn.h"
#include "lib/verbs.h"

constexpr unsigned int OBJECTS_PER_ENDPOINT = 3; /* QP, CQ and MR */
constexpr unsigned int MIN_DEPTH = 7;

static const char usage[] = "usage: churn LIFETIMES ACTION...\n"
			    "Cycles through the ACTIONs until LIFETIMES objects are destroyed.";

static struct adapter *adapter;

static uint64_t get_wr_id(const struct endpoint *endpoint)
{
	return make_churn_wr_id(getpid(), endpoint->qp->srq ? 0 : endpoint->qp->qp_num);
}

/* Creates an endpoint with three receives posted. On iWARP, that needs no transition to INIT. */
static struct endpoint *create_with_receives(const struct endpoint_options *options)
{
	struct endpoint *endpoint = endpoint_create(adapter, options);

	if (!is_iwarp(adapter))
		modify_qp_state(endpoint, IBV_QPS_INIT);
	for (int i = 0; i < 3; i++)
		post_recv(endpoint, get_wr_id(endpoint), CHURN_BYTES);
	return endpoint;
}

/* Varies the ring size, so that freed memory is reused for a different ring. */
static unsigned int create_endpoints(void)
{
	struct endpoint *endpoints[4];

	for (int i = 0; i < 4; i++)
		endpoints[i] = create_with_receives(&(struct endpoint_options){
			.rq_depth = MIN_DEPTH << (random() % 6), .with_channel = i % 2 });
	for (int i = 0; i < 4; i++)
		endpoint_destroy(endpoints[i]);
	return 4 * OBJECTS_PER_ENDPOINT;
}

/* Inline and non-inline sends alternate in the same slots. */
static void send_messages(struct endpoint *a, struct endpoint *b, int count)
{
	while (count--) {
		struct request request = init_request(a, IBV_WR_SEND, get_wr_id(a), CHURN_BYTES);

		request.wr.send_flags |= count % 3 ? IBV_SEND_INLINE : 0;
		post_recv(b, get_wr_id(b), CHURN_BYTES);
		post_request(a, &request);
		wait_for_successes(a->cq, 1);
		wait_for_successes(b->cq, 1);
	}
}

static unsigned int run_traffic(void)
{
	struct endpoint_options options = { .sq_depth = 3, .inline_bytes = CHURN_BYTES };
	struct endpoint *a = endpoint_create(adapter, &options),
			*b = endpoint_create(adapter, &options);

	connect_endpoints(a, b);
	send_messages(a, b, 16);
	endpoint_destroy(a);
	endpoint_destroy(b);
	return 2 * OBJECTS_PER_ENDPOINT;
}

static unsigned int reset_qp(void)
{
	struct endpoint *endpoint = create_with_receives(nullptr);

	for (int i = 0; i < 4; i++) {
		modify_qp_state(endpoint, IBV_QPS_RESET);
		modify_qp_state(endpoint, IBV_QPS_INIT);
		post_recv(endpoint, get_wr_id(endpoint), CHURN_BYTES);
	}
	endpoint_destroy(endpoint);
	return OBJECTS_PER_ENDPOINT;
}

/* The flushed receives stay unpolled, so each resize copies them. */
static unsigned int resize_cq(void)
{
	struct endpoint *endpoint = create_with_receives(nullptr);

	modify_qp_state(endpoint, IBV_QPS_ERR);
	for (int i = 0; i < 12; i++)
		CHECK_ZERO(ibv_resize_cq(endpoint->cq, MIN_DEPTH << (random() % 8)));
	endpoint_destroy(endpoint);
	return OBJECTS_PER_ENDPOINT;
}

static unsigned int create_and_resize_srq(int resize_count)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = MIN_DEPTH, .max_sge = 1 } };
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &init));
	struct endpoint *endpoint = create_with_receives(&(struct endpoint_options){ .srq = srq });

	while (resize_count--) {
		init.attr.max_wr = MIN_DEPTH << (random() % 8);
		CHECK_ZERO(ibv_modify_srq(srq, &init.attr, IBV_SRQ_MAX_WR));
	}
	endpoint_destroy(endpoint);
	CHECK_ZERO(ibv_destroy_srq(srq));
	return OBJECTS_PER_ENDPOINT + 1;
}

static unsigned int create_srq(void)
{
	return create_and_resize_srq(0);
}

static unsigned int resize_srq(void)
{
	return create_and_resize_srq(12);
}

/* Some drivers reject some of @flags. The MR must remain valid after a failure. */
static unsigned int reregister_mr(void)
{
	static const int flags[] = { IBV_REREG_MR_CHANGE_PD, IBV_REREG_MR_CHANGE_ACCESS,
				     IBV_REREG_MR_CHANGE_TRANSLATION };
	static char buffer[1 << 16];
	struct ibv_pd *pd = CHECK_TRUE(ibv_alloc_pd(adapter->context));
	struct ibv_mr *mr = CHECK_TRUE(ibv_reg_mr(pd, buffer, 4096, IBV_ACCESS_LOCAL_WRITE));

	for (int i = 0; i < 9; i++)
		ibv_rereg_mr(mr, flags[i % 3], i % 2 ? pd : adapter->pd, buffer, 4096 << i % 4,
			     flags[i % 3] == IBV_REREG_MR_CHANGE_ACCESS ? ACCESS_ALL : 0);
	CHECK_ZERO(ibv_dereg_mr(mr));
	CHECK_ZERO(ibv_dealloc_pd(pd));
	return 2;
}

/* A child exits or is killed without destroying its objects, so the kernel destroys them. */
static unsigned int exit_without_cleanup(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		adapter = adapter_open(nullptr);
		for (int i = 0; i < 8; i++)
			create_with_receives(&(struct endpoint_options){ .with_channel = true });
		if (getpid() % 2)
			raise(SIGKILL);
		_exit(0);
	}
	CHECK_TRUE(waitpid(child, &status, 0) == child && (WIFSIGNALED(status) || !status));
	return 8 * OBJECTS_PER_ENDPOINT + 2;
}

/* clang-format off */
static const struct action {
	const char *name;
	unsigned int (*run)(void); /* returns the number of objects created */
} actions[] = {
	{ "create", create_endpoints },
	{ "traffic", run_traffic },
	{ "reset", reset_qp },
	{ "resize-cq", resize_cq },
	{ "srq", create_srq },
	{ "resize-srq", resize_srq },
	{ "rereg", reregister_mr },
	{ "die", exit_without_cleanup },
	{ nullptr },
};
/* clang-format on */

static const struct action *find_action(const char *name)
{
	for (const struct action *action = actions; action->name; action++)
		if (!strcmp(action->name, name))
			return action;
	errx(2, "%s", usage);
}

int main(int argc, char **argv)
{
	unsigned long lifetimes = 0;

	if (argc < 3)
		errx(2, "%s", usage);
	srandom(getpid());
	adapter = adapter_open(nullptr);
	for (int i = 0; lifetimes < strtoul(argv[1], nullptr, 0); i++)
		lifetimes += find_action(argv[2 + i % (argc - 2)])->run();
	printf("# lifetimes=%lu\n", lifetimes);
	return 0;
}
