// SPDX-License-Identifier: GPL-2.0
/*
 * Async events of QPs, CQs and SRQs. A driver calls an object's event handler directly, so there is
 * no common function to probe. The handlers of ib_uverbs are probed by name, and those of kernel
 * users by the addresses that are found in their QPs.
 */
#include <linux/module.h>
#include <linux/ptrace.h>

#include "async_events.h"
#include "compat/compat.h"
#include "device_events.h"
#include "live/devices.h"
#include "live/kprobes.h"
#include "live/restrack.h"

static int on_handler_entry(struct kprobe *kp, struct pt_regs *regs)
{
	qd_record_async_event(qd_get_argument(regs, 0));
	return 0;
}

static struct qd_probe uverbs_probes[] = {
	QD_KPROBE("ib_uverbs_qp_event_handler", on_handler_entry),
	QD_KPROBE("ib_uverbs_cq_event_handler", on_handler_entry),
	QD_KPROBE("ib_uverbs_srq_event_handler", on_handler_entry),
};

static struct handler_slot {
	void *handler; /* NULL if the slot is free; claimed with cmpxchg(), not probes_lock */
	struct qd_probe probe;
	bool registration_failed;
} kernel_handlers[32];

static DEFINE_MUTEX(probes_lock);
static bool uverbs_probe_failed, slots_exhausted, has_module_notifier;
static u64 missed_by_removed_probes;

static void register_kernel_probes(struct work_struct *work)
{
	mutex_lock(&probes_lock);
	for (struct handler_slot *slot = kernel_handlers;
	     slot < kernel_handlers + ARRAY_SIZE(kernel_handlers); slot++) {
		struct kprobe *kp = &slot->probe.kretprobe.kp;

		if (kp->addr || !READ_ONCE(slot->handler))
			continue;
		kp->addr = slot->handler;
		kp->pre_handler = on_handler_entry;
		WRITE_ONCE(slot->registration_failed, qd_register_probe(&slot->probe) != 0);
	}
	mutex_unlock(&probes_lock);
}

static DECLARE_WORK(register_work, register_kernel_probes);

static bool is_handler_known(const void *handler)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_handlers); i++)
		if (READ_ONCE(kernel_handlers[i].handler) == handler)
			return true;
	return false;
}

static void add_kernel_handler(void *handler)
{
	if (!handler || is_handler_known(handler))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(kernel_handlers); i++) {
		const void *previous = cmpxchg(&kernel_handlers[i].handler, NULL, handler);

		if (!previous || previous == handler) {
			queue_work(qd_unbound_wq, &register_work);
			return;
		}
	}
	WRITE_ONCE(slots_exhausted, true);
}

/* Requires the module notifier: after an unload, a handler's address could belong to other code. */
void qd_probe_qp_handlers(const struct ib_qp *qp)
{
	if (!has_module_notifier)
		return;
	/* An XRC target looks like a kernel QP, but uses ib_uverbs' handler, which has a probe. */
	if (qp->qp_type == IB_QPT_XRC_TGT)
		return;
	add_kernel_handler(qd_qp_event_handler(qp));
	if (qp->send_cq)
		add_kernel_handler(qp->send_cq->event_handler);
	if (qp->recv_cq)
		add_kernel_handler(qp->recv_cq->event_handler);
	if (qp->srq)
		add_kernel_handler(qp->srq->event_handler);
}

/*
 * Probes the handlers of the next QP, and advances *@key and *@id. Returns false after the last
 * device.
 */
static bool scan_next_qp(u32 *key, u32 *id)
{
	const struct qd_live_device *dev = qd_lock_next_device(*key);
	struct rdma_restrack_entry *res = NULL;
	bool has_more;

	if (!dev)
		return false;
	has_more = qd_restrack_find(dev->ib, QD_REC_QP, id, U32_MAX, &res) && *id != U32_MAX;
	if (res && rdma_is_kernel_res(res))
		qd_probe_qp_handlers(container_of(res, struct ib_qp, res));
	if (res)
		rdma_restrack_put(res);
	*key = dev->key + !has_more;
	*id = has_more ? *id + 1 : 0;
	qd_unlock_device(dev);
	return true;
}

