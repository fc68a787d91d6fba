// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>
#include <linux/uaccess.h>
#include <linux/utsname.h>
#include <linux/uuid.h>
#include <rdma/ib_cache.h>

#include "host.h"
#include "restrack.h"
#include "shared/format/frame.h"
#include "shared/snapshot/reader.h"

static char boot_id[UUID_STRING_LEN + 1] __ro_after_init;

/* The kernel exposes its boot id only through procfs. */
void __init qd_host_init(void)
{
	struct file *file = filp_open("/proc/sys/kernel/random/boot_id", O_RDONLY, 0);
	loff_t pos = 0;

	if (IS_ERR(file))
		return;
	if (kernel_read(file, boot_id, UUID_STRING_LEN, &pos) != UUID_STRING_LEN)
		boot_id[0] = '\0';
	filp_close(file, NULL);
}

void qd_describe_host(struct qd_header *header)
{
	const struct new_utsname *names = init_utsname();

	qd_set(header, format, QD_FORMAT_VERSION);
	qd_set(header, hostname, names->nodename);
	if (boot_id[0])
		qd_set(header, boot_id, boot_id);
	qd_set(header, kernel, names->release);
	qd_set(header, machine, names->machine);
	qd_set(header, version, QD_VERSION);
	qd_set(header, time_ns, ktime_get_real_ns());
	qd_set(header, uptime_ns, ktime_get_boottime_ns());
	qd_set(header, page_size, PAGE_SIZE);
}

static enum qd_protocol get_protocol(const struct ib_device *ib, u32 port)
{
	if (rdma_protocol_roce(ib, port))
		return QD_PROTOCOL_ROCE;
	if (rdma_protocol_iwarp(ib, port))
		return QD_PROTOCOL_IWARP;
	return rdma_protocol_ib(ib, port) ? QD_PROTOCOL_IB : QD_PROTOCOL_OTHER;
}

struct netdev_names {
	char netdev[IFNAMSIZ];
	char bond[IFNAMSIZ];
};

/* With LAG offload, the driver reports one member as its netdev, but follows the bond's state. */
static void describe_bond(struct qd_port *port, struct net_device *netdev, char *name)
{
	const struct net_device *bond;

	rcu_read_lock();
	bond = netif_is_lag_port(netdev) ? netdev_master_upper_dev_get_rcu(netdev) : NULL;
	qd_set(port, bonded, !!bond);
	if (bond) {
		strscpy(name, bond->name, IFNAMSIZ);
		qd_set(port, bond, name);
		qd_set(port, bond_up, netif_running(bond));
		qd_set(port, bond_carrier, netif_carrier_ok(bond));
	}
	rcu_read_unlock();
}

/* RCU is not enough: the core's last dev_put() is not followed by a grace period. */
static void describe_netdev(struct qd_port *port, struct ib_port_data *data,
			    struct netdev_names *names)
{
	struct net_device *netdev;
	unsigned long flags;

	spin_lock_irqsave(&data->netdev_lock, flags);
	netdev = rcu_dereference_protected(data->netdev, lockdep_is_held(&data->netdev_lock));
	if (netdev) {
		strscpy(names->netdev, netdev->name, IFNAMSIZ);
		qd_set(port, netdev, names->netdev);
		qd_set(port, netdev_up, netif_running(netdev));
		qd_set(port, carrier, netif_carrier_ok(netdev));
		qd_set(port, netdev_mtu, READ_ONCE(netdev->mtu));
		describe_bond(port, netdev, names->bond);
	}
	spin_unlock_irqrestore(&data->netdev_lock, flags);
}

/* GID 0 of an InfiniBand port is the subnet prefix and the port's GUID. */
static void describe_subnet(struct ib_device *ib, u32 number, struct qd_port *port)
{
	union ib_gid gid;

	if (rdma_query_gid(ib, number, 0, &gid))
		return;
	gid.global.interface_id = 0;
	qd_set(port, subnet_prefix, *(const struct qd_gid *)&gid);
}

static void put_port(struct ib_device *ib, u32 number, qd_put_fn *put, struct qd_buf *buf)
{
	struct ib_port_data *data = &ib->port_data[number];
	struct qd_port port = {};
	struct netdev_names names;

	qd_set(&port, port, number);
	qd_set(&port, protocol, get_protocol(ib, number));
	qd_set(&port, state, READ_ONCE(data->cache.port_state));
	qd_set(&port, state_source, QD_SOURCE_CACHED);
	if (port.protocol == QD_PROTOCOL_IB) {
		qd_set(&port, lmc, READ_ONCE(data->cache.lmc));
		describe_subnet(ib, number, &port);
	}
	describe_netdev(&port, data, &names);
	put(buf, &qd_port_schema, &port);
}

/* rdma_get_gid_attr() would give the type too, but takes a reference that teardown waits for. */
static void put_gids(struct ib_device *ib, u32 port, qd_put_fn *put, struct qd_buf *buf)
{
	for (int index = 0; index < ib->port_data[port].immutable.gid_tbl_len; index++) {
		struct qd_port_gid record = {};
		union ib_gid gid;

		if (rdma_query_gid(ib, port, index, &gid) || rdma_is_zero_gid(&gid))
			continue;
		qd_set(&record, port, port);
		qd_set(&record, gid_index, index);
		qd_set(&record, gid, *(const struct qd_gid *)&gid);
		put(buf, &qd_port_gid_schema, &record);
	}
}

/* The device holds no reference to its namespace, which may exit at any time. */
static void describe_netns(const struct ib_device *ib, struct qd_device *device)
{
	const struct net *net = read_pnet(&ib->coredev.rdma_net);
	unsigned int inode;

	if (!copy_from_kernel_nofault(&inode, &net->ns.inum, sizeof(inode)))
		qd_set(device, netns, inode);
}

static void put_device_record(const struct qd_live_device *dev, qd_put_fn *put, struct qd_buf *buf)
{
	struct qd_rdma_device rdma_device = qd_get_rdma_device(dev);
	const struct ib_device *ib = dev->ib;
	struct device *parent = ib->dev.parent;
	char name[IB_DEVICE_NAME_MAX];
	struct qd_device device = {};

	qd_get_device_name(dev, name);
	qd_set(&device, name, name);
	qd_set(&device, driver, dev->driver ? dev->driver->name : dev->layout->module);
	qd_set(&device, ifindex, ib->index);
	qd_set(&device, node_guid, be64_to_cpu(ib->node_guid));
	if (ib->attrs.fw_ver)
		qd_set(&device, fw_ver, ib->attrs.fw_ver);
	if (parent && parent->bus)
		qd_set(&device, parent, dev_name(parent));
	if (parent && dev_to_node(parent) != NUMA_NO_NODE)
		qd_set(&device, numa_node, dev_to_node(parent));
	describe_netns(ib, &device);
	qd_set(&device, unregistering, mutex_is_locked(&dev->ib->unregistration_lock));
	qd_set(&device, references, refcount_read(&ib->refcount));
	qd_set(&device, unavailable,
	       qd_restrack_is_supported(ib) ? qd_check_reader(&rdma_device) : QD_NO_LAYOUT);
	qd_describe_driver_structs(rdma_device.structs, &device);
	put(buf, &qd_device_schema, &device);
}

void qd_describe_device(const struct qd_live_device *dev, qd_put_fn *put, struct qd_buf *buf)
{
	unsigned int port;

	put_device_record(dev, put, buf);
	rdma_for_each_port(dev->ib, port) {
		put_port(dev->ib, port, put, buf);
		put_gids(dev->ib, port, put, buf);
	}
}
