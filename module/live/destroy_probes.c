// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "compat/compat.h"
#include "destroy_probes.h"
#include "kprobes.h"

#define SLOT_COUNT QD_MAX_CONCURRENT_CALLS

/* Not in kretprobe_instance.data, which is freed with no callback when a probe or a task ends. */
static const struct rdma_restrack_entry *slots[SLOT_COUNT];
static DECLARE_BITMAP(used_slots, SLOT_COUNT);
static DEFINE_RAW_SPINLOCK(slots_lock);
static bool overflowed;

/* Returns nonzero to skip the return handler. */
static int record_destroy(struct kretprobe_instance *instance,
			  const struct rdma_restrack_entry *res, const void *uobject)
{
	unsigned long flags, *slot = (void *)instance->data;

	if (uobject)
		return 1;
	raw_spin_lock_irqsave(&slots_lock, flags);
	*slot = find_first_zero_bit(used_slots, SLOT_COUNT);
	if (*slot < SLOT_COUNT) {
		__set_bit(*slot, used_slots);
		slots[*slot] = res;
	} else {
		WRITE_ONCE(overflowed, true);
	}
	raw_spin_unlock_irqrestore(&slots_lock, flags);
	return *slot >= SLOT_COUNT;
}

static int handle_destroy_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const unsigned long *slot = (void *)instance->data;
	unsigned long flags;

	raw_spin_lock_irqsave(&slots_lock, flags);
	__clear_bit(*slot, used_slots);
	raw_spin_unlock_irqrestore(&slots_lock, flags);
	return 0;
}

static int handle_qp_destroy(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_qp *qp = qd_get_argument(regs, 0);

	return record_destroy(instance, &qp->res, qp->uobject);
}

static int handle_cq_destroy(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_cq *cq = qd_get_argument(regs, 0);

	return record_destroy(instance, &cq->res, cq->uobject);
}

static int handle_srq_destroy(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_srq *srq = qd_get_argument(regs, 0);

	return record_destroy(instance, &srq->res, srq->uobject);
}

static struct qd_probe probes[] = {
	QD_KRETPROBE("ib_destroy_qp_user", handle_qp_destroy, handle_destroy_return, unsigned long),
	QD_KRETPROBE("ib_destroy_cq_user", handle_cq_destroy, handle_destroy_return, unsigned long),
	QD_KRETPROBE("ib_free_cq", handle_cq_destroy, handle_destroy_return, unsigned long),
	QD_KRETPROBE("ib_destroy_srq_user", handle_srq_destroy, handle_destroy_return,
		     unsigned long),
};

bool qd_is_destroy_in_progress(const struct rdma_restrack_entry *res)
{
	unsigned long flags, slot;
	bool found = false;

	raw_spin_lock_irqsave(&slots_lock, flags);
	for_each_set_bit(slot, used_slots, SLOT_COUNT)
		found |= slots[slot] == res;
	raw_spin_unlock_irqrestore(&slots_lock, flags);
	return found;
}

bool qd_destroy_probes_are_reliable(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!probes[i].registered || qd_count_missed_calls(&probes[i]))
			return false;
	return !READ_ONCE(overflowed) && qd_probes_are_armed();
}

void __init qd_destroy_probes_init(void)
{
	int err = 0;

	for (size_t i = 0; QD_RESTRACK_DEL_AFTER_FREE && !err && i < ARRAY_SIZE(probes); i++)
		err = qd_register_probe(&probes[i]);
	if (err)
		pr_notice(
			KBUILD_MODNAME
			": cannot register destroy probes (error %d); kernel users' rings are not shown\n",
			err);
}

void qd_destroy_probes_exit(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		qd_unregister_probe(&probes[i]);
}
