// SPDX-License-Identifier: GPL-2.0
#include "watch_metrics.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

static bool create_metrics_file(const char *path, const struct qd_watch_report *report)
{
	FILE *out;
	bool ok;

	unlink(path);
	out = fopen(path, "wxe");
	if (!out)
		return false;
	qd_print_watch_prometheus(out, report);
	/* node_exporter does not run as root. */
	ok = !fchmod(fileno(out), 0644) && !ferror(out);
	return !fclose(out) && ok;
}

char *qd_write_metrics(const char *path, const struct qd_watch_report *report)
{
	char *temporary_path, *error_message = nullptr;
	struct stat info;

	/* rename() would replace a path such as /dev/stdout instead of writing to it. */
	if (!lstat(path, &info) && !S_ISREG(info.st_mode))
		return qd_asprintf("cannot replace %s, which is not a regular file", path);
	temporary_path = qd_asprintf("%s.part", path);
	if (!create_metrics_file(temporary_path, report) || rename(temporary_path, path)) {
		error_message = qd_asprintf("cannot write %s: %m", path);
		unlink(temporary_path);
	}
	free(temporary_path);
	return error_message;
}
