// SPDX-License-Identifier: GPL-2.0
/* The QP state that mlx5 exposes. */
#include "drivers/capabilities.h"

/* The adapter hides RNR retries. PSNs come from the raw QP context, whose query can fail. */
const struct qd_capabilities qd_mlx5_capabilities = {
	.rnr_wait = QD_SUPPORT_NONE,
	.current_rq_psn = QD_SUPPORT_PER_QP,
};
