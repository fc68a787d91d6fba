// SPDX-License-Identifier: GPL-2.0
/* A kernel user of the first card, with the WR types that only the kernel can post. */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static char buffer[64] = "PaYlOaD!PaYlOaD!PaYlOaD!PaYlOaD!";
static struct ib_cqe *work_cqe;
static struct ib_qp *qp;

static void cxgb4_model_done(struct ib_cq *cq, struct ib_wc *wc)
{
}

static int create_qp(struct ib_device *device)
{
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_RC, .cap = { 8, 8, 1, 1, 32 } };
	struct ib_pd *pd = ib_alloc_pd(device, 0);

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	init.sq_sig_type = IB_SIGNAL_REQ_WR;
	init.send_cq = ib_alloc_cq(device, NULL, 16, 0, IB_POLL_DIRECT);
	init.recv_cq = init.send_cq;
	if (IS_ERR(init.send_cq))
		return PTR_ERR(init.send_cq);
	qp = ib_create_qp(pd, &init);
	return PTR_ERR_OR_ZERO(qp);
}

static int post_receive(void)
{
	struct ib_sge sge = { (uintptr_t)buffer, 48, 0x700 };
	struct ib_recv_wr wr = { .wr_cqe = work_cqe, .sg_list = &sge, .num_sge = 1 };

	return ib_post_recv(qp, &wr, NULL);
}

static int post_sends(struct ib_mr *mr)
{
	struct ib_sge sge = { (uintptr_t)buffer, 32, 0x700 };
	struct ib_send_wr data = { .wr_cqe = work_cqe, .sg_list = &sge, .num_sge = 1 };
	struct ib_send_wr invalidate = { .wr_cqe = work_cqe, .opcode = IB_WR_LOCAL_INV };
	struct ib_reg_wr reg = { .wr = { .wr_cqe = work_cqe, .opcode = IB_WR_REG_MR }, .mr = mr };
	struct ib_rdma_wr read = { data, (uintptr_t)buffer, 0x900 };
	struct ib_send_wr send = data;

	mr->page_size = PAGE_SIZE;
	mr->iova = (uintptr_t)buffer;
	reg.key = 0x800;
	reg.wr.next = &read.wr;
	read.wr.opcode = IB_WR_RDMA_READ;
	read.wr.send_flags = IB_SEND_SIGNALED;
	read.wr.next = &send;
	send.opcode = IB_WR_SEND;
	send.send_flags = IB_SEND_INLINE;
	send.next = &invalidate;
	invalidate.ex.invalidate_rkey = 0x800;
	return ib_post_send(qp, &reg.wr, NULL);
}

static int start_user(void)
{
	struct ib_device *device =
		ib_device_get_by_netdev(__dev_get_by_name(&init_net, "dummy0"), RDMA_DRIVER_CXGB4);
	struct ib_mr *mr;
	int err;

	if (!device)
		return -ENODEV;
	err = create_qp(device);
	ib_device_put(device);
	if (err)
		return err;
	work_cqe = kmalloc(sizeof(*work_cqe), GFP_KERNEL);
	if (!work_cqe)
		return -ENOMEM;
	work_cqe->done = cxgb4_model_done;
	mr = ib_alloc_mr(qp->pd, IB_MR_TYPE_MEM_REG, 4);
	return PTR_ERR_OR_ZERO(mr) ?: post_receive() ?: post_sends(mr);
}

/* A WR that is posted after the flush completes immediately, with its wr_id in the CQE. */
static int flush_qp(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	return ib_modify_qp(qp, &attr, IB_QP_STATE) ?: post_receive();
}

/* @text is "start", and later "fail". */
static int run_step(const char *text, const struct kernel_param *param)
{
	if (sysfs_streq(text, "start"))
		return start_user();
	return sysfs_streq(text, "fail") && !IS_ERR_OR_NULL(qp) ? flush_qp() : -EINVAL;
}

module_param_call(kernel_user, run_step, NULL, NULL, 0200);
