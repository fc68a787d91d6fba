// SPDX-License-Identifier: GPL-2.0
/*
 * Pauses each destroy of a QP, CQ or SRQ just after the driver has freed its resources. The
 * parameter "stopped" names the object, as "qp/17", and a write to "go" resumes the destroy. With
 * fail=1, no destroy pauses, and destroy_cq() returns -EIO, as after a firmware error.
 */
#include <linux/module.h>

#include "get_device.h"

static char *device = "";
module_param(device, charp, 0444);

static bool fail;
module_param(fail, bool, 0444);

static char stopped[16];
module_param_string(stopped, stopped, sizeof(stopped), 0444);

static DECLARE_COMPLETION(resumed);
static struct ib_device *ib;
static typeof(ib->ops) original_ops;

static int resume_destroy(const char *value, const struct kernel_param *parameter)
{
	stopped[0] = '\0';
	complete(&resumed);
	return 0;
}
module_param_call(go, resume_destroy, NULL, NULL, 0200);

static int pause_destroy(const char *kind, const struct rdma_restrack_entry *res, int err)
{
	if (fail)
		return err;
	kernel_param_lock(THIS_MODULE);
	snprintf(stopped, sizeof(stopped), "%s/%u", kind, res->id);
	kernel_param_unlock(THIS_MODULE);
	wait_for_completion(&resumed);
	return err;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	return pause_destroy("qp", &qp->res, original_ops.destroy_qp(qp, udata));
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return fail ? -EIO : pause_destroy("cq", &cq->res, original_ops.destroy_cq(cq, udata));
}

static int destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	return pause_destroy("srq", &srq->res, original_ops.destroy_srq(srq, udata));
}

static int __init slow_init(void)
{
	ib = test_get_device(device);
	if (!ib)
		return -ENODEV;
	original_ops = ib->ops;
	ib->ops.destroy_qp = destroy_qp;
	ib->ops.destroy_cq = destroy_cq;
	ib->ops.destroy_srq = destroy_srq;
	return 0;
}

static void __exit slow_exit(void)
{
	ib->ops.destroy_qp = original_ops.destroy_qp;
	ib->ops.destroy_cq = original_ops.destroy_cq;
	ib->ops.destroy_srq = original_ops.destroy_srq;
	ib_device_put(ib);
}

module_init(slow_init);
module_exit(slow_exit);
MODULE_DESCRIPTION("Pauses destroy calls, for tests");
MODULE_LICENSE("GPL");
