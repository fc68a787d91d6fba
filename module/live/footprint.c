// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <net/udp.h>

#include "cm.h"
#include "footprint.h"
#include "shared/snapshot/reader.h"
#include "uverbs.h"

/* Returns 0 if it is unknown. A driver registers the size of each struct except its MR's. */
static size_t get_struct_size(const struct qd_rdma_device *device, enum qd_record_type type)
{
	const struct ib_device *ib = qd_to_pointer(device->address);

	switch (type) {
	case QD_REC_QP:
		return ib->ops.size_ib_qp;
	case QD_REC_CQ:
		return ib->ops.size_ib_cq;
	case QD_REC_SRQ:
		return ib->ops.size_ib_srq;
	case QD_REC_PD:
		return ib->ops.size_ib_pd;
	case QD_REC_CTX:
		return ib->ops.size_ib_ucontext;
	case QD_REC_CM_ID:
		return qd_get_cm_struct_size();
	default:
		return qd_get_driver_struct_size(device->structs, type);
	}
}

/* Adds what a software driver needs to keep each ring in vmalloc memory that a process maps. */
static void add_queue_overhead(struct qd_footprint *footprint, const struct qd_rdma_device *device,
			       enum qd_record_type type)
{
	struct qd_queue_overhead overhead = device->driver->get_queue_overhead(device);
	size_t mapping_size = overhead.mapping_struct_size ?: sizeof(struct rdma_user_mmap_entry);
	unsigned int ring_count = qd_object_types[type].ring_count;

	footprint->bytes += ring_count * (kmalloc_size_roundup(overhead.ring_struct_size) +
					  sizeof(struct vmap_area) +
					  kmalloc_size_roundup(sizeof(struct vm_struct)));
	footprint->user_bytes +=
		ring_count * (kmalloc_size_roundup(mapping_size) + sizeof(struct vm_area_struct));
	if (ring_count && overhead.ring_header_size)
		qd_set(footprint, ring_head_bytes, overhead.ring_header_size);
	if (type == QD_REC_QP && overhead.has_udp_socket)
		footprint->bytes += L1_CACHE_ALIGN(sizeof(struct socket_alloc)) +
				    L1_CACHE_ALIGN(sizeof(struct udp_sock));
}

void qd_put_footprints(struct qd_buf *buf, const struct qd_live_device *dev)
{
	struct qd_rdma_device device = qd_get_rdma_device(dev);

	for (enum qd_record_type type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++) {
		size_t size = get_struct_size(&device, type);
		struct qd_footprint footprint = {};

		qd_set(&footprint, object, qd_find_schema(type)->name);
		if (size)
			qd_set(&footprint, bytes, kmalloc_size_roundup(size));
		qd_set(&footprint, user_bytes, kmalloc_size_roundup(qd_get_uobject_size(type)));
		if (size && !qd_check_reader(&device) && device.driver->get_queue_overhead)
			add_queue_overhead(&footprint, &device, type);
		qd_put_record(buf, &qd_footprint_schema, &footprint);
	}
}
