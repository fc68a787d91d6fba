/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A text table whose columns are sized to their contents. An empty cell prints as "-", and a
 * column that has only empty cells is omitted.
 */
#ifndef QD_RENDER_TEXT_TABLE_H
#define QD_RENDER_TEXT_TABLE_H

#include "render/member_field.h"
#include "shared/format/print.h"
#include "terminal.h"
#include "util/alloc.h"

constexpr size_t QD_TABLE_MAX_COLUMNS = 24;
constexpr size_t QD_TABLE_MAX_CELL_BYTES = 2048;

struct qd_text_table {
	unsigned int indent;
	bool truncate_lines; /* at the terminal's width */

	struct qd_table_column {
		bool right_aligned;
		bool has_content;
		unsigned int width;
	} columns[QD_TABLE_MAX_COLUMNS];
	unsigned int column_count;
	unsigned int column; /* the column index of the next cell */
	size_t row_count; /* rows begun, excluding the headings */

	QD_VECTOR(u8) cells; /* the completed cells, serialized */
	struct qd_buf cell; /* the cell being written, stored in @bytes */
	u8 bytes[QD_TABLE_MAX_CELL_BYTES];
};

/* @headings is space-separated. The prefix '>' right-aligns a column. */
void qd_table_init(struct qd_text_table *table, const char *headings);

/* Begins the next cell, in a new row if needed. The caller must escape the text that it puts. */
struct qd_buf *qd_table_begin_cell(struct qd_text_table *table, enum qd_style style);

/* Begins a note: a line between two rows, indented to the second column. */
struct qd_buf *qd_table_begin_note(struct qd_text_table *table, enum qd_style style);

/* Each adds one cell, which is empty for nullptr or an absent field. */
void qd_table_add_text(struct qd_text_table *table, const char *text);
void qd_table_add_number(struct qd_text_table *table, u64 value);
void qd_table_add_field(struct qd_text_table *table, enum qd_style style,
			const struct qd_field *field, const void *record);

/* Example: qd_table_add_member(table, qp, record, state), where record is a struct qd_qp *. */
#define qd_table_add_member(table, name, record, field) \
	qd_table_add_field(table, QD_STYLE_PLAIN, qd_get_member_field(name, record, field), record)

/* Prints @table if it has a row, and frees its cells. */
void qd_table_print(struct qd_text_table *table, const struct qd_terminal *terminal);

#endif
