// SPDX-License-Identifier: GPL-2.0
/* The name tables are separate from the product's, so that an error in those is detected. */
#include "expected.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NAME(prefix, name) [prefix##name] = #name

static const char *const wr_opcodes[] = {
	NAME(IBV_WR_, RDMA_WRITE),
	NAME(IBV_WR_, RDMA_WRITE_WITH_IMM),
	NAME(IBV_WR_, SEND),
	NAME(IBV_WR_, SEND_WITH_IMM),
	NAME(IBV_WR_, RDMA_READ),
	NAME(IBV_WR_, ATOMIC_CMP_AND_SWP),
	NAME(IBV_WR_, ATOMIC_FETCH_AND_ADD),
	NAME(IBV_WR_, LOCAL_INV),
	NAME(IBV_WR_, SEND_WITH_INV),
};

static const char *const wc_opcodes[] = {
	NAME(IBV_WC_, SEND),
	NAME(IBV_WC_, RDMA_WRITE),
	NAME(IBV_WC_, RDMA_READ),
	NAME(IBV_WC_, COMP_SWAP),
	NAME(IBV_WC_, FETCH_ADD),
	NAME(IBV_WC_, RECV),
	NAME(IBV_WC_, RECV_RDMA_WITH_IMM),
};

static const char *const statuses[] = {
	NAME(IBV_WC_, SUCCESS),		  NAME(IBV_WC_, WR_FLUSH_ERR),
	NAME(IBV_WC_, REM_ACCESS_ERR),	  NAME(IBV_WC_, RETRY_EXC_ERR),
	NAME(IBV_WC_, RNR_RETRY_EXC_ERR),
};

static const char *const qp_types[] = { NAME(IBV_QPT_, RC), NAME(IBV_QPT_, UC),
					NAME(IBV_QPT_, UD) };

/* Indexed by bit number. */
static const char *const send_flags[] = { "FENCE", "SIGNALED", "SOLICITED", "INLINE" };
static const char *const wc_flags[] = { "GRH",
					"WITH_IMM",
					"WITH_INV",
					"IP_CSUM_OK",
					"WITH_SMAC",
					"WITH_VLAN",
					"WITH_NETWORK_HDR_TYPE" };
static const char *const access_flags[] = { "LOCAL_WRITE", "REMOTE_WRITE", "REMOTE_READ",
					    "REMOTE_ATOMIC", "MW_BIND" };

json_t *add_fields(json_t *object, const char *format, ...)
{
	char *text, *rest;
	va_list arguments;

	va_start(arguments, format);
	CHECK_TRUE(vasprintf(&text, format, arguments) >= 0);
	va_end(arguments);
	for (char *field = strtok_r(text, "\n ", &rest); field;
	     field = strtok_r(nullptr, "\n ", &rest)) {
		const char *key = strsep(&field, "=");

		if (!field)
			errx(1, "'%s' is not of the form key=value", key);
		json_object_set_new(object, key, json_string(field));
	}
	free(text);
	return object;
}

static void add_flags(json_t *object, const char *key, const char *const *names, unsigned int flags)
{
	char text[128] = "", *end = text;

	for (; flags; flags &= flags - 1)
		end += sprintf(end, "|%s", names[__builtin_ctz(flags)]);
	add_fields(object, "%s=%s", key, *text ? text + 1 : "none");
}

static void add_sges(json_t *wqe, const struct ibv_sge *sge, int count, bool is_inline)
{
	json_t *sges = json_array();
	uint32_t length = 0;

	for (; count--; sge++) {
		length += sge->length;
		if (!is_inline)
			json_array_append_new(sges,
					      format_fields("addr=0x%lx length=%u lkey=0x%x",
							    sge->addr, sge->length, sge->lkey));
	}
	add_fields(wqe, "length=%u", length);
	if (!is_inline)
		add_fields(wqe, "num_sge=%zu", json_array_size(sges));
	json_object_set_new(wqe, "sges", sges);
}

static void add_remote_fields(json_t *wqe, const struct ibv_send_wr *wr)
{
	switch (wr->opcode) {
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		add_fields(wqe, "remote_addr=0x%lx rkey=0x%x", wr->wr.atomic.remote_addr,
			   wr->wr.atomic.rkey);
		break;
	case IBV_WR_SEND:
	case IBV_WR_SEND_WITH_IMM:
		add_fields(wqe, "remote_addr= rkey=");
		break;
	case IBV_WR_SEND_WITH_INV:
		add_fields(wqe, "remote_addr= rkey=0x%x", wr->invalidate_rkey);
		break;
	default:
		add_fields(wqe, "remote_addr=0x%lx rkey=0x%x", wr->wr.rdma.remote_addr,
			   wr->wr.rdma.rkey);
	}
}

