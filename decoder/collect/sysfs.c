// SPDX-License-Identifier: GPL-2.0
#include "sysfs.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "util/alloc.h"

char *qd_read_text(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[4096];
	ssize_t len;

	if (fd < 0)
		return nullptr;
	len = read(fd, text, sizeof(text));
	close(fd);
	if (len > 0 && text[len - 1] == '\n')
		len--;
	return len < 0 ? nullptr : qd_check_allocation(strndup(text, len));
}

char *qd_resolve_link_name(const char *path)
{
	char *target = realpath(path, nullptr);
	char *name = target ? qd_check_allocation(strdup(basename(target))) : nullptr;

	free(target);
	return name;
}

void qd_visit_paths(const char *pattern, qd_path_fn *callback, void *context)
{
	glob_t paths;

	if (glob(pattern, GLOB_BRACE, nullptr, &paths))
		return;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		callback(paths.gl_pathv[i], context);
	globfree(&paths);
}
