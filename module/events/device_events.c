// SPDX-License-Identifier: GPL-2.0
/* Decodes struct ib_event, and records the events of ports and devices. */
#include <linux/slab.h>

#include "compat/compat.h"
#include "device_events.h"
#include "history.h"
#include "live/devices.h"
#include "live/kprobes.h"
#include "live/target.h"

#define QP_EVENTS                                                                          \
	(BIT(IB_EVENT_QP_FATAL) | BIT(IB_EVENT_QP_REQ_ERR) | BIT(IB_EVENT_QP_ACCESS_ERR) | \
	 BIT(IB_EVENT_COMM_EST) | BIT(IB_EVENT_SQ_DRAINED) | BIT(IB_EVENT_PATH_MIG) |      \
	 BIT(IB_EVENT_PATH_MIG_ERR) | BIT(IB_EVENT_QP_LAST_WQE_REACHED))
#define CQ_EVENTS BIT(IB_EVENT_CQ_ERR)
#define SRQ_EVENTS (BIT(IB_EVENT_SRQ_ERR) | BIT(IB_EVENT_SRQ_LIMIT_REACHED))
#define PORT_EVENTS                                                                       \
	(BIT(IB_EVENT_PORT_ACTIVE) | BIT(IB_EVENT_PORT_ERR) | BIT(IB_EVENT_LID_CHANGE) |  \
	 BIT(IB_EVENT_PKEY_CHANGE) | BIT(IB_EVENT_SM_CHANGE) | BIT(IB_EVENT_GID_CHANGE) | \
	 BIT(IB_EVENT_CLIENT_REREGISTER))
#define ROUTINE_EVENTS                                                                         \
	(BIT(IB_EVENT_COMM_EST) | BIT(IB_EVENT_SQ_DRAINED) | BIT(IB_EVENT_SRQ_LIMIT_REACHED) | \
	 BIT(IB_EVENT_QP_LAST_WQE_REACHED) | BIT(IB_EVENT_GID_CHANGE) |                        \
	 BIT(QD_EVENT_DEVICE_SPEED_CHANGE))

static DEFINE_XARRAY(handlers); /* indexed by ib_device.index */
static bool watcher_registered, is_stopping, handler_failed;

/* A driver can pass an element of the wrong type, so validate @res before following pointers. */
static bool has_restrack_type(const struct rdma_restrack_entry *res, enum rdma_restrack_type type)
{
	struct rdma_restrack_entry copy;

	return qd_read_memory(&copy, res, sizeof(copy)) && copy.valid && copy.type == type;
}

static void set_event_element(struct qd_event_entry *entry, const struct ib_event *event,
			      u32 event_bit)
{
	const typeof(event->element) *element = &event->element;
	const struct ib_qp *qp;

	/* For a shared XRC QP, element->qp is a handle, and real_qp is the QP. */
	if ((event_bit & QP_EVENTS) && qd_read_member(&qp, element->qp, real_qp) &&
	    has_restrack_type(&qp->res, RDMA_RESTRACK_QP)) {
		qd_event_entry_init_qp(entry, QD_KIND_ASYNC, qp);
	} else if ((event_bit & CQ_EVENTS) &&
		   has_restrack_type(&element->cq->res, RDMA_RESTRACK_CQ)) {
		qd_set(&entry->event, cqn, element->cq->res.id);
		qd_event_entry_set_owner(entry, &element->cq->res);
	} else if ((event_bit & SRQ_EVENTS) &&
		   has_restrack_type(&element->srq->res, RDMA_RESTRACK_SRQ)) {
		qd_set(&entry->event, srqn, element->srq->res.id);
		qd_event_entry_set_owner(entry, &element->srq->res);
	} else if (event_bit & PORT_EVENTS) {
		qd_set(&entry->event, port, element->port_num);
	}
}

void qd_record_async_event(const struct ib_event *event)
{
	u32 event_bit = (u32)event->event < BITS_PER_TYPE(event_bit) ? BIT(event->event) : 0;
	struct qd_event_entry entry;

	qd_event_entry_init(&entry, QD_KIND_ASYNC, event->device);
	set_event_element(&entry, event, event_bit);
	qd_set(&entry.event, async_event, event->event);
	if (!(event_bit & ROUTINE_EVENTS))
		qd_set(&entry.event, notable, true);
	qd_history_add(&entry);
}

static void on_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	qd_record_async_event(event);
}

static void record_removal(const struct ib_device *ib)
{
	struct qd_event_entry entry;

	qd_event_entry_init(&entry, QD_KIND_REMOVAL, ib);
	qd_set(&entry.event, notable, true);
	qd_history_add(&entry);
}

static int on_disable_device(struct kprobe *kp, struct pt_regs *regs)
{
	record_removal(qd_get_argument(regs, 0));
	return 0;
}

/*
 * disable_device() is also called when a device moves to another network namespace. The module
 * prefix is needed because a driver may have a function of the same name.
 */
static struct qd_probe removal_probe = QD_KPROBE("ib_core:disable_device", on_disable_device);

static int QD_CLASS_CALLBACK(add_device_handler, device)
{
	struct ib_device *ib = qd_to_ib_device(device);
	struct ib_event_handler *handler;

	if (!ib)
		return 0;
	handler = kzalloc(sizeof(*handler), GFP_KERNEL);
	if (!handler || xa_insert(&handlers, ib->index, handler, GFP_KERNEL)) {
		kfree(handler);
		WRITE_ONCE(handler_failed, true);
		return -ENOMEM;
	}
	INIT_IB_EVENT_HANDLER(handler, ib, on_device_event);
	ib_register_event_handler(handler);
	return 0;
}

static void QD_CLASS_CALLBACK(remove_device_handler, device)
{
	struct ib_device *ib = qd_to_ib_device(device);
	struct ib_event_handler *handler = ib ? xa_erase(&handlers, ib->index) : NULL;

	if (!handler)
		return;
	ib_unregister_event_handler(handler);
	kfree(handler);
	/* If removal_probe did not record the start of the removal, record its end. */
	if (!READ_ONCE(is_stopping) &&
	    !(READ_ONCE(removal_probe.registered) && qd_probes_are_armed()))
		record_removal(ib);
}

static struct class_interface watcher = {
	.add_dev = add_device_handler,
	.remove_dev = remove_device_handler,
};

static void start_device_events(void)
{
	qd_register_probe(&removal_probe);
	watcher_registered = !qd_register_device_watcher(&watcher);
}

static void stop_device_events(void)
{
	WRITE_ONCE(is_stopping, true);
	if (watcher_registered)
		class_interface_unregister(&watcher);
	qd_unregister_probe(&removal_probe);
}

static void report_device_losses(struct qd_history *history)
{
	if (!watcher_registered || READ_ONCE(handler_failed))
		history->unrecorded |= QD_FROM_DEVICE;
}

const struct qd_event_source qd_device_events = {
	.start = start_device_events,
	.stop = stop_device_events,
	.report_losses = report_device_losses,
};
