// SPDX-License-Identifier: GPL-2.0
/* CM events, from the cm_event_handler tracepoint, which exists only while rdma_cm is loaded. */
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <rdma/rdma_cm.h>

#include "cm_events.h"
#include "history.h"
#include "live/cm.h"
#include "live/layout.h"

#define CM_MODULE_NAME "rdma_cm"

#define ERROR_EVENTS                                                                    \
	(BIT(QD_CME_ADDR_ERROR) | BIT(QD_CME_ROUTE_ERROR) | BIT(QD_CME_CONNECT_ERROR) | \
	 BIT(QD_CME_UNREACHABLE) | BIT(QD_CME_REJECTED) | BIT(QD_CME_DEVICE_REMOVAL) |  \
	 BIT(QD_CME_MULTICAST_ERROR) | BIT(QD_CME_ADDR_CHANGE) | BIT(QD_CME_ADDRINFO_ERROR))

static_assert((int)QD_CME_TIMEWAIT_EXIT == (int)RDMA_CM_EVENT_TIMEWAIT_EXIT);

struct rdma_id_private;

static struct tracepoint *attached_tracepoint;
static bool has_module_notifier, attach_failed;

/* Returns false for a listener, whose CONNECT_REQUEST duplicates the event of its child id. */
static bool init_cm_entry(struct qd_event_entry *entry, const void *id_priv)
{
	const struct rdma_restrack_entry *res = qd_get_cm_restrack_entry(id_priv);
	struct qd_event *event = &entry->event;
	struct qd_cm_id id = {};

	qd_event_entry_init(entry, QD_KIND_CM, qd_describe_cm_id(&id, id_priv));
	qd_event_entry_set_owner(entry, res);
	if (res->valid)
		qd_set(event, cm_idn, res->id);
	if (qd_has(&id, lqpn))
		qd_set(event, lqpn, id.lqpn);
	if (qd_has(&id, src_addr))
		qd_set(event, src_addr, id.src_addr);
	if (qd_has(&id, dst_addr))
		qd_set(event, dst_addr, id.dst_addr);
	return id.state != QD_CM_LISTEN;
}

static void on_cm_event(void *data, const struct rdma_id_private *id_priv,
			const struct rdma_cm_event *cm)
{
	struct qd_event_entry entry;

	if (!qd_layout_is_usable(&qd_cm_layout)) {
		qd_event_entry_init(&entry, QD_KIND_CM, NULL);
		qd_set(&entry.event, unavailable, QD_NO_LAYOUT);
	} else if (!init_cm_entry(&entry, id_priv) && cm->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		return;
	}
	qd_set(&entry.event, cm_event, cm->event);
	if (cm->status)
		qd_set(&entry.event, cm_status, cm->status);
	if ((u32)cm->event > QD_CME_INTERNAL || (BIT(cm->event) & ERROR_EVENTS))
		qd_set(&entry.event, notable, true);
	qd_history_add(&entry);
}

static void attach_if_cm_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "cm_event_handler") &&
	    !tracepoint_probe_register(tracepoint, on_cm_event, NULL))
		attached_tracepoint = tracepoint;
}

static void detach_tracepoint(void)
{
	if (!attached_tracepoint)
		return;
	tracepoint_probe_unregister(attached_tracepoint, on_cm_event, NULL);
	tracepoint_synchronize_unregister();
	attached_tracepoint = NULL;
}

/* Also called for each loaded module when the notifier is registered or unregistered. */
static int handle_tracepoint_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = ((const struct tp_module *)data)->mod;

	if (strcmp(module->name, CM_MODULE_NAME))
		return NOTIFY_DONE;
	detach_tracepoint();
	for (unsigned int i = 0; state == MODULE_STATE_COMING && i < module->num_tracepoints; i++)
		attach_if_cm_tracepoint(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), NULL);
	WRITE_ONCE(attach_failed, state == MODULE_STATE_COMING && !attached_tracepoint);
	return NOTIFY_OK;
}

/* Resolves rdma_cm's layout on load, since an event can arrive before any file is opened. */
static int handle_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_LIVE && !strcmp(((struct module *)module)->name, CM_MODULE_NAME))
		qd_resolve_layouts();
	return NOTIFY_OK;
}

static struct notifier_block tracepoint_notifier = { .notifier_call = handle_tracepoint_module };
static struct notifier_block module_notifier = { .notifier_call = handle_module_event };

static void start_cm_events(void)
{
	for_each_kernel_tracepoint(attach_if_cm_tracepoint, NULL);
	register_module_notifier(&module_notifier);
	has_module_notifier = !register_tracepoint_module_notifier(&tracepoint_notifier);
}

static void stop_cm_events(void)
{
	if (has_module_notifier)
		unregister_tracepoint_module_notifier(&tracepoint_notifier);
	unregister_module_notifier(&module_notifier);
	detach_tracepoint();
}

static void report_cm_losses(struct qd_history *history)
{
	if (!has_module_notifier || READ_ONCE(attach_failed))
		history->unrecorded |= QD_FROM_CM;
}

const struct qd_event_source qd_cm_events = {
	.start = start_cm_events,
	.stop = stop_cm_events,
	.report_losses = report_cm_losses,
};
