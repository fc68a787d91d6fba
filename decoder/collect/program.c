// SPDX-License-Identifier: GPL-2.0
#include "program.h"

#include <stdio.h>
#include <unistd.h>

#include "util/alloc.h"

constexpr int MESSAGE_MAX = 200;

int qd_run_program(const void *arg)
{
	char *const *argv = arg;

	/* Under cron, or su without a login shell, root's PATH lacks the sbin directories. */
	setenv("PATH", qd_asprintf("%s:/usr/sbin:/sbin", getenv("PATH") ?: "/usr/bin:/bin"), 1);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	execvp(argv[0], argv);
	printf("%s: %s\n", argv[0], errno == ENOENT ? "not installed" : strerror(errno));
	return -ENOEXEC;
}

char *qd_format_program_error(const char *program, struct qd_bytes output, int result)
{
	const char *text = (char *)output.data, *line;
	size_t len = output.len;

	while (len && text[len - 1] == '\n')
		len--;
	if (result == -ETIMEDOUT)
		return qd_asprintf("%s timed out", program);
	if (!len)
		return qd_asprintf("%s exited with status %d", program, -result);
	line = memrchr(text, '\n', len);
	line = line ? line + 1 : text;
	return qd_asprintf("%.*s", min_t(int, text + len - line, MESSAGE_MAX), line);
}
