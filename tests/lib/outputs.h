/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a model in each output of show, why and watch, selected by index. */
#ifndef QD_LIB_OUTPUTS_H
#define QD_LIB_OUTPUTS_H

#include "render/context.h"

enum test_output_format {
	TEST_TEXT,
	TEST_JSON,
	TEST_HTML
};

unsigned int test_count_outputs(void);

/* The outputs of watch are empty unless @model holds two undamaged samples of one host. */
enum test_output_format test_print_output(FILE *out, const struct qd_model *model,
					  const struct qd_filter *filter, unsigned int index);

#endif
