/* SPDX-License-Identifier: GPL-2.0 */
/* Renders one iteration of `watch`: see the watch_*.c files in text/ and json/. */
#ifndef QD_RENDER_WATCH_H
#define QD_RENDER_WATCH_H

#include <time.h>

#include "analysis/activity.h"
#include "render/text/terminal.h"

struct qd_watch_report {
	time_t time;
	const struct qd_activity_report *activity; /* nullptr if sampling failed */
	const char *error_message; /* set if @activity is nullptr */
	const char *status_message; /* the last message about an output file, or nullptr */
	const char *bundle_path; /* the bundle that this iteration saved, or nullptr */
	u64 capture_count, failed_capture_count;
};

void qd_print_watch_screen(FILE *out, const struct qd_watch_report *report);
void qd_print_watch_lines(FILE *out, const struct qd_watch_report *report);
void qd_print_watch_json(FILE *out, const struct qd_watch_report *report);
void qd_print_watch_prometheus(FILE *out, const struct qd_watch_report *report);

#endif
