/* SPDX-License-Identifier: GPL-2.0 */
/* The allow-list of line patterns for each text member of a bundle. */
#ifndef QD_REDACT_TEXT_FORMATS_H
#define QD_REDACT_TEXT_FORMATS_H

#include "shared/base.h"

/*
 * @group_types has one character for each leading capture group of @regex, which selects how the
 * group is redacted. The remaining groups are preserved.
 *
 *	d device    n netdev    c comm    g GID    u GUID    x deleted    - preserved
 */
struct qd_line_pattern {
	const char *group_types;
	const char *regex; /* POSIX extended; must match the whole line */
};

struct qd_text_format {
	const char *name;
	const struct qd_line_pattern *patterns; /* terminated by a null regex */
	const char *droppable_marker; /* if set, lines without it are required */
};

extern const struct qd_text_format qd_text_formats[]; /* terminated by a null name */

/* @name is the member's base name. Returns nullptr if there are no patterns for it. */
const struct qd_text_format *qd_find_text_format(const char *name);

#endif
