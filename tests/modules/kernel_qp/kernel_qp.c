// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel user with one QP, in ERR, and an idle SRQ, on the first device. Writing to the parameter
 * "overflow" posts more receives than its CQ can hold. "event_count" counts the CQ's events.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define RECEIVE_COUNT 8

static struct ib_pd *pd;
static struct ib_cq *cq;
static struct ib_srq *srq;
static struct ib_qp *qp;

static unsigned int event_count, qpn, cqn;
module_param(event_count, uint, 0444);
module_param(qpn, uint, 0444);
module_param(cqn, uint, 0444);

static void handle_cq_event(struct ib_event *event, void *context)
{
	event_count++;
}

static int overflow_cq(const char *value, const struct kernel_param *parameter)
{
	struct ib_recv_wr wr = { .wr_id = (uintptr_t)&event_count };
	int err = qp ? 0 : -ENODEV;

	for (int i = 0; !err && i < RECEIVE_COUNT; i++)
		err = ib_post_recv(qp, &wr, NULL);
	return err;
}
module_param_call(overflow, overflow_cq, NULL, NULL, 0200);

static int create_qp(void)
{
	struct ib_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { 1, RECEIVE_COUNT, 1, 1 },
		.qp_type = IB_QPT_RC,
	};
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	struct ib_qp *created = ib_create_qp(pd, &init);

	if (IS_ERR(created))
		return PTR_ERR(created);
	qp = created;
	qpn = qp->qp_num;
	cqn = cq->res.id;
	WARN_ON(ib_modify_qp(qp, &attr,
			     IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS));
	attr.qp_state = IB_QPS_ERR;
	WARN_ON(ib_modify_qp(qp, &attr, IB_QP_STATE));
	return 0;
}

/* Errors are not unwound, because the warning fails the suite. */
static int add_device(struct ib_device *device)
{
	struct ib_cq_init_attr attr = { .cqe = 1 };
	struct ib_srq_init_attr srq_attr = { .attr = { .max_wr = 1, .max_sge = 1 } };

	if (pd)
		return -EBUSY;
	pd = ib_alloc_pd(device, 0);
	cq = ib_create_cq(device, NULL, handle_cq_event, NULL, &attr);
	srq = ib_create_srq(pd, &srq_attr);
	return WARN_ON(IS_ERR(pd) || IS_ERR(cq) || IS_ERR(srq) || create_qp()) ? -EIO : 0;
}

static void remove_device(struct ib_device *device, void *data)
{
	ib_destroy_qp(qp);
	ib_destroy_cq(cq);
	ib_destroy_srq(srq);
	ib_dealloc_pd(pd);
	qp = NULL;
	pd = NULL;
}

static struct ib_client client = { .name = KBUILD_MODNAME,
				   .add = add_device,
				   .remove = remove_device };

module_driver(client, ib_register_client, ib_unregister_client);

MODULE_DESCRIPTION("A kernel user of one QP, for tests");
MODULE_LICENSE("GPL");
