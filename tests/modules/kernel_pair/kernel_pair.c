// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel user with two RC QPs, connected through LID 1 of the first device, on one CQ.
 *
 * plain_qp has 3 receives in its RQ, and shared_qp has 5 in an SRQ. plain_qp sends 2 messages,
 * whose completions are polled. shared_qp then sends 4, whose completions are not polled; the last
 * finds no receive.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define DEPTH 7

static struct ib_pd *pd;
static struct ib_cq *cq;
static struct ib_srq *srq;
static struct ib_qp *plain_qp, *shared_qp;
static struct ib_cqe *cqe;
static unsigned int polled_count;

static unsigned int plain_qpn, shared_qpn;
module_param(plain_qpn, uint, 0444);
module_param(shared_qpn, uint, 0444);

static void kernel_pair_done(struct ib_cq *cq, struct ib_wc *wc)
{
	polled_count++;
}

/* Sends point to an allocated struct ib_cqe, and receives to this one. */
static struct ib_cqe static_cqe = { kernel_pair_done };

static struct ib_qp *create_qp(struct ib_srq *qp_srq, unsigned int *qpn)
{
	struct ib_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.srq = qp_srq,
		.cap = { DEPTH, DEPTH, 1, 1 },
		.qp_type = IB_QPT_RC,
	};
	struct ib_qp *qp = ib_create_qp(pd, &init);

	*qpn = WARN_ON(IS_ERR(qp)) ? 0 : qp->qp_num;
	return qp;
}

static void modify_qp_state(struct ib_qp *qp, struct ib_qp_attr *attr, enum ib_qp_state state,
			    int mask)
{
	attr->qp_state = state;
	WARN_ON(ib_modify_qp(qp, attr, IB_QP_STATE | mask));
}

static void connect_qp(struct ib_qp *qp, u32 remote_qpn)
{
	struct ib_qp_attr attr = {
		.port_num = 1,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = remote_qpn,
		.rnr_retry = 7,
		.ah_attr = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = 1, .ib.dlid = 1 },
	};

	modify_qp_state(qp, &attr, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	modify_qp_state(qp, &attr, IB_QPS_RTR,
			IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
				IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER);
	modify_qp_state(qp, &attr, IB_QPS_RTS,
			IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN |
				IB_QP_MAX_QP_RD_ATOMIC);
}

/* The lengths count up from 101. The SGE has a kernel address, which must not leak. */
static void post_requests(struct ib_qp *qp, bool is_send, u32 count)
{
	struct ib_sge sge = { (uintptr_t)pd, 100, pd->local_dma_lkey };
	struct ib_recv_wr recv = { .wr_cqe = &static_cqe, .sg_list = &sge, .num_sge = 1 };
	struct ib_send_wr send = { NULL, { .wr_cqe = cqe }, &sge, 1, IB_WR_SEND, IB_SEND_SIGNALED };

	while (sge.length++ < 100 + count) {
		if (is_send)
			WARN_ON(ib_post_send(qp, &send, NULL));
		else if (qp->srq)
			WARN_ON(ib_post_srq_recv(qp->srq, &recv, NULL));
		else
			WARN_ON(ib_post_recv(qp, &recv, NULL));
	}
}

static void run_traffic(void)
{
	connect_qp(plain_qp, shared_qpn);
	connect_qp(shared_qp, plain_qpn);
	post_requests(plain_qp, false, 3);
	post_requests(shared_qp, false, 5);
	post_requests(plain_qp, true, 2);
	while (polled_count < 4 && !msleep_interruptible(5))
		ib_process_cq_direct(cq, -1);
	post_requests(shared_qp, true, 4);
}

/* Errors are not unwound, because the warning fails the suite. */
static int add_device(struct ib_device *device)
{
	struct ib_srq_init_attr init = { .attr = { DEPTH, 1 } };

	if (pd)
		return -EBUSY;
	pd = ib_alloc_pd(device, 0);
	cq = ib_alloc_cq(device, NULL, 4 * DEPTH, 0, IB_POLL_DIRECT);
	srq = ib_create_srq(pd, &init);
	cqe = kmalloc(sizeof(*cqe), GFP_KERNEL);
	if (WARN_ON(IS_ERR(cq) || IS_ERR(srq) || !cqe))
		return -EIO;
	cqe->done = kernel_pair_done;
	plain_qp = create_qp(NULL, &plain_qpn);
	shared_qp = create_qp(srq, &shared_qpn);
	run_traffic();
	return 0;
}

static void remove_device(struct ib_device *device, void *data)
{
	ib_destroy_qp(plain_qp);
	ib_destroy_qp(shared_qp);
	ib_destroy_srq(srq);
	ib_free_cq(cq);
	ib_dealloc_pd(pd);
	kfree(cqe);
	pd = NULL;
}

static struct ib_client client = { .name = KBUILD_MODNAME,
				   .add = add_device,
				   .remove = remove_device };

module_driver(client, ib_register_client, ib_unregister_client);

MODULE_DESCRIPTION("A kernel user with work in every kind of ring, for tests");
MODULE_LICENSE("GPL");
