/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces names with numbered aliases, such as "host1", which preserve only their sort order. */
#ifndef QD_REDACT_ALIASES_H
#define QD_REDACT_ALIASES_H

#include "shared/format/value_type.h"
#include "util/alloc.h"

struct qd_alias {
	enum qd_privacy_class privacy;
	const char *name;
	const char *prefix; /* @alias without its number */
	const char *alias;
};

/* Zero-initialize it before use. */
struct qd_alias_table {
	QD_VECTOR(struct qd_alias *) list;
	void *tree; /* tsearch() index of @list */
	struct qd_arena arena;
};

/* Adds @name if it is new. Returns just @prefix until qd_alias_table_finalize() has run. */
const char *qd_get_alias(struct qd_alias_table *table, enum qd_privacy_class privacy,
			 const char *prefix, const char *name);
void qd_alias_table_finalize(struct qd_alias_table *table);
void qd_alias_table_free(struct qd_alias_table *table);

#endif
