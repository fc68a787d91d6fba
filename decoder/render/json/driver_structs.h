/* SPDX-License-Identifier: GPL-2.0 */
/* `show --driver` as JSON. */
#ifndef QD_RENDER_JSON_DRIVER_STRUCTS_H
#define QD_RENDER_JSON_DRIVER_STRUCTS_H

#include "model/model.h"
#include "writer.h"

/* Writes the member "driver" of a QP, CQ, SRQ or MR; it is null if the dump has no struct. */
void qd_json_write_driver_struct(struct qd_json_writer *json, const struct qd_dev *dev,
				 const struct qd_object *object);

#endif
