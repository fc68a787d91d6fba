// SPDX-License-Identifier: GPL-2.0
#include "netns.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sysfs.h"

/* A namespace without a process is held by a bind mount. */
#define NETNS_PATHS "{/run/netns/*,/run/docker/netns/*,/proc/[1-9]*/ns/net}"

struct netns_search {
	struct stat current; /* of our own namespace; all are on one file system */
	u32 inode;
	bool entered;
};

static void try_netns_path(const char *path, void *context)
{
	struct netns_search *search = context;
	struct stat info;
	int fd;

	if (search->entered || stat(path, &info) || info.st_dev != search->current.st_dev ||
	    info.st_ino != search->inode)
		return;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	search->entered = !setns(fd, CLONE_NEWNET);
	close(fd);
}

bool qd_enter_device_netns(const struct qd_device *device)
{
	struct netns_search search = { .inode = device->netns };

	if (!qd_has(device, netns) || stat("/proc/self/ns/net", &search.current) ||
	    search.current.st_ino == search.inode)
		return false;
	qd_visit_paths(NETNS_PATHS, try_netns_path, &search);
	return search.entered;
}

/* sysfs shows the namespace that mounted it. The mount is detached, and ends with the child. */
static int mount_sysfs(void)
{
	int context_fd = fsopen("sysfs", FSOPEN_CLOEXEC), fd = -1;

	if (context_fd < 0)
		return -1;
	if (!fsconfig(context_fd, FSCONFIG_CMD_CREATE, nullptr, nullptr, 0))
		fd = fsmount(context_fd, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context_fd);
	return fd;
}

int qd_open_device_sysfs(const struct qd_device *device)
{
	int fd = qd_enter_device_netns(device) ? mount_sysfs() : -1;

	return fd >= 0 ? fd : open("/sys", O_PATH | O_DIRECTORY | O_CLOEXEC);
}
