// SPDX-License-Identifier: GPL-2.0
/*
 * A model of a ConnectX InfiniBand adapter with one port, looped back on itself, on which the
 * unmodified mlx5_core, mlx5_ib and libmlx5 run. tests/lib/mlx5.sh brings it up.
 *
 * Controls, in /sys/module/mlx5_model/parameters:
 *
 *   stall=1          execute no send WQE, except for the driver's UMRs
 *   stall_qpn=N      the same for one QP; 0 for none
 *   fail_qpn=N       this QP's next send completes in error, stalled or not, and the rest flush
 *   syndrome=N       of that error; 0x15, transport retries exceeded, by default
 *   vendor_syndrome=N
 *   fatal_qpn=N      this QP goes to the error state at once, with an asynchronous event
 *   hang=1           firmware completes no command until this is cleared
 *   commands         the number of completed commands, except DESTROY_MKEY, which the driver's
 *                    MR cache issues from a timer
 *   lid=N            the port's LID, at load
 *   resource_dump=0  at load: firmware too old for netlink's raw queries
 *   payload=1        at load: sends, writes and reads copy their data, as UCX needs. The driver
 *                    then registers MRs by command instead of by UMR. Access is not checked
 *   dc=1             at load: DC initiators and targets
 *
 * An RC send waits while its peer has no receive, is not ready, or expects another PSN or LID.
 * Unless rnr_retry is 7, or the timeout 0, it then fails after RETRY_TIMEOUT. A full CQ overruns.
 * CQEs are 128 bytes, or compressed, on the CQs that were created so. By default no payload is
 * copied, except inline data that is scattered to the receiver's CQE. DEVX queues run like any other.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include "model.h"

#define MIN_SLEEP_US 50
#define MAX_SLEEP_US 10000

struct controls controls = {
	.syndrome = MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR,
	.vendor_syndrome = 0x81,
	.lid = 1,
	.resource_dump = true,
};

module_param_named(stall, controls.stall, bool, 0644);
module_param_named(stall_qpn, controls.stall_qpn, uint, 0644);
module_param_named(fail_qpn, controls.fail_qpn, uint, 0644);
module_param_named(syndrome, controls.syndrome, uint, 0644);
module_param_named(vendor_syndrome, controls.vendor_syndrome, uint, 0644);
module_param_named(fatal_qpn, controls.fatal_qpn, uint, 0644);
module_param_named(hang, controls.hang, bool, 0644);
module_param_named(commands, controls.commands, uint, 0444);
module_param_named(lid, controls.lid, uint, 0444);
module_param_named(resource_dump, controls.resource_dump, bool, 0444);
module_param_named(payload, controls.payload, bool, 0444);
module_param_named(dc, controls.dc, bool, 0444);

static struct task_struct *thread;

/* Writes to the BAR cannot be trapped, so doorbells are polled: less often while they are idle. */
struct poller {
	bool (*poll)(void);
	ktime_t last_busy, next_poll;
};

static void poll_if_due(struct poller *poller)
{
	ktime_t start = ktime_get(), end;
	s64 sleep_us;

	if (ktime_before(start, poller->next_poll))
		return;
	if (poller->poll())
		poller->last_busy = ktime_get();
	end = ktime_get();
	sleep_us = clamp_t(s64, ktime_us_delta(end, poller->last_busy) / 4, 0, MAX_SLEEP_US);

	/* Thousands of idle QPs take long to scan. Limit the scan's share of CPU time. */
	if (sleep_us > MIN_SLEEP_US)
		sleep_us = max(sleep_us,
			       min_t(s64, 30 * ktime_us_delta(end, start), 10 * MAX_SLEEP_US));
	poller->next_poll = ktime_add_us(end, sleep_us);
}

static int run_adapter(void *unused)
{
	struct mlx5_init_seg __iomem *segment = bar;
	struct poller firmware = { cmdq_process_commands }, queues = { qps_process_work };
	u32 heartbeat = 0;
	s64 sleep_us;

	while (!kthread_should_stop()) {
		iowrite32be(++heartbeat % ID_MASK, &segment->health_counter);
		poll_if_due(&firmware);
		poll_if_due(&queues);
		sleep_us = ktime_us_delta(min(firmware.next_poll, queues.next_poll), ktime_get());
		sleep_us = max_t(s64, sleep_us, MIN_SLEEP_US);
		usleep_range_state(sleep_us, sleep_us + sleep_us / 4, TASK_IDLE);
	}
	return 0;
}

static int __init model_init(void)
{
	int err = function_create();

	if (err)
		return err;
	cmdq_reset();
	thread = kthread_run(run_adapter, NULL, KBUILD_MODNAME);
	if (IS_ERR(thread)) {
		function_remove();
		function_release();
		return PTR_ERR(thread);
	}
	function_enable_binding();
	return 0;
}

static void __exit model_exit(void)
{
	/* The driver needs firmware to take the device down. */
	controls.hang = false;
	function_remove();
	kthread_stop(thread);
	firmware_release();
	function_release();
}

module_init(model_init);
module_exit(model_exit);
MODULE_DESCRIPTION("A model of a ConnectX adapter, for tests");
MODULE_LICENSE("GPL");
