/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the output of rdma-qdump and of the debugfs files for one device. */
#ifndef TESTS_LIB_DEVICE_OUTPUT_H
#define TESTS_LIB_DEVICE_OUTPUT_H

#include "expected.h"

/* Include <kselftest_harness.h> first. Its 30 s timeout is too short under KASAN. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

/* A device, or a part of one, in both output forms. */
struct device_output {
	json_t *json; /* from "rdma-qdump show --json" */
	json_t *text; /* parsed from the debugfs files; all values are strings */
};

/* Exits if a read fails, or if count_leaks() finds a leak in either form or in the dump. */
[[nodiscard]] struct device_output read_device_output(const struct adapter *adapter);

/*
 * These read the count for @endpoint's send queue and send CQ from the "state" files only, without
 * listing the entries. They return -1 if the count is unknown.
 */
int read_outstanding_count(const struct endpoint *endpoint);
int read_unpolled_count(const struct endpoint *endpoint);

/* Each returns one object of @device, or exits if it is missing. */
struct device_output find_qp(struct device_output device, const struct endpoint *endpoint);
struct device_output find_send_cq(struct device_output device, const struct endpoint *endpoint);
struct device_output find_srq(struct device_output device, const struct endpoint *endpoint);
struct device_output find_mr(struct device_output device, const struct ibv_mr *mr);

struct device_output get_member(struct device_output output, const char *key);
#define find_sq(device, endpoint) get_member(find_qp(device, endpoint), "sq")
#define find_rq(device, endpoint) get_member(find_qp(device, endpoint), "rq")

/*
 * Prints the differences. An object may have keys that @expected lacks; a list must have the
 * expected length.
 */
bool matches_expected(struct device_output output, json_t *expected);

#define EXPECT_FIELDS(output, ...) EXPECT_TRUE(matches_expected(output, format_fields(__VA_ARGS__)))
#define EXPECT_LIST(output, key, list) EXPECT_TRUE(matches_expected(get_member(output, key), list))

#endif
