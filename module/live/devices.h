/* SPDX-License-Identifier: GPL-2.0 */
/* The list of RDMA devices. Each has a key that is not reused soon. */
#ifndef QD_LIVE_DEVICES_H
#define QD_LIVE_DEVICES_H

#include "layout.h"
#include "shared/snapshot/state.h"

struct qd_live_device {
	struct hlist_node by_address;
	struct ib_device *ib;
	const struct qd_driver *driver; /* NULL if there is no reader for its rings */
	struct qd_module_layout *layout;
	u16 key;
};

int qd_devices_init(void);
void qd_devices_exit(void);

/* Registers @watcher with the device class of the RDMA core. */
int qd_register_device_watcher(struct class_interface *watcher);

/* Returns NULL for the compat device that a device has in each other network namespace. */
struct ib_device *qd_to_ib_device(struct device *device);

/*
 * Return the device of @key, or the first from @key on, or NULL. Until qd_unlock_device(), the
 * removal of any device waits, so do not sleep or access user memory.
 */
const struct qd_live_device *qd_lock_device(u16 key);
const struct qd_live_device *qd_lock_next_device(u32 key);
void qd_unlock_device(const struct qd_live_device *dev);

/* For a caller that has disabled preemption. Returns NULL if @ib is not in the list. */
const struct qd_live_device *qd_find_device_rcu(const struct ib_device *ib);

/* Gives a name that no other device has. @dev is locked. */
void qd_get_device_name(const struct qd_live_device *dev, char name[IB_DEVICE_NAME_MAX]);

/* Changes @name to that name, if the device of @ifindex shares its own. Hold no device. */
void qd_disambiguate_device_name(u32 ifindex, char name[IB_DEVICE_NAME_MAX]);

/* The result is valid for as long as @dev is. */
static inline struct qd_rdma_device qd_get_rdma_device(const struct qd_live_device *dev)
{
	const struct qd_module_layout *layout = dev->layout;

	return (struct qd_rdma_device){
		.address = qd_to_address(dev->ib),
		.key = dev->key,
		.driver = dev->driver,
		.fields = qd_layout_is_usable(layout) ? layout->fields : NULL,
		.structs = qd_layout_is_resolved(layout) ? &layout->structs : NULL,
	};
}

#endif
