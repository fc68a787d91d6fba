// SPDX-License-Identifier: GPL-2.0
#include "views.h"

#include "render/json/cpu.h"
#include "render/json/events.h"
#include "render/json/memory.h"
#include "render/text/cpu.h"
#include "render/text/device.h"
#include "render/text/events.h"
#include "render/text/lists.h"
#include "render/text/memory.h"

/* clang-format off */
const struct qd_show_view qd_show_views[QD_VIEW_COUNT] = {
	[QD_VIEW_QP] = {
		.name = "qp",
		.summary = "queue pairs and the occupancy of their rings",
		.type = QD_REC_QP,
		.print = qd_print_object_list,
	},
	[QD_VIEW_CQ] = {
		.name = "cq",
		.summary = "completion queues, their arm state and blocked threads",
		.type = QD_REC_CQ,
		.print = qd_print_object_list,
	},
	[QD_VIEW_SRQ] = {
		.name = "srq",
		.summary = "shared receive queues",
		.type = QD_REC_SRQ,
		.print = qd_print_object_list,
	},
	[QD_VIEW_MR] = {
		.name = "mr",
		.summary = "memory regions and their keys",
		.type = QD_REC_MR,
		.print = qd_print_object_list,
	},
	[QD_VIEW_CM] = {
		.name = "cm",
		.summary = "connection manager ids",
		.type = QD_REC_CM_ID,
		.print = qd_print_object_list,
	},
	[QD_VIEW_DEVICE] = {
		.name = "device",
		.summary = "devices, their ports and addresses",
		.type = QD_REC_DEVICE,
		.print = qd_print_device_view,
	},
	[QD_VIEW_MEM] = {
		.name = "mem",
		.summary = "memory usage by QP, process, kernel user and cgroup",
		.type = QD_REC_FOOTPRINT,
		.needs_all_objects = true,
		.print = qd_print_memory_view,
		.write_json = qd_json_write_memory_view,
	},
	[QD_VIEW_CPU] = {
		.name = "cpu",
		.summary = "CPU usage by thread, and NUMA placement relative to the adapter",
		.needs_cpu_counters = true,
		.print = qd_print_cpu_view,
		.write_json = qd_json_write_cpu_view,
	},
	[QD_VIEW_EVENTS] = {
		.name = "events",
		.summary = "event history: state changes, destroys, async and CM events",
		.type = QD_REC_EVENT,
		.shows_history = true,
		.print = qd_print_events_view,
		.write_json = qd_json_write_events_view,
	},
};

/* clang-format on */
