/* SPDX-License-Identifier: GPL-2.0 */
/* CM ids. The module links to nothing in rdma_cm, so that loading it loads nothing else. */
#ifndef QD_LIVE_CM_H
#define QD_LIVE_CM_H

#include "layout.h"
#include "shared/snapshot/state.h"

extern struct qd_module_layout qd_cm_layout, qd_iw_cm_layout;

/* Fills in the record of the acquired CM id. */
void qd_describe_cm_object(struct qd_snapshot *snapshot);

/*
 * These two take a struct rdma_id_private, and need qd_cm_layout to be usable. The second sets
 * every field but the handshake, and returns the id's device or NULL.
 */
const struct rdma_restrack_entry *qd_get_cm_restrack_entry(const void *id_private);
const struct ib_device *qd_describe_cm_id(struct qd_cm_id *record, const void *id_private);

/* Returns the size of a struct rdma_id_private, or 0 if it is unknown. */
size_t qd_get_cm_struct_size(void);

#endif
