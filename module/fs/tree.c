// SPDX-License-Identifier: GPL-2.0
/* The table of directories and files, and lookup in it. */
#include "dump_file.h"
#include "layout_file.h"
#include "live/devices.h"
#include "live/restrack.h"
#include "text_files.h"
#include "tree.h"

/* Row indices of the directories. Rows of files follow them. */
enum {
	ROOT,
	DEVICE,
	QPS,
	CQS,
	SRQS,
	MRS,
	QP,
	CQ,
	SRQ,
	MR
};

/* A row without @name has one instance per object of @type, or per device if @type is 0. */
/* clang-format off */
static const struct node_row {
	u8 parent;
	const char *name;
	const struct qd_file_ops *ops;
	enum qd_record_type type;
	enum qd_ring_kind ring;
} node_table[] = {
	[DEVICE] = { ROOT },
	[QPS] =	{ DEVICE, "qp" },
	[CQS] =	{ DEVICE, "cq" },
	[SRQS] = { DEVICE, "srq" },
	[MRS] =	{ DEVICE, "mr" },
	[QP] =	{ QPS,	.type = QD_REC_QP },
	[CQ] =	{ CQS,	.type = QD_REC_CQ },
	[SRQ] =	{ SRQS,	.type = QD_REC_SRQ },
	[MR] =	{ MRS,	.type = QD_REC_MR },

	{ ROOT,		"dump",		&qd_dump_file },
	{ ROOT,		"glance",	&qd_brief_dump_file },
	{ ROOT,		"events",	&qd_events_file },

	{ DEVICE,	"state",	&qd_device_file },
	{ DEVICE,	"dump",		&qd_dump_file },
	{ DEVICE,	"layout",	&qd_layout_file },
	{ DEVICE,	"busy",		&qd_busy_file },
	{ DEVICE,	"qps",		&qd_list_file,	QD_REC_QP },
	{ DEVICE,	"cqs",		&qd_list_file,	QD_REC_CQ },
	{ DEVICE,	"srqs",		&qd_list_file,	QD_REC_SRQ },
	{ DEVICE,	"mrs",		&qd_list_file,	QD_REC_MR },
	{ DEVICE,	"pds",		&qd_list_file,	QD_REC_PD },
	{ DEVICE,	"cm_ids",	&qd_list_file,	QD_REC_CM_ID },
	{ DEVICE,	"ctxs",		&qd_list_file,	QD_REC_CTX },

	{ QP,		"state",	&qd_state_file,	QD_REC_QP },
	{ QP,		"driver",	&qd_driver_file, QD_REC_QP },
	{ QP,		"sq",		&qd_ring_file,	QD_REC_QP,	QD_RING_SQ },
	{ QP,		"rq",		&qd_ring_file,	QD_REC_QP,	QD_RING_RQ },
	{ QP,		"dump",		&qd_dump_file,	QD_REC_QP },

	{ CQ,		"state",	&qd_state_file,	QD_REC_CQ },
	{ CQ,		"driver",	&qd_driver_file, QD_REC_CQ },
	{ CQ,		"entries",	&qd_ring_file,	QD_REC_CQ,	QD_RING_CQ },

	{ SRQ,		"state",	&qd_state_file,	QD_REC_SRQ },
	{ SRQ,		"driver",	&qd_driver_file, QD_REC_SRQ },
	{ SRQ,		"entries",	&qd_ring_file,	QD_REC_SRQ,	QD_RING_SRQ },

	{ MR,		"state",	&qd_state_file,	QD_REC_MR },
	{ MR,		"driver",	&qd_driver_file, QD_REC_MR },
};
/* clang-format on */

const struct qd_file_ops *qd_get_node_file_ops(struct qd_fs_node node)
{
	return node_table[node.row].ops;
}

struct qd_file_target qd_get_node_target(struct qd_fs_node node)
{
	return (struct qd_file_target){
		.device = node.device,
		.type = node_table[node.row].type,
		.ring = node_table[node.row].ring,
		.id = node.id,
	};
}

/* SMI and GSI are "0" and "1" on port 1, and "0.2" and "1.2" on port 2. */
static void format_object_name(enum qd_record_type type, u32 id, char name[QD_FS_NAME_MAX])
{
	u32 port = type == QD_REC_QP ? id >> QD_QPN_BITS : 0;

	if (port > 1)
		snprintf(name, QD_FS_NAME_MAX, "%lu.%u", id & QD_QPN_MASK, port);
	else
		snprintf(name, QD_FS_NAME_MAX, "%lu", port ? id & QD_QPN_MASK : id);
}

/*
 * Finds the first instance of @node's row whose number (object id or device key) is in [*@first,
 * @last]. Updates @node and *@first, and fills @name. A named row has only instance 0.
 */
static bool find_instance(struct qd_fs_node *node, u32 *first, u32 last, char name[QD_FS_NAME_MAX])
{
	const struct node_row *row = &node_table[node->row];
	const struct qd_live_device *dev;
	bool found;

	if (row->name) {
		strscpy(name, row->name, QD_FS_NAME_MAX);
		return !*first;
	}
	dev = row->type ? qd_lock_device(node->device) : qd_lock_next_device(*first);
	if (!dev)
		return false;
	if (row->type) {
		found = qd_restrack_find(dev->ib, row->type, first, last, NULL);
		node->id = *first;
		format_object_name(row->type, node->id, name);
	} else {
		found = dev->key <= last;
		*first = dev->key;
		node->device = dev->key;
		qd_get_device_name(dev, name);
	}
	qd_unlock_device(dev);
	return found;
}

/* The upper 32 bits of a position are the row, and the lower 32 the instance number. */
bool qd_find_next_child(struct qd_fs_node parent, u64 *position, struct qd_fs_node *child,
			char name[QD_FS_NAME_MAX])
{
	u32 first = lower_32_bits(*position);

	for (u32 row = upper_32_bits(*position); row < ARRAY_SIZE(node_table); row++, first = 0) {
		*child = parent;
		child->row = row;
		if (row != ROOT && node_table[row].parent == parent.row &&
		    find_instance(child, &first, U32_MAX, name)) {
			*position = (u64)row << 32 | first;
			return true;
		}
	}
	return false;
}

bool qd_is_node_valid(struct qd_fs_node node, const char *name)
{
	u32 instance_id = node_table[node.row].type ? node.id : node.device;
	char current_name[QD_FS_NAME_MAX];

	if (node.row == ROOT || node_table[node.row].name)
		return true;
	return find_instance(&node, &instance_id, instance_id, current_name) &&
	       !strcmp(name, current_name);
}

/* sscanf() also accepts names such as "007" and "7x". qd_is_node_valid() rejects those. */
static bool find_object(struct qd_fs_node *node, const char *name)
{
	u32 port = 1;

	if (sscanf(name, "%u.%u", &node->id, &port) < 1)
		return false;
	if (qd_is_node_valid(*node, name))
		return true;
	node->id |= port << QD_QPN_BITS;
	return qd_is_node_valid(*node, name);
}

bool qd_lookup_child(struct qd_fs_node parent, const char *name, struct qd_fs_node *child)
{
	char child_name[QD_FS_NAME_MAX];

	for (u64 position = 0; qd_find_next_child(parent, &position, child, child_name);
	     position++) {
		if (!node_table[child->row].name && node_table[child->row].type)
			return find_object(child, name);
		if (!strcmp(name, child_name))
			return true;
	}
	return false;
}
