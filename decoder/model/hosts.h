/* SPDX-License-Identifier: GPL-2.0 */
/* Groups dumps, which may be read in any order and more than once, into hosts and samples. */
#ifndef QD_MODEL_HOSTS_H
#define QD_MODEL_HOSTS_H

#include "model.h"

/* Call once, after the last dump has been read. */
void qd_model_finish(struct qd_model *model);

#endif