json_t *describe_send_wr(const struct endpoint *endpoint, const struct ibv_send_wr *wr)
{
	json_t *wqe = format_fields("wr_id=0x%lx opcode=%s", wr->wr_id, wr_opcodes[wr->opcode]);

	add_flags(wqe, "flags", send_flags, wr->send_flags);
	add_sges(wqe, wr->sg_list, wr->num_sge, wr->send_flags & IBV_SEND_INLINE);
	add_remote_fields(wqe, wr);
	if (endpoint->ah)
		add_fields(wqe, "rqpn=%u qkey=0x%x", wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
	return wqe;
}

json_t *describe_recv_wr(const struct ibv_recv_wr *wr)
{
	json_t *wqe = format_fields("wr_id=0x%lx opcode=RECV", wr->wr_id);

	add_sges(wqe, wr->sg_list, wr->num_sge, false);
	return wqe;
}

json_t *describe_completion(const struct ibv_wc *completion)
{
	json_t *cqe = format_fields("wr_id=0x%lx lqpn=%u status=%s", completion->wr_id,
				    completion->qp_num, statuses[completion->status]);

	if (completion->status != IBV_WC_SUCCESS)
		return add_fields(cqe, "opcode= length=");
	add_fields(cqe, "opcode=%s length=%u queue=%s", wc_opcodes[completion->opcode],
		   completion->byte_len, completion->opcode & IBV_WC_RECV ? "rq" : "sq");
	add_flags(cqe, "flags", wc_flags, completion->wc_flags);
	if (completion->src_qp)
		add_fields(cqe, "src_qp=%u", completion->src_qp);
	return cqe;
}

json_t *describe_mr(const struct ibv_mr *mr, unsigned int access)
{
	uintptr_t start = (uintptr_t)mr->addr, page_size = getpagesize();
	uintptr_t page_count = (start + mr->length - 1) / page_size - start / page_size + 1;
	json_t *object = format_fields(
		"type=USER state=VALID pid=%d lkey=0x%x iova=0x%lx mrlen=%zu pinned_bytes=%lu",
		getpid(), mr->lkey, start, mr->length, page_count * page_size);

	if (access & ~IBV_ACCESS_LOCAL_WRITE)
		add_fields(object, "rkey=0x%x", mr->rkey);
	add_flags(object, "access", access_flags, access);
	return object;
}

static void add_path_fields(json_t *qp, const struct endpoint *endpoint)
{
	const struct ibv_qp_attr *attr = &endpoint->attr;
	const struct ibv_global_route *route = &attr->ah_attr.grh;
	char sgid[INET6_ADDRSTRLEN], dgid[INET6_ADDRSTRLEN];

	inet_ntop(AF_INET6, &endpoint->local.gid, sgid, sizeof(sgid));
	inet_ntop(AF_INET6, &route->dgid, dgid, sizeof(dgid));
	add_fields(qp, "rqpn=%u path_mtu=%u sgid=%s dgid=%s", attr->dest_qp_num,
		   128 << attr->path_mtu, sgid, dgid);
	add_fields(qp, "sgid_index=%u hop_limit=%u traffic_class=%u flow_label=%u",
		   route->sgid_index, route->hop_limit, route->traffic_class, route->flow_label);
	add_fields(qp, "initial_rq_psn=%u", attr->rq_psn);
	add_flags(qp, "access", access_flags, attr->qp_access_flags);
}

json_t *describe_qp(const struct endpoint *endpoint)
{
	const struct ibv_qp_attr *attr = &endpoint->attr;
	json_t *qp =
		format_fields("type=%s state=RTS pid=%d port=%u pkey_index=%u initial_sq_psn=%u",
			      qp_types[endpoint->qp->qp_type], getpid(), attr->port_num,
			      attr->pkey_index, attr->sq_psn);

	add_fields(qp, "max_send_sge=%u max_inline_data=%u", endpoint->cap.max_send_sge,
		   endpoint->cap.max_inline_data);
	if (!endpoint->qp->srq)
		add_fields(qp, "max_recv_sge=%u srqn=", endpoint->cap.max_recv_sge);
	if (endpoint->qp->qp_type == IBV_QPT_UD)
		return add_fields(qp, "qkey=0x%x rqpn=", attr->qkey);
	add_path_fields(qp, endpoint);
	if (endpoint->qp->qp_type == IBV_QPT_UC)
		return qp;
	add_fields(qp, "max_rd_atomic=%u max_dest_rd_atomic=%u", attr->max_rd_atomic,
		   attr->max_dest_rd_atomic);
	return add_fields(qp, "min_rnr_timer=%u timeout=%u retry_cnt=%u rnr_retry=%u",
			  attr->min_rnr_timer, attr->timeout, attr->retry_cnt, attr->rnr_retry);
}

json_t *slice_array(json_t *array, size_t start, size_t count)
{
	json_t *slice = json_array();

	while (count--)
		json_array_append(slice, CHECK_TRUE(json_array_get(array, start++)));
	return slice;
}

json_t *poll_completions(struct ibv_cq *cq, int count)
{
	json_t *completions = json_array();

	while (count--) {
		struct ibv_wc completion = wait_for_cqe(cq);

		json_array_append_new(completions, describe_completion(&completion));
	}
	return completions;
}
