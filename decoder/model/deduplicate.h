/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most objects are identical in every sample of a host. A dump shares those with the dump of the
 * same boot that was read before it.
 */
#ifndef QD_MODEL_DEDUPLICATE_H
#define QD_MODEL_DEDUPLICATE_H

#include "model.h"

/*
 * Registers @dump, whose header is set, as the latest of its boot. Returns the previous one, or
 * nullptr.
 */
const struct qd_sample *qd_replace_latest_dump(struct qd_model *model, struct qd_sample *dump);

/* Returns the object of @dev whose fields equal those of @object, or nullptr. Ignores rings. */
struct qd_object *qd_find_identical_object(const struct qd_dev *dev, const struct qd_schema *schema,
					   const struct qd_object *object);
bool qd_are_fields_equal(const struct qd_schema *schema, const void *a, const void *b);

#endif
