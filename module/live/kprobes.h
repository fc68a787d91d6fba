/* SPDX-License-Identifier: GPL-2.0 */
/* Kprobes whose registration may fail or be repeated, and that root may disable globally. */
#ifndef QD_LIVE_KPROBES_H
#define QD_LIVE_KPROBES_H

#include <linux/kprobes.h>

/* A kprobe if it has kretprobe.kp.pre_handler, and otherwise a kretprobe. */
struct qd_probe {
	struct kretprobe kretprobe;
	bool registered;
};

/* With this many calls in progress, a kretprobe misses further ones. */
#define QD_MAX_CONCURRENT_CALLS 256

/* clang-format off */
#define QD_KPROBE(function, on_entry) { \
	.kretprobe.kp.symbol_name = (function), \
	.kretprobe.kp.pre_handler = (on_entry), \
}

#define QD_KRETPROBE(function, on_entry, on_return, data) { \
	.kretprobe.kp.symbol_name = (function), \
	.kretprobe.entry_handler = (on_entry), \
	.kretprobe.handler = (on_return), \
	.kretprobe.data_size = sizeof(data), \
	.kretprobe.maxactive = QD_MAX_CONCURRENT_CALLS, \
}
/* clang-format on */

#define qd_get_argument(regs, n) ((const void *)regs_get_kernel_argument(regs, n))

void qd_probes_init(void);
void qd_probes_exit(void);

/* Both sleep, and are idempotent. */
int qd_register_probe(struct qd_probe *probe);
void qd_unregister_probe(struct qd_probe *probe);

/* Counts the calls that the probe has missed since it was registered. */
static inline unsigned long qd_count_missed_calls(const struct qd_probe *probe)
{
	return READ_ONCE(probe->kretprobe.nmissed) + READ_ONCE(probe->kretprobe.kp.nmissed);
}

/* Whether registered probes fire at present. Do not call it from a probe's handler. */
bool qd_probes_are_armed(void);

#endif
