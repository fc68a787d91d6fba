// SPDX-License-Identifier: GPL-2.0
#include "output_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "message.h"

/* The user who ran sudo must be able to read the file, to attach it to a report. */
static void chown_to_sudo_user(int fd, const char *path)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (uid && gid && !geteuid() &&
	    fchown(fd, strtoul(uid, nullptr, 10), strtoul(gid, nullptr, 10)))
		qd_print_error("cannot change the owner of %s to uid %s: %s", path, uid,
			       strerror(errno));
}

int qd_create_output_file(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), error = errno;

	if (fd >= 0) {
		chown_to_sudo_user(fd, path);
		return fd;
	}
	if (error == EEXIST)
		qd_print_error("%s exists, and is never overwritten", path);
	else
		qd_print_error("cannot create %s: %s", path, strerror(error));
	return -error;
}
