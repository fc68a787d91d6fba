/* SPDX-License-Identifier: GPL-2.0 */
/* The capture command: saves a support bundle of this host. See Documentation/capture.md. */
#ifndef QD_CMD_CAPTURE_H
#define QD_CMD_CAPTURE_H

#include "util/message.h"

struct qd_capture_options {
	const char *output; /* a new file, a directory or "-"; nullptr means "." */
	bool firmware;
	bool keep_keys; /* do not mask memory keys */
};

/*
 * Saves a bundle, and prints the result on standard error. Handles SIGINT, SIGTERM and SIGHUP while
 * it runs. If @path is not nullptr, *@path receives the bundle's path or nullptr, and the caller
 * frees it.
 */
enum qd_exit qd_capture_bundle(const struct qd_capture_options *options, char **path);

/* Returns "rdma-qdump-HOST-20270102T111500Z" for the current time. The caller frees it. */
char *qd_format_bundle_name(void);

#endif
