// SPDX-License-Identifier: GPL-2.0
#include "rules.h"

#define RULE_POINTER(name) &qd_##name##_rule,
static const struct qd_rule *const rules[] = { QD_RULES(RULE_POINTER) };

const struct qd_rule_set qd_rules = { .items = rules, .count = ARRAY_SIZE(rules) };

const struct qd_rule_set qd_rules_with_pauses = {
	.items = rules,
	.count = ARRAY_SIZE(rules),
	.reports_pauses = true,
};
