// SPDX-License-Identifier: GPL-2.0
#include "verbs.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cm.h"

constexpr uint8_t PORT = 1;
constexpr uint32_t DEFAULT_DEPTH = 15;
constexpr size_t DEFAULT_BUFFER_SIZE = 4096;

constexpr unsigned int SHORT_SLEEP_COUNT = 20;
constexpr unsigned int LONG_SLEEP_COUNT = 6000;

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **devices = CHECK_TRUE(ibv_get_device_list(nullptr));

	for (struct ibv_device **device = devices; *device; device++) {
		struct ibv_context *context;

		if (name && strcmp(name, ibv_get_device_name(*device)))
			continue;
		context = CHECK_TRUE(ibv_open_device(*device));
		ibv_free_device_list(devices);
		return context;
	}
	errx(1, "cannot find RDMA device %s", name ?: "(any)");
}

bool is_iwarp(const struct adapter *adapter)
{
	return adapter->context->device->transport_type == IBV_TRANSPORT_IWARP;
}

static bool is_roce(const struct adapter *adapter)
{
	return !is_iwarp(adapter) && adapter->port.link_layer == IBV_LINK_LAYER_ETHERNET;
}

static int find_ipv4_gid_index(const struct adapter *adapter)
{
	for (int i = 0; i < adapter->port.gid_tbl_len; i++) {
		struct ibv_gid_entry entry;
		struct in6_addr ip;

		if (ibv_query_gid_ex(adapter->context, PORT, i, &entry, 0))
			continue;
		memcpy(&ip, &entry.gid, sizeof(ip));
		if (entry.gid_type == IBV_GID_TYPE_ROCE_V2 && IN6_IS_ADDR_V4MAPPED(&ip))
			return i;
	}
	return 0;
}

struct adapter *adapter_open(const char *name)
{
	struct adapter *adapter = CHECK_TRUE(calloc(1, sizeof(*adapter)));

	adapter->context = open_device(name ?: getenv("QD_DEVICE"));
	adapter->name = ibv_get_device_name(adapter->context->device);
	adapter->pd = CHECK_TRUE(ibv_alloc_pd(adapter->context));
	CHECK_ZERO(ibv_query_port(adapter->context, PORT, &adapter->port));
	if (is_roce(adapter))
		adapter->gid_index = find_ipv4_gid_index(adapter);
	CHECK_ZERO(ibv_query_gid(adapter->context, PORT, adapter->gid_index, &adapter->gid));
	return adapter;
}

void *alloc_payload(size_t size)
{
	char *buffer = CHECK_TRUE(malloc(size));

	for (size_t i = 0; i < size; i++)
		buffer[i] = PAYLOAD[i % strlen(PAYLOAD)];
	return buffer;
}

static struct ibv_cq *create_cq(struct ibv_context *context, const struct endpoint_options *options)
{
	uint32_t depth =
		(options->sq_depth ?: DEFAULT_DEPTH) + (options->rq_depth ?: DEFAULT_DEPTH);
	struct ibv_comp_channel *channel = nullptr;

	if (options->with_channel)
		channel = CHECK_TRUE(ibv_create_comp_channel(context));
	return CHECK_TRUE(ibv_create_cq(context, options->cq_depth ?: depth, nullptr, channel, 0));
}

static void create_qp(struct endpoint *endpoint, const struct endpoint_options *options)
{
	struct ibv_qp_init_attr_ex init = {
		.qp_type = options->type ?: IBV_QPT_RC,
		.send_cq = endpoint->cq,
		.recv_cq = options->recv_cq ?: endpoint->cq,
		.srq = options->srq,
		.sq_sig_all = options->signal_all,
		.cap.max_send_wr = options->sq_depth ?: DEFAULT_DEPTH,
		.cap.max_recv_wr = options->rq_depth ?: DEFAULT_DEPTH,
		.cap.max_send_sge = options->max_sges ?: 1,
		.cap.max_recv_sge = options->max_sges ?: 1,
		.cap.max_inline_data = options->inline_bytes,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = endpoint->adapter->pd,
		.send_ops_flags = options->send_ops,
	};

	if (options->send_ops)
		init.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	endpoint->qp = CHECK_TRUE(ibv_create_qp_ex(endpoint->adapter->context, &init));
	endpoint->cap = init.cap;
}

