/* SPDX-License-Identifier: GPL-2.0 */
/* The one list of drivers, for the module and the decoder. */
#ifndef QD_SHARED_DRIVERS_DRIVERS_H
#define QD_SHARED_DRIVERS_DRIVERS_H

/* clang-format off */
#define QD_DRIVERS(D) \
	D(rxe, RXE) \
	D(siw, SIW) \
	D(mlx5, MLX5) \
	D(cxgb4, CXGB4)
/* clang-format on */

#endif
