/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds expected output from what the application posted, polled or configured. The results are
 * JSON objects of strings, with the keys and notation of the debugfs files. An empty string means
 * that the value must be unknown.
 */
#ifndef TESTS_LIB_EXPECTED_H
#define TESTS_LIB_EXPECTED_H

#include <jansson.h>

#include "verbs.h"

/* @format expands to "key=value key=value ...". add_fields() returns @object. */
[[gnu::format(printf, 2, 3)]] json_t *add_fields(json_t *object, const char *format, ...);
#define format_fields(...) add_fields(json_object(), __VA_ARGS__)

json_t *describe_send_wr(const struct endpoint *endpoint, const struct ibv_send_wr *wr);
json_t *describe_recv_wr(const struct ibv_recv_wr *wr);
json_t *describe_completion(const struct ibv_wc *completion);
json_t *describe_mr(const struct ibv_mr *mr, unsigned int access);

/* modify_qp_state() must have moved the QP to RTS. */
json_t *describe_qp(const struct endpoint *endpoint);

/* Returns a new array of the @count items of @array that begin at index @start. */
json_t *slice_array(json_t *array, size_t start, size_t count);

/* Polls @count completions, and returns an array of their describe_completion() results. */
json_t *poll_completions(struct ibv_cq *cq, int count);

#endif
