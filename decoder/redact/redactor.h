/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Replaces private field values according to the privacy class of their value type. All input is
 * processed twice: the first pass only collects names and addresses, and its output must be
 * discarded. Call qd_redactor_finalize() between the passes.
 */
#ifndef QD_REDACT_REDACTOR_H
#define QD_REDACT_REDACTOR_H

#include <regex.h>

#include "address_map.h"
#include "aliases.h"
#include "anonymize.h"
#include "rewrite.h"

struct qd_redactor {
	struct qd_anonymizer anonymizer;
	struct qd_address_map addresses;
	struct qd_alias_table aliases;
	regex_t public_device_regex;
	u64 run_id; /* random and nonzero */
	bool finalized; /* set in the second pass */
};

/* Returns 0 or a negative errno. Call qd_redactor_free() in either case. */
[[nodiscard]] int qd_redactor_init(struct qd_redactor *redactor);
void qd_redactor_finalize(struct qd_redactor *redactor);
void qd_redactor_free(struct qd_redactor *redactor);

/* Redacts @record in place. Its blobs become absent, and @redactor owns its new strings. */
void qd_redact_record(struct qd_redactor *redactor, const struct qd_schema *schema, void *record,
		      struct qd_drop_stats *dropped);

const char *qd_redact_host(struct qd_redactor *redactor, const char *name);
const char *qd_redact_name(struct qd_redactor *redactor, const char *prefix, const char *name);
const char *qd_redact_device(struct qd_redactor *redactor, const char *name);

#endif
