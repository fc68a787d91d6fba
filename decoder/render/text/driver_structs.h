/* SPDX-License-Identifier: GPL-2.0 */
/* `show --driver` as text: the drivers' private structs, as the dump describes them. */
#ifndef QD_RENDER_TEXT_DRIVER_STRUCTS_H
#define QD_RENDER_TEXT_DRIVER_STRUCTS_H

#include "render/context.h"

/* Prints each QP, CQ, SRQ and MR that matches the view and the filter, like its `driver` file. */
void qd_print_driver_structs(const struct qd_show_context *show);

#endif
