/* SPDX-License-Identifier: GPL-2.0 */
/* Adds dumps, devices and records to a model. */
#ifndef QD_MODEL_BUILD_H
#define QD_MODEL_BUILD_H

#include "model.h"

/* Removes the driver struct from @record if model->skip_driver_structs is set. */
void qd_drop_skipped_fields(const struct qd_model *model, const struct qd_schema *schema,
			    void *record);

/* Copies the strings and blobs of @record into @model, and points its fields at the copies. */
void qd_copy_field_data(struct qd_model *model, const struct qd_schema *schema, void *record);

/* Returns a zeroed record of @size bytes, not yet in a table or linked to a frame. */
void *qd_alloc_record(struct qd_model *model, enum qd_record_type type, size_t size);

/* Like qd_alloc_record(), but initialized from @record. */
void *qd_copy_record(struct qd_model *model, const struct qd_schema *schema, const void *record);

struct qd_sample *qd_add_dump(struct qd_model *model, const char *source);
struct qd_dev *qd_add_dev(struct qd_model *model, struct qd_sample *sample);

/* Sorts each table into the order that lookups require. */
void qd_sort_tables(qd_record_list *tables);
void qd_sort_dump(struct qd_sample *dump);

#endif
