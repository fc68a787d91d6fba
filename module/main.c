// SPDX-License-Identifier: GPL-2.0
/* Module initialization and exit. */
#include <linux/module.h>

#include "events/events.h"
#include "fs/mount.h"
#include "live/channel_waiters.h"
#include "live/cm.h"
#include "live/destroy_probes.h"
#include "live/devices.h"
#include "live/host.h"
#include "live/kprobes.h"
#include "live/layout.h"
#include "live/restrack.h"
#include "live/target.h"
#include "live/uverbs.h"

static struct qd_module_layout *const core_layouts[] = {
	&qd_restrack_layout, &qd_uverbs_layout, &qd_cm_layout,
	&qd_iw_cm_layout,    &qd_epoll_layout,	NULL,
};

static int __init qd_init(void)
{
	int err;

	qd_target_init();
	qd_host_init();
	qd_layouts_init(core_layouts);
	err = qd_devices_init();
	if (err)
		goto exit_layouts;
	err = qd_mount_init();
	if (err)
		goto exit_devices;
	/*
	 * No step below may fail: unregistering a kprobe allocates memory, so it cannot be part of
	 * an error path.
	 */
	qd_probes_init();
	qd_destroy_probes_init();
	qd_events_init();
	return 0;

exit_devices:
	qd_devices_exit();
exit_layouts:
	qd_layouts_exit();
	return err;
}

static void __exit qd_exit(void)
{
	qd_mount_exit();
	qd_events_exit();
	qd_destroy_probes_exit();
	qd_probes_exit();
	qd_devices_exit();
	qd_layouts_exit();
}

module_init(qd_init);
module_exit(qd_exit);

MODULE_DESCRIPTION("RDMA queues under debugfs");
MODULE_LICENSE("GPL");
MODULE_VERSION(QD_VERSION);
