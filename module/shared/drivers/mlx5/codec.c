// SPDX-License-Identifier: GPL-2.0
#include "codec.h"
#include "shared/drivers/codecs.h"

const struct qd_codec_table qd_mlx5_codecs = {
	.by_id = {
		[QD_CODEC_MLX5_SEND] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_DATAGRAM] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_XRC] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_ETHERNET] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_IPOIB] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_DC] = &qd_mlx5_send_codec,
		[QD_CODEC_MLX5_RECV] = &qd_mlx5_recv_codec,
		[QD_CODEC_MLX5_CQE] = &qd_mlx5_cqe_codec,
	},
};
