// SPDX-License-Identifier: GPL-2.0
/*
 * The list follows the device class, which a device leaves last, and holds no reference. An
 * ib_client would lose a device that is stuck in removal. Registering one also takes devices_rwsem
 * for writing, which would block every user of the core behind a call that is stuck in firmware.
 */
#include <linux/hashtable.h>
#include <linux/rwsem.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "devices.h"
#include "shared/drivers/readers.h"

static DEFINE_XARRAY_ALLOC1(devices);
static DEFINE_HASHTABLE(by_address, 6); /* of the struct ib_device */
static DECLARE_RWSEM(devices_sem);
static u32 next_key;

const struct qd_live_device *qd_lock_next_device(u32 key)
{
	unsigned long index = key;
	const struct qd_live_device *dev;

	down_read(&devices_sem);
	dev = xa_find(&devices, &index, U16_MAX, XA_PRESENT);
	if (!dev)
		up_read(&devices_sem);
	return dev;
}

const struct qd_live_device *qd_lock_device(u16 key)
{
	const struct qd_live_device *dev;

	down_read(&devices_sem);
	dev = xa_load(&devices, key);
	if (!dev)
		up_read(&devices_sem);
	return dev;
}

void qd_unlock_device(const struct qd_live_device *dev)
{
	up_read(&devices_sem);
}

static struct qd_live_device *find_device(const struct ib_device *ib)
{
	struct qd_live_device *dev;

	hash_for_each_possible_rcu(by_address, dev, by_address, (unsigned long)ib,
				   lockdep_is_held(&devices_sem))
		if (dev->ib == ib)
			return dev;
	return NULL;
}

const struct qd_live_device *qd_find_device_rcu(const struct ib_device *ib)
{
	return find_device(ib);
}

/* Newer kernels allow one name in several network namespaces. init_net's device keeps it. */
static bool has_name_conflict(const struct qd_live_device *dev)
{
	const struct qd_live_device *other;
	unsigned long key;

	if (net_eq(read_pnet(&dev->ib->coredev.rdma_net), &init_net))
		return false;
	xa_for_each(&devices, key, other)
		if (other != dev && !strncmp(other->ib->name, dev->ib->name, IB_DEVICE_NAME_MAX))
			return true;
	return false;
}

void qd_get_device_name(const struct qd_live_device *dev, char name[IB_DEVICE_NAME_MAX])
{
	if (has_name_conflict(dev))
		snprintf(name, IB_DEVICE_NAME_MAX, "%.52s@%u", dev->ib->name, dev->ib->index);
	else
		strscpy(name, dev->ib->name, IB_DEVICE_NAME_MAX);
}

void qd_disambiguate_device_name(u32 ifindex, char name[IB_DEVICE_NAME_MAX])
{
	const struct qd_live_device *dev;
	unsigned long key;

	down_read(&devices_sem);
	xa_for_each(&devices, key, dev)
		if (dev->ib->index == ifindex && has_name_conflict(dev))
			qd_get_device_name(dev, name);
	up_read(&devices_sem);
}

struct ib_device *qd_to_ib_device(struct device *device)
{
	struct ib_device *ib = container_of(device, struct ib_core_device, dev)->owner;

	return &ib->dev == device ? ib : NULL;
}

static int publish_device(struct qd_live_device *dev)
{
	u32 key;
	int err;

	/* Reserve the key before taking devices_sem, because the allocation may sleep. */
	err = xa_alloc_cyclic(&devices, &key, NULL, XA_LIMIT(1, U16_MAX), &next_key, GFP_KERNEL);
	if (err < 0)
		return err;
	dev->key = key;
	err = xa_err(xa_store(&devices, key, dev, GFP_KERNEL));
	if (err)
		return err;
	down_write(&devices_sem);
	hash_add_rcu(by_address, &dev->by_address, (unsigned long)dev->ib);
	up_write(&devices_sem);
	return 0;
}

static int add_device(struct ib_device *ib)
{
	struct qd_live_device *dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	int err;

	if (!dev)
		return -ENOMEM;
	dev->ib = ib;
	dev->driver = qd_find_reader(ib->ops.driver_id);
	dev->layout = qd_layout_get(ib, dev->driver ? &dev->driver->fields : NULL);
	err = dev->layout ? publish_device(dev) : -ENOMEM;
	if (err) {
		qd_layout_put(dev->layout);
		kfree(dev);
	}
	return err;
}

static int QD_CLASS_CALLBACK(handle_device_added, device)
{
	struct ib_device *ib = qd_to_ib_device(device);
	int err = ib ? add_device(ib) : 0;

	if (err)
		dev_warn(device, KBUILD_MODNAME " cannot show this device: error %d\n", err);
	return err;
}

static void QD_CLASS_CALLBACK(handle_device_removed, device)
{
	struct qd_live_device *dev;

	down_write(&devices_sem);
	dev = find_device(qd_to_ib_device(device));
	if (dev) {
		xa_erase(&devices, dev->key);
		hash_del_rcu(&dev->by_address);
	}
	up_write(&devices_sem);
	if (!dev)
		return;
	synchronize_rcu_expedited();
	qd_layout_put(dev->layout);
	kfree(dev);
}

static struct class_interface class_interface = {
	.add_dev = handle_device_added,
	.remove_dev = handle_device_removed,
};

/* ib_class is not exported, so take it from a device that is never registered. */
static int get_ib_class(void)
{
	struct dummy {
		struct ib_device ib;
	} *dummy = ib_alloc_device(dummy, ib);

	if (!dummy)
		return -ENOMEM;
	class_interface.class = dummy->ib.dev.class;
	/* What ib_dealloc_device() would do for it, without taking devices_rwsem. */
	kfree(dummy->ib.res);
	put_device(&dummy->ib.dev);
	return 0;
}

int qd_register_device_watcher(struct class_interface *watcher)
{
	watcher->class = class_interface.class;
	return class_interface_register(watcher);
}

int qd_devices_init(void)
{
	return get_ib_class() ?: class_interface_register(&class_interface);
}

void qd_devices_exit(void)
{
	class_interface_unregister(&class_interface);
	xa_destroy(&devices);
}
