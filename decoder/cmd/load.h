/* SPDX-License-Identifier: GPL-2.0 */
/* Loads a model from files or debugfs. Each function prints an error before returning false. */
#ifndef QD_CMD_LOAD_H
#define QD_CMD_LOAD_H

#include "collect/samples.h"
#include "model/filter.h"
#include "util/message.h"

/* @paths is terminated by nullptr. At least one path must contain a dump. */
[[nodiscard]] bool qd_load_files(struct qd_model *model, char *const *paths);

/* Adds a sample from the smallest dumps that cover @filter's device and QP; nullptr means all. */
[[nodiscard]] bool qd_load_live(struct qd_model *model, const struct qd_filter *filter);

/* Adds a sample or a supplement. The context is the model. */
qd_stream_fn qd_load_stream;

/* Adds the top-level dump for its event history, even if no device is left. */
[[nodiscard]] bool qd_load_event_history(struct qd_model *model);

/* Checks that the finished @model has the host, device, process and QP that @filter selects. */
[[nodiscard]] bool qd_check_filter(const struct qd_model *model, const struct qd_filter *filter);

static inline enum qd_exit qd_get_model_exit_status(const struct qd_model *model)
{
	return model->damaged ? QD_EXIT_DAMAGED : QD_EXIT_OK;
}

/* Adds the ranks and jobs of the owners in @model, which holds unfinished live dumps. */
bool qd_load_jobs(struct qd_model *model);

#endif
