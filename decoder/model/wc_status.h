/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptions of the verbs work completion statuses. */
#ifndef QD_MODEL_WC_STATUS_H
#define QD_MODEL_WC_STATUS_H

#include "shared/base.h"

struct qd_wc_status_info {
	const char *kernel_message; /* as ib_wc_status_msg() returns it */
	const char *meaning; /* may be nullptr */
	const char *advice; /* may be nullptr */
};

/* Returns nullptr if @status is above the last QD_WC_* value. */
const struct qd_wc_status_info *qd_get_wc_status_info(u32 status);

#endif
