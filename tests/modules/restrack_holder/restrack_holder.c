// SPDX-License-Identifier: GPL-2.0
/* While loaded, holds a restrack reference to a QP, which blocks the QP's destroy. */
#include <linux/module.h>

#include "get_device.h"

static char *device = "";
module_param(device, charp, 0444);

static uint qpn;
module_param(qpn, uint, 0444);

static struct rdma_restrack_entry *held_entry;

static int __init holder_init(void)
{
	struct ib_device *ib = test_get_device(device);

	if (!ib)
		return -ENODEV;
	held_entry = rdma_restrack_get_byid(ib, RDMA_RESTRACK_QP, qpn);
	ib_device_put(ib);
	return PTR_ERR_OR_ZERO(held_entry);
}

static void __exit holder_exit(void)
{
	rdma_restrack_put(held_entry);
}

module_init(holder_init);
module_exit(holder_exit);
MODULE_DESCRIPTION("Keeps a QP in destroy, for tests");
MODULE_LICENSE("GPL");
