/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for tests that run on tests/modules/mlx5_model. */
#ifndef TESTS_LIB_MLX5_MODEL_H
#define TESTS_LIB_MLX5_MODEL_H

#include "expected.h"

/* The format field of a CQE's op_own, with both of its bits set. */
constexpr uint8_t CQE_FORMAT_COMPRESSED = 3 << 2;

void set_model_parameter(const char *name, unsigned int value);

/* These post a request and return its expected fields. An mlx5 WQE has no wr_id. */
json_t *mlx5_post_request(struct endpoint *endpoint, struct request *request);
json_t *mlx5_post_recv(struct endpoint *endpoint, uint32_t length);

/* Sends @count messages, and polls the completions of each at both endpoints. */
void exchange_messages(struct endpoint *sender, struct endpoint *receiver, unsigned int count);

/* Like wait_for_unpolled(), for an mlx5 CQ. The program must link with -lmlx5. */
void mlx5_wait_for_unpolled(const struct endpoint *endpoint, unsigned int count);

#endif
