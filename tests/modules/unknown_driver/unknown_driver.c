// SPDX-License-Identifier: GPL-2.0
/* While this module is loaded, the driver_id of rxe0 is RDMA_DRIVER_UNKNOWN. */
#include <linux/module.h>

#include "get_device.h"

static struct ib_device *device;

static int __init unknown_driver_init(void)
{
	device = test_get_device("rxe0");
	if (!device)
		return -ENODEV;
	device->ops.driver_id = RDMA_DRIVER_UNKNOWN;
	return 0;
}

static void __exit unknown_driver_exit(void)
{
	device->ops.driver_id = RDMA_DRIVER_RXE;
	ib_device_put(device);
}

module_init(unknown_driver_init);
module_exit(unknown_driver_exit);
MODULE_DESCRIPTION("Hides a device's driver ID, for tests");
MODULE_LICENSE("GPL");