/* The retry counts are typical of applications. An rnr_retry of 7 means no limit. */
static void set_defaults(struct endpoint *endpoint)
{
	endpoint->local = (struct address){
		.gid = endpoint->adapter->gid,
		.lid = endpoint->adapter->port.lid,
		.qpn = endpoint->qp->qp_num,
		.psn = endpoint->qp->qp_num * 1009 % (1 << 24),
		.buffer = (uintptr_t)endpoint->mr->addr,
		.rkey = endpoint->mr->rkey,
	};
	endpoint->attr = (struct ibv_qp_attr){
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = ACCESS_ALL,
		.path_mtu = IBV_MTU_1024,
		.sq_psn = endpoint->local.psn,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 26, /* 82 ms */
		.timeout = 17, /* 537 ms */
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
}

struct endpoint *endpoint_create(struct adapter *adapter, const struct endpoint_options *options)
{
	static const struct endpoint_options defaults;
	struct endpoint *endpoint = CHECK_TRUE(calloc(1, sizeof(*endpoint)));
	size_t size;

	options = options ?: &defaults;
	size = options->buffer_size ?: DEFAULT_BUFFER_SIZE;
	endpoint->adapter = adapter;
	endpoint->owns_cq = !options->cq;
	endpoint->owns_buffer = !options->buffer;
	endpoint->cq = options->cq ?: create_cq(adapter->context, options);
	endpoint->mr = CHECK_TRUE(
		ibv_reg_mr(adapter->pd, options->buffer ?: alloc_payload(size), size, ACCESS_ALL));
	create_qp(endpoint, options);
	set_defaults(endpoint);
	return endpoint;
}

static void destroy_cq(struct ibv_cq *cq)
{
	struct ibv_comp_channel *channel = cq->channel;

	CHECK_ZERO(ibv_destroy_cq(cq));
	if (channel)
		CHECK_ZERO(ibv_destroy_comp_channel(channel));
}

void endpoint_destroy(struct endpoint *endpoint)
{
	void *buffer = endpoint->mr->addr;

	CHECK_ZERO(ibv_destroy_qp(endpoint->qp));
	if (endpoint->id)
		cm_destroy_id(endpoint->id);
	if (endpoint->ah)
		CHECK_ZERO(ibv_destroy_ah(endpoint->ah));
	CHECK_ZERO(ibv_dereg_mr(endpoint->mr));
	if (endpoint->owns_cq)
		destroy_cq(endpoint->cq);
	if (endpoint->owns_buffer)
		free(buffer);
	free(endpoint);
}

void set_remote_address(struct endpoint *endpoint, const struct address *remote)
{
	struct ibv_ah_attr *path = &endpoint->attr.ah_attr;

	endpoint->remote = *remote;
	endpoint->attr.dest_qp_num = remote->qpn;
	endpoint->attr.rq_psn = remote->psn;
	*path = (struct ibv_ah_attr){ .port_num = PORT, .dlid = remote->lid };
	if (is_roce(endpoint->adapter)) {
		path->is_global = 1;
		path->grh.dgid = remote->gid;
		path->grh.sgid_index = endpoint->adapter->gid_index;
		path->grh.hop_limit = 64;
	}
	if (endpoint->qp->qp_type == IBV_QPT_UD)
		endpoint->ah = CHECK_TRUE(ibv_create_ah(endpoint->adapter->pd, path));
}

constexpr int INIT_MASK = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
constexpr int RTR_MASK = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
constexpr int RC_RTR_MASK = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
constexpr int RC_RTS_MASK = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			    IBV_QP_MAX_QP_RD_ATOMIC;

/* The attribute mask of ibv_modify_qp(), by QP type and new state. */
/* clang-format off */
static const int required_attributes[][IBV_QPS_ERR + 1] = {
	/*		    RESET, INIT,			RTR,			RTS */
	[IBV_QPT_RC] = { 0, INIT_MASK | IBV_QP_ACCESS_FLAGS, RTR_MASK | RC_RTR_MASK,
			 IBV_QP_SQ_PSN | RC_RTS_MASK },
	[IBV_QPT_UC] = { 0, INIT_MASK | IBV_QP_ACCESS_FLAGS, RTR_MASK, IBV_QP_SQ_PSN },
	[IBV_QPT_UD] = { 0, INIT_MASK | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN },
};
/* clang-format on */

static void apply_transition(struct endpoint *endpoint, enum ibv_qp_state state)
{
	endpoint->attr.qp_state = state;
	CHECK_ZERO(ibv_modify_qp(endpoint->qp, &endpoint->attr,
				 IBV_QP_STATE | required_attributes[endpoint->qp->qp_type][state]));
}

void modify_qp_state(struct endpoint *endpoint, enum ibv_qp_state state)
{
	while (state <= IBV_QPS_RTS && endpoint->qp->state + 1 < state)
		apply_transition(endpoint, endpoint->qp->state + 1);
	if (endpoint->qp->state != state)
		apply_transition(endpoint, state);
}

void connect_endpoints(struct endpoint *a, struct endpoint *b)
{
	set_remote_address(a, &b->local);
	set_remote_address(b, &a->local);
	if (is_iwarp(a->adapter)) {
		cm_connect_endpoints(a, b);
		return;
	}
	modify_qp_state(a, IBV_QPS_RTS);
	modify_qp_state(b, IBV_QPS_RTS);
}

struct request init_request(const struct endpoint *endpoint, enum ibv_wr_opcode opcode,
			    uint64_t wr_id, uint32_t length)
{
	struct request request = {
		.wr = { .wr_id = wr_id,
			.opcode = opcode,
			.send_flags = IBV_SEND_SIGNALED,
			.num_sge = 1 },
		.sge = { .addr = endpoint->local.buffer,
			 .length = length,
			 .lkey = endpoint->mr->lkey },
	};

	if (endpoint->ah) {
		request.wr.wr.ud.ah = endpoint->ah;
		request.wr.wr.ud.remote_qpn = endpoint->remote.qpn;
		request.wr.wr.ud.remote_qkey = QKEY;
	} else if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		request.wr.wr.atomic.remote_addr = endpoint->remote.buffer;
		request.wr.wr.atomic.rkey = endpoint->remote.rkey;
		memcpy(&request.wr.wr.atomic.compare_add, PAYLOAD, sizeof(uint64_t));
		memcpy(&request.wr.wr.atomic.swap, PAYLOAD, sizeof(uint64_t));
	} else {
		request.wr.wr.rdma.remote_addr = endpoint->remote.buffer;
		request.wr.wr.rdma.rkey = endpoint->remote.rkey;
	}
	if (opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
		memcpy(&request.wr.imm_data, PAYLOAD, sizeof(request.wr.imm_data));
	return request;
}

void init_sges(const struct endpoint *endpoint, struct ibv_sge *sges, int count, uint32_t length)
{
	for (int i = 0; i < count; i++)
		sges[i] = (struct ibv_sge){ endpoint->local.buffer + 256 * i, length + i,
					    endpoint->mr->lkey };
}

void post_request(struct endpoint *endpoint, struct request *request)
{
	struct ibv_send_wr *bad_wr;

	request->wr.sg_list = request->wr.sg_list ?: &request->sge;
	CHECK_ZERO(ibv_post_send(endpoint->qp, &request->wr, &bad_wr));
}

void post_send(struct endpoint *endpoint, enum ibv_wr_opcode opcode, uint64_t wr_id,
	       uint32_t length)
{
	struct request request = init_request(endpoint, opcode, wr_id, length);

	post_request(endpoint, &request);
}

void post_recv_request(struct endpoint *endpoint, struct ibv_recv_wr *wr)
{
	struct ibv_recv_wr *bad_wr;

	if (endpoint->qp->srq)
		CHECK_ZERO(ibv_post_srq_recv(endpoint->qp->srq, wr, &bad_wr));
	else
		CHECK_ZERO(ibv_post_recv(endpoint->qp, wr, &bad_wr));
}

void post_recv(struct endpoint *endpoint, uint64_t wr_id, uint32_t length)
{
	struct ibv_sge sge = { .addr = endpoint->local.buffer,
			       .length = length,
			       .lkey = endpoint->mr->lkey };
	struct ibv_recv_wr wr = { .wr_id = wr_id, .sg_list = &sge, .num_sge = 1 };

	post_recv_request(endpoint, &wr);
}

struct ibv_qp_attr query_qp_attributes(const struct endpoint *endpoint)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	CHECK_ZERO(ibv_query_qp(endpoint->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN, &init));
	return attr;
}

void sleep_or_time_out(unsigned int *attempts, const char *condition)
{
	if (++*attempts > SHORT_SLEEP_COUNT + LONG_SLEEP_COUNT)
		errx(1, "timed out waiting for %s", condition);
	usleep(*attempts > SHORT_SLEEP_COUNT ? 20000 : 500);
}

struct ibv_wc wait_for_cqe(struct ibv_cq *cq)
{
	struct ibv_wc completion = { 0 }; /* some providers do not set every field */

	WAIT_UNTIL(ibv_poll_cq(cq, 1, &completion) == 1);
	return completion;
}

void wait_for_successes(struct ibv_cq *cq, unsigned int count)
{
	while (count--) {
		struct ibv_wc completion = wait_for_cqe(cq);

		if (completion.status != IBV_WC_SUCCESS)
			errx(1, "work request %#lx: %s", completion.wr_id,
			     ibv_wc_status_str(completion.status));
	}
}
