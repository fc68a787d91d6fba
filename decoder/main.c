// SPDX-License-Identifier: GPL-2.0
/* The entry point of rdma-qdump. */
#include <locale.h>
#include <stdio_ext.h>

#include "cmd/command.h"

/* EPIPE, as after head(1) exits, gets no message. It is seen only if SIGPIPE is ignored. */
static bool flush_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return true;
	if (errno != EPIPE)
		qd_print_error("cannot write the output: %s", strerror(errno));
	return false;
}

int main(int argc, char **argv)
{
	enum qd_exit status;

	/* Names in dumps and archives are UTF-8 or raw bytes, regardless of the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	__fsetlocking(stdout, FSETLOCKING_BYCALLER);
	status = qd_run_command(argc, argv);
	return flush_output() ? status : QD_EXIT_ERROR;
}
