/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a model of mlx5 hosts from a timeline. Each host is captured at its own time, with two
 * samples a second apart, and its adapters answer some time after each sample.
 */
#ifndef QD_LIB_FABRIC_BUILDER_H
#define QD_LIB_FABRIC_BUILDER_H

#include "model/model.h"

constexpr u32 TEST_MAX_HOSTS = 8;
constexpr u32 TEST_MAX_PORTS = 32;
constexpr u32 TEST_MAX_QPS = 128;

struct test_host {
	s32 capture_ms; /* of the first sample */
	s32 clock_error_ms;
	u32 query_delay_ms;
	bool uncaptured;
};

enum test_link {
	TEST_LINK_UP,
	TEST_LINK_DOWN,
	TEST_LINK_MEMBER_DOWN, /* the netdev has no carrier, but its bond has */
	TEST_LINK_BOND_DOWN, /* the reverse */
};

/* The only port of the device mlx5_@rail. Its GID is made from @prefix, @host and @rail. */
struct test_port {
	char host; /* from 'a' */
	u8 rail;
	u16 lid; /* 0 selects RoCE */
	u16 sm_lid; /* 0 selects 1 */
	u8 prefix; /* 0 selects the default subnet prefix */
	u8 link; /* enum test_link */
	u8 query; /* enum qd_query_status; unless it is 0, no QP has an answer */
	bool roce_v1;
	bool ipoib_pd, ipoib_qp;
};

/* Consecutive messages in one direction, at one packet of 4,096 bytes per millisecond. */
struct test_flow {
	s32 start_ms;
	u32 message_count;
	u32 packets_per_message;
};

enum test_qp_outcome {
	TEST_QP_HEALTHY,
	TEST_QP_STALLED, /* after its flow, one more send stays outstanding */
	TEST_QP_FAILED, /* that send has exceeded its retries */
	TEST_QP_IN_INIT,
};

struct test_qp {
	u8 port, remote_port; /* indexes */
	u32 lqpn, rqpn;
	u16 dlid; /* 0 selects the LID of @remote_port */
	bool global; /* has a dgid on InfiniBand too */
	s32 created_ms, destroyed_ms; /* both 0 if it always exists */
	struct test_flow sent, received;
	s32 rq_psn_error;
	u8 outcome; /* enum test_qp_outcome */
	u8 receive_count;
	bool rq_unreadable;
	bool was_reset; /* the history has a move from RTS to RESET */
};

struct test_fabric {
	/* Omits subnets, bonds, GID types, and the adapters' answers in the first sample. */
	bool legacy;
	struct test_host hosts[TEST_MAX_HOSTS];
	struct test_port ports[TEST_MAX_PORTS]; /* up to the first with a @host of 0 */
	struct test_qp qps[TEST_MAX_QPS]; /* up to the first with an @lqpn of 0 */
};

/* Fills and finishes @model. */
void test_build_fabric(struct qd_model *model, const struct test_fabric *fabric);

#endif
