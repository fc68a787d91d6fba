// SPDX-License-Identifier: GPL-2.0
#include "syndrome.h"

#include "model/wc_status.h"
#include "shared/drivers/mlx5/abi.h"

/* From the kernel's mlx5_ifc.h; rdma-core's headers lack them. */
static constexpr u32 MLX5_CQ_OVERRUN = 1;
static constexpr u32 MLX5_CQ_ACCESS_VIOLATION = 2;

void qd_mlx5_decode_qp_syndrome(struct qd_log_record *record)
{
	u32 syndrome = record->fields[QD_LOG_SYNDROME];
	enum qd_wc_status status = syndrome > 0xff ? QD_WC_GENERAL_ERR :
						     qd_mlx5_to_wc_status(syndrome);

	if (!syndrome) {
		record->meaning = "the QP went into error, and the line gives no syndrome";
		return;
	}
	record->status = qd_get_value_name(&qd_value_type_wc_status, status);
	record->meaning = qd_get_wc_status_info(status)->meaning;
	record->advice = qd_get_wc_status_info(status)->advice;
	if (status == QD_WC_REM_ABORT_ERR &&
	    qd_log_field_equals(record, QD_LOG_VENDOR_SYNDROME,
				MLX5_CQE_VENDOR_SYNDROME_ODP_PFAULT)) {
		record->vendor_meaning = "a page of an on-demand paging MR was not present";
		record->advice = "on an SRQ, libmlx5 reposts the receive automatically";
	}
}

void qd_mlx5_decode_cq_syndrome(struct qd_log_record *record)
{
	record->meaning = "the CQ failed, with a syndrome that the driver has no name for";
	if (qd_log_field_equals(record, QD_LOG_SYNDROME, MLX5_CQ_OVERRUN)) {
		record->error = "CQ_OVERRUN";
		record->meaning = "the CQ overran: it was full, and completions were lost";
		record->advice = "poll it sooner, or size it for all the queues that use it";
	} else if (qd_log_field_equals(record, QD_LOG_SYNDROME, MLX5_CQ_ACCESS_VIOLATION)) {
		record->error = "CQ_ACCESS_VIOLATION";
		record->meaning = "the adapter could not write to the CQ's memory";
		record->advice = "look for IOMMU faults and PCIe errors at the same time";
	}
}
