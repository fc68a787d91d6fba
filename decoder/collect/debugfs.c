// SPDX-License-Identifier: GPL-2.0
#include "debugfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/message.h"

static const struct {
	const char *error;
	const char *hint;
} state_messages[] = {
	[QD_DEBUGFS_NO_MODULE] = {
		"the rdma_qdump module is not loaded",
		"Load it with: sudo modprobe rdma_qdump. To read a saved dump, name its file.",
	},
	[QD_DEBUGFS_NOT_MOUNTED] = {
		"debugfs is not mounted on " QD_DEBUGFS_MOUNT,
		"Mount it with: sudo mount -t debugfs none " QD_DEBUGFS_MOUNT,
	},
	[QD_DEBUGFS_NOT_ROOT] = {
		"only root may read this machine's queues",
		"Run it again with sudo. To read a saved dump, name its file.",
	},
	[QD_DEBUGFS_LOCKED_DOWN] = {
		"the kernel is locked down, which denies debugfs even to root",
		"See /sys/kernel/security/lockdown. Reboot without lockdown to lift it.",
	},
	[QD_DEBUGFS_NO_DEVICE] = {
		"this machine has no RDMA device",
		"Load the adapter's driver, or add soft RoCE: sudo rdma link add rxe0 type rxe netdev eth0",
	},
};

static const char *read_next_device(DIR *root)
{
	const struct dirent *entry;

	while ((entry = readdir(root)))
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") &&
		    strcmp(entry->d_name, ".."))
			return entry->d_name;
	return nullptr;
}

static bool is_debugfs_mounted(void)
{
	struct statfs fs;

	return !statfs(QD_DEBUGFS_MOUNT, &fs) && fs.f_type == DEBUGFS_MAGIC;
}

static enum qd_debugfs_state diagnose_open_error(int error)
{
	if (access("/sys/module/rdma_qdump", F_OK))
		return QD_DEBUGFS_NO_MODULE;
	if (!is_debugfs_mounted())
		return QD_DEBUGFS_NOT_MOUNTED;
	if (error == EPERM && !geteuid())
		return QD_DEBUGFS_LOCKED_DOWN;
	return error == ENOENT ? QD_DEBUGFS_NO_MODULE : QD_DEBUGFS_NOT_ROOT;
}

enum qd_debugfs_state qd_get_debugfs_state(void)
{
	int fd = open(QD_DEBUGFS_ROOT "/dump", O_RDONLY | O_CLOEXEC);
	bool has_device;
	DIR *root;

	if (fd < 0)
		return diagnose_open_error(errno);
	close(fd);
	root = opendir(QD_DEBUGFS_ROOT);
	if (!root)
		return diagnose_open_error(errno);
	has_device = read_next_device(root);
	closedir(root);
	return has_device ? QD_DEBUGFS_READY : QD_DEBUGFS_NO_DEVICE;
}

const char *qd_get_debugfs_error(enum qd_debugfs_state state)
{
	return state_messages[state].error;
}

bool qd_check_debugfs_state(enum qd_debugfs_state state)
{
	if (state == QD_DEBUGFS_READY)
		return true;
	qd_print_error("%s", state_messages[state].error);
	qd_print_hint("%s", state_messages[state].hint);
	return false;
}

struct request {
	const char *device;
	const u32 *qpn;
	qd_dump_fn *callback;
	void *context;
	unsigned int device_count; /* that matched the filter */
	unsigned int dump_count;
};

/* Frees @path. ENOENT is not an error, because a QP exists on only one of the devices. */
static bool open_dump(struct request *request, char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool ok = fd < 0 && errno == ENOENT;

	if (fd >= 0) {
		request->dump_count++;
		ok = request->callback(fd, path, request->context);
		close(fd);
	} else if (!ok) {
		qd_print_error("%s: %s", path, strerror(errno));
	}
	free(path);
	return ok;
}

static bool open_device(struct request *request, const char *name)
{
	if (request->device && strcmp(request->device, name))
		return true;
	request->device_count++;
	if (request->qpn)
		return open_dump(request, qd_asprintf(QD_DEBUGFS_ROOT "/%s/qp/%u/dump", name,
						      *request->qpn));
	return open_dump(request, qd_asprintf(QD_DEBUGFS_ROOT "/%s/dump", name));
}

static bool open_devices(struct request *request)
{
	DIR *root = opendir(QD_DEBUGFS_ROOT);
	const char *name;
	bool ok = true;

	if (!root)
		return qd_check_debugfs_state(diagnose_open_error(errno));
	while (ok && (name = read_next_device(root)))
		ok = open_device(request, name);
	closedir(root);
	return ok;
}

static void report_not_found(const struct request *request)
{
	if (request->qpn && request->device_count) {
		qd_print_error("there is no QP %u on %s", *request->qpn,
			       request->device ?: "any device");
		qd_print_hint("List the QPs with: rdma-qdump show qp");
	} else if (request->device) {
		qd_print_error("there is no RDMA device called %s", request->device);
		qd_print_hint("List the devices with: rdma-qdump show device");
	} else {
		qd_check_debugfs_state(QD_DEBUGFS_NO_MODULE);
	}
}

bool qd_open_live_dumps(const char *device, const u32 *qpn, bool driver_structs,
			qd_dump_fn *callback, void *context)
{
	struct request request = {
		.device = device, .qpn = qpn, .callback = callback, .context = context
	};
	const char *top_level_path = driver_structs ? QD_DEBUGFS_ROOT "/dump" : QD_BRIEF_DUMP_PATH;

	if (!qd_check_debugfs_state(qd_get_debugfs_state()))
		return false;
	/* QPs 0 (SMI) and 1 (GSI) exist once per port, so read the whole device's dump. */
	if (qpn && *qpn <= 1)
		request.qpn = nullptr;
	if (device || request.qpn ? !open_devices(&request) :
				    !open_dump(&request, qd_asprintf("%s", top_level_path)))
		return false;
	if (!request.dump_count)
		report_not_found(&request);
	return request.dump_count;
}

bool qd_open_history_dump(qd_dump_fn *callback, void *context)
{
	struct request request = { .callback = callback, .context = context };
	enum qd_debugfs_state state = qd_get_debugfs_state();

	return (state == QD_DEBUGFS_NO_DEVICE || qd_check_debugfs_state(state)) &&
	       open_dump(&request, qd_asprintf(QD_DEBUGFS_ROOT "/dump"));
}
