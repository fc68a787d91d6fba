/* SPDX-License-Identifier: GPL-2.0 */
/* mlx5's codecs and their ids. A send queue's id depends on its transport. */
#ifndef QD_SHARED_DRIVERS_MLX5_CODEC_H
#define QD_SHARED_DRIVERS_MLX5_CODEC_H

#include "shared/format/codec.h"

/* Part of the dump format. */
enum {
	QD_CODEC_MLX5_SEND = 8,
	QD_CODEC_MLX5_DATAGRAM = 9,
	QD_CODEC_MLX5_XRC = 10,
	QD_CODEC_MLX5_ETHERNET = 11,
	QD_CODEC_MLX5_IPOIB = 12,
	QD_CODEC_MLX5_DC = 13,
	QD_CODEC_MLX5_RECV = 14,
	QD_CODEC_MLX5_CQE = 15,
};

extern const struct qd_codec qd_mlx5_send_codec;
extern const struct qd_codec qd_mlx5_recv_codec;
extern const struct qd_codec qd_mlx5_cqe_codec;

#endif
