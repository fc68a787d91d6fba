// SPDX-License-Identifier: GPL-2.0
// Fuzzes the decoder of the raw mlx5 QP context, which a failing adapter may return corrupted.
#include <stdlib.h>

#include "drivers/mlx5/raw_qp.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct qd_qp qp = { .type = QD_QPT_RC };
	int err = qd_decode_mlx5_qp((struct qd_blob){ data, size }, &qp);

	if (qd_has(&qp, state) != !err)
		abort();
	return 0;
}
