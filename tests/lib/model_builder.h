/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a model of a few QPs on a few hosts, in states that a guest cannot reproduce. Hosts are
 * named 'a', 'b' and so on. Each has the devices dev0 and dev1, with one address each.
 */
#ifndef QD_LIB_MODEL_BUILDER_H
#define QD_LIB_MODEL_BUILDER_H

#include "model/model.h"

struct test_qp_address {
	char host;
	u32 lqpn;
	u8 dev;
};

/* By default an idle RC QP in RTS, with a separate CQ. */
struct test_qp_spec {
	struct test_qp_address local, remote;
	u32 pid; /* 0 selects 100 */
	u8 sends; /* outstanding; the SQ holds 8 */
	u8 receives;
	u8 unpolled; /* unpolled receive completions */
	u8 error; /* status of the polled completion of its first send */
	bool rnr;
	bool moving; /* its indices advance between the samples */
	bool in_init;
	bool unsignaled;
	bool unreadable;
	bool omit_send_entries; /* the SQ has an outstanding count, but no entries */
	bool stopped; /* its owner is stopped */
	bool not_queried; /* no adapter query: the state is cached, and the peer is unknown */
};

struct test_model_spec {
	enum qd_protocol protocol; /* 0 selects RoCE */
	bool hardware; /* no wr_id, WQE state or PSN; counts are upper bounds */
	bool same_addresses; /* all devices have the same address */
	bool one_sample;
	const char *driver; /* nullptr selects one that fits @protocol and @hardware */
	char truncated_host; /* its dumps lack their last byte */
	char single_device_host; /* its dumps cover dev0 only */
	char late_host; /* its dumps are an hour later */
	struct test_qp_spec qps[8]; /* only hosts with a QP get dumps */
};

/* Fills and finishes @model. */
void test_build_model(struct qd_model *model, const struct test_model_spec *spec);

#endif
