// SPDX-License-Identifier: GPL-2.0
#include "gid_types.h"

#include <unistd.h>

#include "netns.h"
#include "supplement.h"
#include "sysfs.h"

/* The core's cache answers, so this sends no firmware command. */
static int emit_gid_type(const char *device, u16 device_number, struct qd_planned_gid gid)
{
	char *path = qd_asprintf("class/infiniband/%s/ports/%u/gid_attrs/types/%u", device,
				 gid.port, gid.index);
	char *type = qd_read_text(path);
	struct qd_port_gid record = {};

	if (type && !strcmp(type, "RoCE v2"))
		qd_set(&record, type, QD_GID_ROCE_V2);
	else if (type && !strcmp(type, "IB/RoCE v1"))
		qd_set(&record, type,
		       gid.protocol == QD_PROTOCOL_ROCE ? QD_GID_ROCE_V1 : QD_GID_IB);
	free(type);
	free(path);
	if (!qd_has(&record, type))
		return 0;
	qd_set(&record, port, gid.port);
	qd_set(&record, gid_index, gid.index);
	return qd_emit_record(device_number, &qd_port_gid_schema, &record);
}

int qd_emit_gid_types(const struct qd_planned_device *device, u16 device_number)
{
	int sysfs_fd = qd_open_device_sysfs(&device->info);
	int err = sysfs_fd < 0 || fchdir(sysfs_fd) ? -errno : 0;

	for (size_t i = 0; !err && i < device->gids.count; i++)
		err = emit_gid_type(device->kernel_name, device_number, device->gids.items[i]);
	return err;
}
