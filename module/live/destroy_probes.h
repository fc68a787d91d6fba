/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks the destroy calls of kernel users' queues, where QD_RESTRACK_DEL_AFTER_FREE holds. */
#ifndef QD_LIVE_DESTROY_PROBES_H
#define QD_LIVE_DESTROY_PROBES_H

#include <rdma/ib_verbs.h>

void qd_destroy_probes_init(void);
void qd_destroy_probes_exit(void);

bool qd_is_destroy_in_progress(const struct rdma_restrack_entry *res);

/* False if a call may have been missed, so that a false result above proves nothing. */
bool qd_destroy_probes_are_reliable(void);

#endif
