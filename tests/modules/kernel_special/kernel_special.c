// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel user of the first device, with two sends that are special cases in mlx5. One is an SMP
 * on QP 0. The other is an integrity MR registration followed by a SEND, on the QP "qpn", which
 * stays in RESET.
 */
#include <linux/module.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#define DEPTH 8

static struct ib_mad_agent *agent;
static struct ib_pd *pd;
static struct ib_cq *cq;
static struct ib_qp *qp;
static struct ib_mr *mr;

static unsigned int qpn;
module_param(qpn, uint, 0444);

static void handle_smp_completion(struct ib_mad_agent *sender, struct ib_mad_send_wc *wc)
{
	rdma_destroy_ah(wc->send_buf->ah, 0);
	ib_free_send_mad(wc->send_buf);
}

static void send_smp(struct ib_device *device)
{
	struct rdma_ah_attr path = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = 1, .ib.dlid = 2 };
	struct ib_mad_send_buf *smp;

	agent = ib_register_mad_agent(device, 1, IB_QPT_SMI, NULL, 0, handle_smp_completion, NULL,
				      NULL, 0);
	smp = ib_create_send_mad(agent, 0, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	((struct ib_mad_hdr *)smp->mad)->mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED;
	smp->ah = rdma_create_ah(agent->qp->pd, &path, 0);
	WARN_ON(ib_post_send_mad(smp, NULL));
}

static void register_and_send(void)
{
	struct ib_send_wr send = { .opcode = IB_WR_SEND, .send_flags = IB_SEND_SIGNALED };
	struct ib_reg_wr reg = { { .next = &send, .opcode = IB_WR_REG_MR_INTEGRITY },
				 mr,
				 mr->rkey };
	struct scatterlist data = {};

	sg_dma_len(&data) = SZ_4K;
	WARN_ON(ib_map_mr_sg_pi(mr, &data, 1, NULL, NULL, 0, NULL, SZ_4K));
	WARN_ON(ib_post_send(qp, &reg.wr, NULL));
}

/* Errors are not unwound, because the warning fails the suite. */
static int add_device(struct ib_device *device)
{
	struct ib_qp_init_attr init = {
		.cap = { DEPTH, DEPTH, 1, 1 },
		.qp_type = IB_QPT_RC,
		.create_flags = IB_QP_CREATE_INTEGRITY_EN,
	};

	if (pd)
		return -EBUSY;
	pd = ib_alloc_pd(device, 0);
	cq = ib_alloc_cq(device, NULL, DEPTH, 0, IB_POLL_DIRECT);
	init.send_cq = cq;
	init.recv_cq = cq;
	qp = ib_create_qp(pd, &init);
	mr = ib_alloc_mr_integrity(pd, 1, 1);
	if (WARN_ON(IS_ERR(qp) || IS_ERR(mr)))
		return -EIO;
	qpn = qp->qp_num;
	register_and_send();
	send_smp(device);
	return 0;
}

/* ib_unregister_mad_agent() waits until the SMP is sent. */
static void remove_device(struct ib_device *device, void *data)
{
	ib_unregister_mad_agent(agent);
	ib_destroy_qp(qp);
	ib_dereg_mr(mr);
	ib_free_cq(cq);
	ib_dealloc_pd(pd);
	pd = NULL;
}

static struct ib_client client = { .name = KBUILD_MODNAME,
				   .add = add_device,
				   .remove = remove_device };

module_driver(client, ib_register_client, ib_unregister_client);

MODULE_DESCRIPTION("A kernel user of QP 0 and of data integrity, for tests");
MODULE_LICENSE("GPL");