/* -ENOENT for the first symbol means that ib_uverbs is not loaded, so no event can be missed. */
static void register_uverbs_probes(void)
{
	uverbs_probe_failed = false;
	for (size_t i = 0; i < ARRAY_SIZE(uverbs_probes); i++) {
		int err = qd_register_probe(&uverbs_probes[i]);

		if (err == -ENOENT && !i)
			return;
		uverbs_probe_failed |= !!err;
	}
}

static bool is_in_module(const void *address, const struct module *module)
{
	return address && (!module || within_module((unsigned long)address, module));
}

static void remove_probe(struct qd_probe *probe)
{
	qd_unregister_probe(probe);
	missed_by_removed_probes += qd_count_missed_calls(probe);
	probe->kretprobe.kp.nmissed = 0;
	probe->kretprobe.kp.addr = NULL;
}

/* Removes all probes if @module is NULL. */
static void remove_module_probes(const struct module *module)
{
	for (size_t i = 0; i < ARRAY_SIZE(uverbs_probes); i++)
		if (is_in_module(uverbs_probes[i].kretprobe.kp.addr, module))
			remove_probe(&uverbs_probes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(kernel_handlers); i++) {
		if (!is_in_module(READ_ONCE(kernel_handlers[i].handler), module))
			continue;
		remove_probe(&kernel_handlers[i].probe);
		WRITE_ONCE(kernel_handlers[i].handler, NULL);
	}
}

static int handle_module_event(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	mutex_lock(&probes_lock);
	if (state == MODULE_STATE_COMING && !strcmp(module->name, "ib_uverbs"))
		register_uverbs_probes();
	else if (state == MODULE_STATE_GOING)
		remove_module_probes(module);
	mutex_unlock(&probes_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = handle_module_event };

static void start_async_events(void)
{
	has_module_notifier = !register_module_notifier(&module_notifier);
	mutex_lock(&probes_lock);
	register_uverbs_probes();
	mutex_unlock(&probes_lock);
	for (u32 key = 0, id = 0; scan_next_qp(&key, &id);)
		cond_resched();
}

static void stop_async_events(void)
{
	cancel_work_sync(&register_work);
	mutex_lock(&probes_lock);
	remove_module_probes(NULL);
	mutex_unlock(&probes_lock);
	unregister_module_notifier(&module_notifier);
	/* ib_uverbs may have been loaded before the notifier was unregistered. */
	remove_module_probes(NULL);
}

/* Does not take probes_lock: its holder can block in kprobe registration. */
static void report_async_losses(struct qd_history *history)
{
	history->missed += READ_ONCE(missed_by_removed_probes);
	for (size_t i = 0; i < ARRAY_SIZE(uverbs_probes); i++)
		history->missed += qd_count_missed_calls(&uverbs_probes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(kernel_handlers); i++) {
		history->missed += qd_count_missed_calls(&kernel_handlers[i].probe);
		if (READ_ONCE(kernel_handlers[i].handler) &&
		    READ_ONCE(kernel_handlers[i].registration_failed))
			history->unrecorded |= QD_FROM_KERNEL_ASYNC;
	}
	if (READ_ONCE(uverbs_probe_failed) || !has_module_notifier)
		history->unrecorded |= QD_FROM_USER_ASYNC;
	if (READ_ONCE(slots_exhausted) || !has_module_notifier)
		history->unrecorded |= QD_FROM_KERNEL_ASYNC;
}

const struct qd_event_source qd_async_events = {
	.start = start_async_events,
	.stop = stop_async_events,
	.report_losses = report_async_losses,
};
