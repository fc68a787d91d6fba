// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "kprobes.h"

int qd_register_probe(struct qd_probe *probe)
{
	struct kprobe *kp = &probe->kretprobe.kp;
	int err;

	if (probe->registered)
		return 0;
	/* Clear what an earlier registration left. */
	if (kp->symbol_name)
		kp->addr = NULL;
	kp->flags = 0;
	err = probe->kretprobe.handler ? register_kretprobe(&probe->kretprobe) :
					 register_kprobe(kp);
	WRITE_ONCE(probe->registered, !err);
	return err;
}

void qd_unregister_probe(struct qd_probe *probe)
{
	if (!probe->registered)
		return;
	WRITE_ONCE(probe->registered, false);
	if (probe->kretprobe.handler)
		unregister_kretprobe(&probe->kretprobe);
	else
		unregister_kprobe(&probe->kretprobe.kp);
}

/* kprobes/enabled and kernel.ftrace_enabled have no notifier, so call a probed function. */
static noinline void probe_test_target(bool *fired)
{
	barrier_data(fired);
}

static int handle_test_call(struct kprobe *kp, struct pt_regs *regs)
{
	*(bool *)regs_get_kernel_argument(regs, 0) = true;
	return 0;
}

static struct qd_probe test_probe = {
	.kretprobe.kp.addr = (kprobe_opcode_t *)probe_test_target,
	.kretprobe.kp.pre_handler = handle_test_call,
};

bool qd_probes_are_armed(void)
{
	void (*call)(bool *fired) = probe_test_target;
	bool fired = false;

	/* Otherwise the compiler may call a clone, which has no probe. */
	OPTIMIZER_HIDE_VAR(call);
	call(&fired);
	return fired;
}

void __init qd_probes_init(void)
{
	int err = qd_register_probe(&test_probe);

	if (err)
		pr_notice(KBUILD_MODNAME
			  ": no kprobes (error %d); the events file lists what is not recorded\n",
			  err);
}

void qd_probes_exit(void)
{
	qd_unregister_probe(&test_probe);
}
