/* SPDX-License-Identifier: GPL-2.0 */
/* The input, output stream and options of `show`, which every renderer receives. */
#ifndef QD_RENDER_CONTEXT_H
#define QD_RENDER_CONTEXT_H

#include "model/filter.h"
#include "render/json/writer.h"
#include "render/text/terminal.h"

struct qd_show_context {
	FILE *out;
	struct qd_terminal terminal; /* describes @out */
	const struct qd_model *model;
	const struct qd_filter *filter;
	const struct qd_show_view *view; /* nullptr selects the text summary or the complete JSON */
	bool all; /* --all: print every field and every ring entry */
	bool raw; /* --raw: add the bytes of each ring entry */
	bool driver; /* --driver: add each object's driver struct */
	u32 max_entries; /* JSON limit on a ring's live entries and on its history; 0 is no limit */
};

/* The VIEW operand of `show`. views.c has the instances. */
struct qd_show_view {
	const char *name;
	const char *summary; /* for --help */
	enum qd_record_type type; /* if nonzero, JSON omits objects of all other types */
	bool needs_all_objects; /* a live read must ignore the filter */
	bool needs_cpu_counters; /* a live read must measure threads over an interval */
	bool shows_history; /* the filter may name objects that no longer exist */
	/* Prints one host's sample below its heading, starting with an empty line. */
	void (*print)(const struct qd_show_context *show, const struct qd_sample *sample);
	/* Optional. Adds members to the host's JSON object. */
	void (*write_json)(struct qd_json_writer *json, const struct qd_show_context *show,
			   const struct qd_sample *sample);
};

#endif
