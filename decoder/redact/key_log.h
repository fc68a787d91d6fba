/* SPDX-License-Identifier: GPL-2.0 */
/* Removes memory keys from the kernel log. */
#ifndef QD_REDACT_KEY_LOG_H
#define QD_REDACT_KEY_LOG_H

/* Overwrites the keys in @text, the lines of qd_collect_kernel_log(). */
void qd_mask_log_keys(char *text);

#endif
