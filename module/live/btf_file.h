/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and parses a file of /sys/kernel/btf. */
#ifndef QD_LIVE_BTF_FILE_H
#define QD_LIVE_BTF_FILE_H

#include "shared/btf/btf.h"

#define QD_BUILT_IN "vmlinux" /* the module name of code that is built into the kernel */

struct qd_btf_file {
	struct qd_btf btf;
	void *data; /* NULL until it is read */
	size_t size;
	u32 *index;
};

/* Both sleep. Call qd_free_btf_file() whatever they return. */
int qd_read_btf_file(struct qd_btf_file *btf, const char *module);
int qd_parse_btf_file(struct qd_btf_file *file, const struct qd_btf *base);

void qd_free_btf_file(struct qd_btf_file *file);

#endif
