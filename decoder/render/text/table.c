// SPDX-License-Identifier: GPL-2.0
#include "table.h"

static constexpr size_t COLUMN_GAP = 2;

/* Layout of a cell in table->cells: column index, style, NUL-terminated text. */
enum {
	CELL_COLUMN,
	CELL_STYLE,
	CELL_TEXT
};

static constexpr u8 NOTE_COLUMN = 0xff; /* the column index of a note */

static void commit_cell(struct qd_text_table *table)
{
	size_t len = table->cell.len;

	if (!len)
		return;
	if (table->bytes[CELL_COLUMN] != NOTE_COLUMN) {
		struct qd_table_column *column = &table->columns[table->bytes[CELL_COLUMN]];

		column->width = max_t(size_t, column->width, len - CELL_TEXT);
		column->has_content |= table->row_count && len > CELL_TEXT;
	}
	qd_reserve(&table->cells, len + 1);
	*(u8 *)mempcpy(table->cells.items + table->cells.count, table->bytes, len) = 0;
	table->cells.count += len + 1;
}

static struct qd_buf *open_cell(struct qd_text_table *table, u8 column, enum qd_style style)
{
	commit_cell(table);
	table->bytes[CELL_COLUMN] = column;
	table->bytes[CELL_STYLE] = style;
	table->cell = qd_buf_wrap(table->bytes, sizeof(table->bytes));
	table->cell.len = CELL_TEXT;
	return &table->cell;
}

void qd_table_init(struct qd_text_table *table, const char *headings)
{
	memset(table, 0, offsetof(struct qd_text_table, bytes));
	while (*headings) {
		bool right_aligned = *headings == '>';
		size_t len = strcspn(headings += right_aligned, " ");

		table->columns[table->column_count].right_aligned = right_aligned;
		qd_put_bytes(open_cell(table, table->column_count++, QD_STYLE_DIM), headings, len);
		headings += len + !!headings[len];
	}
}

struct qd_buf *qd_table_begin_cell(struct qd_text_table *table, enum qd_style style)
{
	struct qd_buf *cell = open_cell(table, table->column, style);

	table->row_count += !table->column;
	table->column = (table->column + 1) % table->column_count;
	return cell;
}

struct qd_buf *qd_table_begin_note(struct qd_text_table *table, enum qd_style style)
{
	return open_cell(table, NOTE_COLUMN, style);
}

void qd_table_add_text(struct qd_text_table *table, const char *text)
{
	qd_put_escaped(qd_table_begin_cell(table, QD_STYLE_PLAIN), text ?: "");
}

void qd_table_add_number(struct qd_text_table *table, u64 value)
{
	qd_put_dec(qd_table_begin_cell(table, QD_STYLE_PLAIN), value);
}

void qd_table_add_field(struct qd_text_table *table, enum qd_style style,
			const struct qd_field *field, const void *record)
{
	struct qd_buf *cell = qd_table_begin_cell(table, style);

	if (record && qd_is_field_present(record, field->index))
		qd_put_value(cell, field, record);
}

/* Padding is deferred until text follows it, so that no line has trailing spaces. */
struct line_writer {
	const struct qd_terminal *terminal;
	size_t max_width;
	size_t width;
	size_t pending_spaces;
};

static void put_text(struct line_writer *line, enum qd_style style, const char *text, size_t len)
{
	if (!len || line->width + line->pending_spaces >= line->max_width)
		return;
	for (; line->pending_spaces; line->pending_spaces--, line->width++)
		putc_unlocked(' ', line->terminal->out);
	if (len > line->max_width - line->width) {
		qd_write_styled(line->terminal, style, text, line->max_width - line->width - 1);
		putc('$', line->terminal->out);
	} else {
		qd_write_styled(line->terminal, style, text, len);
	}
	line->width += len;
}

static void put_cell(const struct qd_text_table *table, struct line_writer *line, const u8 *cell,
		     size_t len)
{
	const struct qd_table_column *column = &table->columns[cell[CELL_COLUMN]];
	bool needs_dash = !len && cell[CELL_COLUMN] + 1U < table->column_count;
	size_t padding = column->width - len - needs_dash;

	if (!column->has_content)
		return;
	line->pending_spaces += column->right_aligned ? padding : 0;
	put_text(line, needs_dash ? QD_STYLE_DIM : cell[CELL_STYLE],
		 needs_dash ? "-" : (const char *)cell + CELL_TEXT, len + needs_dash);
	line->pending_spaces += COLUMN_GAP + (column->right_aligned ? 0 : padding);
}

static void print_cells(const struct qd_text_table *table, struct line_writer *line)
{
	const u8 *cell = table->cells.items, *end = cell + table->cells.count;

	for (size_t len; cell < end; cell += CELL_TEXT + len + 1) {
		len = strlen((const char *)cell + CELL_TEXT);
		if (cell[CELL_COLUMN] == NOTE_COLUMN) {
			line->pending_spaces += table->columns[0].has_content ?
							table->columns[0].width + COLUMN_GAP :
							0;
			put_text(line, cell[CELL_STYLE], (const char *)cell + CELL_TEXT, len);
		} else {
			put_cell(table, line, cell, len);
		}
		if (cell[CELL_COLUMN] + 1U < table->column_count)
			continue;
		putc('\n', line->terminal->out);
		line->width = 0;
		line->pending_spaces = table->indent;
	}
}

void qd_table_print(struct qd_text_table *table, const struct qd_terminal *terminal)
{
	struct line_writer line = { terminal, table->truncate_lines ? terminal->columns : SIZE_MAX,
				    0, table->indent };

	commit_cell(table);
	if (table->row_count)
		print_cells(table, &line);
	free(table->cells.items);
}
