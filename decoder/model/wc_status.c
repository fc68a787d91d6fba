// SPDX-License-Identifier: GPL-2.0
#include "wc_status.h"

#include "shared/format/names.h"

static const struct qd_wc_status_info statuses[] = {
	[QD_WC_SUCCESS] = { .kernel_message = "success" },
	[QD_WC_LOC_LEN_ERR] = {
		"local length error",
		"a message was longer than the receive buffer, or than the QP can send",
		"compare the sender's length with the receiver's buffer, and with the MTU",
	},
	[QD_WC_LOC_QP_OP_ERR] = {
		"local QP operation error",
		"the request is malformed, or this QP cannot execute it",
		"check its opcode and its number of SGEs against the QP's type and limits",
	},
	[QD_WC_LOC_EEC_OP_ERR] = { .kernel_message = "local EE context operation error" },
	[QD_WC_LOC_PROT_ERR] = {
		"local protection error",
		"a local buffer is not covered by a valid MR with the access that it needs",
		"check the lkey, address and length, and that the MR outlives the request",
	},
	[QD_WC_WR_FLUSH_ERR] = {
		"WR flushed",
		"the QP was already in error, so this request was dropped",
		"look for the QP's first error, or for a disconnect",
	},
	[QD_WC_MW_BIND_ERR] = {
		"memory bind operation error",
		"registering, binding or invalidating a memory key failed",
		"check that the key is free, not yet destroyed, and large enough for its pages",
	},
	[QD_WC_BAD_RESP_ERR] = {
		"bad response error",
		"the peer's response does not match the request",
		"check that no other QP is connected to this one",
	},
	[QD_WC_LOC_ACCESS_ERR] = {
		"local access error",
		"the peer wrote with immediate data to memory that its key does not allow",
		"check the rkey, address and length that the peer was given",
	},
	[QD_WC_REM_INV_REQ_ERR] = {
		"remote invalid request error",
		"the peer refused the request: too long for its receive, or not allowed on its QP",
		"check the peer's buffers, its QP's access flags and its max_dest_rd_atomic",
	},
	[QD_WC_REM_ACCESS_ERR] = {
		"remote access error",
		"the peer has no MR that allows this access with this rkey, address and length",
		"check that the peer's MR still exists, covers the range and allows remote access",
	},
	[QD_WC_REM_OP_ERR] = {
		"remote operation error",
		"the peer could not complete the request, as when its receive has a bad lkey",
		"the cause is in the peer's log or completions",
	},
	[QD_WC_RETRY_EXC_ERR] = {
		"transport retry counter exceeded",
		"the peer never answered",
		"check that its QP exists and is in RTR or RTS, and the address, MTU and path to it",
	},
	[QD_WC_RNR_RETRY_EXC_ERR] = {
		"RNR retry counter exceeded",
		"the peer had no receive posted, on every retry",
		"have the peer post receives sooner, or raise rnr_retry",
	},
	[QD_WC_LOC_RDD_VIOL_ERR] = { .kernel_message = "local RDD violation error" },
	[QD_WC_REM_INV_RD_REQ_ERR] = { .kernel_message = "remote invalid RD request" },
	[QD_WC_REM_ABORT_ERR] = {
		"operation aborted",
		"the operation was aborted before it completed",
		"look for an error at the peer at the same time",
	},
	[QD_WC_INV_EECN_ERR] = { .kernel_message = "invalid EE context number" },
	[QD_WC_INV_EEC_STATE_ERR] = { .kernel_message = "invalid EE context state" },
	[QD_WC_FATAL_ERR] = { .kernel_message = "fatal error" },
	[QD_WC_RESP_TIMEOUT_ERR] = { .kernel_message = "response timeout error" },
	[QD_WC_GENERAL_ERR] = {
		"general error",
		"the driver has no name for this syndrome",
		"give the syndromes to the adapter's vendor",
	},
};

const struct qd_wc_status_info *qd_get_wc_status_info(u32 status)
{
	return status < ARRAY_SIZE(statuses) ? &statuses[status] : nullptr;
}
