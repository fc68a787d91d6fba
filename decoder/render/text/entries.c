// SPDX-License-Identifier: GPL-2.0
#include "entries.h"

#include "format.h"
#include "table.h"

/* Without --all, only this many entries at the ends of a ring are listed. */
static constexpr u32 LIVE_HEAD_COUNT = 8;
static constexpr u32 LIVE_TAIL_COUNT = 2;
static constexpr u32 HISTORY_TAIL_COUNT = 3;

static constexpr u32 RAW_BYTES_PER_LINE = 32;

#define WQE_COLUMNS "slot wr_id opcode length state flags"
#define CQE_COLUMNS "slot wr_id opcode length status lqpn"

struct entry_list {
	const struct qd_show_context *show;
	const struct qd_dev *dev;
	const struct qd_queue *queue;
	struct qd_text_table table;
};

/* A kernel user may pass its PD's local_dma_lkey, which belongs to no MR. */
static bool is_local_dma_lkey(const struct qd_dev *dev, u32 lkey)
{
	const struct qd_pd *pd;

	qd_for_each(pd, &dev->tables[QD_REC_PD])
		if (qd_is(pd, local_dma_lkey, lkey))
			return true;
	return false;
}

static bool is_outside_mr(const struct qd_sge *sge, const struct qd_mr *mr)
{
	u64 offset = sge->addr - mr->iova;

	return sge->length && qd_has(sge, addr) && qd_has(mr, iova) && mr->mrlen &&
	       (offset > mr->mrlen || sge->length > mr->mrlen - offset);
}

static void put_mr(struct qd_buf *note, const struct qd_sge *sge, const struct qd_mr *mr)
{
	qd_putf(note, "%s MR %u", is_outside_mr(sge, mr) ? "OUTSIDE" : "in", mr->mrn);
	if (!qd_has(mr, iova) || !mr->mrlen)
		return;
	qd_puts(note, " (");
	qd_put_size(note, mr->mrlen);
	if (qd_has(sge, addr) && !is_outside_mr(sge, mr))
		qd_putf(note, ") at +0x%llx", sge->addr - mr->iova);
	else
		qd_putf(note, " from 0x%llx)", mr->iova);
}

/* Only a live entry is highlighted as invalid, since a consumed entry's MR may be deregistered. */
static void add_sge_note(struct entry_list *list, const struct qd_sge *sge, bool live)
{
	const struct qd_dev *dev = list->dev;
	const struct qd_mr *mr = qd_has(sge, lkey) ? qd_find_mr_by_lkey(dev, sge->lkey) : nullptr;
	bool kernel = list->queue->ring.kernel;
	bool all_mrs_known = qd_is_sample_complete(dev->sample) && !kernel;
	bool is_invalid = live && sge->length && (mr ? is_outside_mr(sge, mr) : all_mrs_known);
	struct qd_buf *note =
		qd_table_begin_note(&list->table, is_invalid ? QD_STYLE_ERROR : QD_STYLE_DIM);

	qd_puts(note, "sge ");
	qd_put_fields(note, &qd_sge_schema, sge, 0, ' ');
	qd_putc(note, ' ');
	if (mr)
		put_mr(note, sge, mr);
	else if (kernel && is_local_dma_lkey(dev, sge->lkey))
		qd_puts(note, "the PD's local_dma_lkey");
	else
		qd_puts(note,
			all_mrs_known ? "no MR has this key" : "no MR in this dump has this key");
}

static void add_hex_dump(struct entry_list *list, const struct qd_entry *entry)
{
	const u8 *bytes = (const u8 *)entry->raw;
	struct qd_buf *note = nullptr;

	if (!entry->raw_len)
		qd_puts(qd_table_begin_note(&list->table, QD_STYLE_DIM),
			"the dump has no raw bytes for this entry");
	for (u32 i = 0; i < entry->raw_len; i++) {
		if (i % RAW_BYTES_PER_LINE == 0) {
			note = qd_table_begin_note(&list->table, QD_STYLE_DIM);
			qd_putf(note, "%03x:", i);
		}
		qd_putf(note, i % 4 ? "%02x" : " %02x", bytes[i]);
	}
}

/*
 * Adds the DETAIL cell: the fields that are not in @columns and not redundant. It clears the other
 * fields in @entry.
 */
static void add_detail_cell(struct entry_list *list, struct qd_entry *entry, enum qd_style style,
			    const char *columns)
{
	struct qd_buf *cell = qd_table_begin_cell(&list->table, style);
	const struct qd_field *field;
	size_t start = cell->len;

	if (entry->schema == &qd_wqe_schema) {
		if (entry->wqe.num_sge == entry->sge_count)
			qd_unset(&entry->wqe, num_sge);
		if (!entry->wqe.bytes_left || entry->wqe.bytes_left == entry->wqe.length)
			qd_unset(&entry->wqe, bytes_left);
	}
	qd_for_each_field(field, entry->schema)
		if (qd_is_listed(columns, field->name))
			qd_mark_field_absent(&entry->head, field->index);
	qd_put_fields(cell, entry->schema, &entry->head, 0, ' ');
	cell->len -= cell->len > start;
}

static const struct qd_field *find_field_by_name(const struct qd_schema *schema, const char *name,
						 size_t len)
{
	const struct qd_field *field = schema->fields;

	while (strncmp(field->name, name, len) || field->name[len])
		field++;
	return field;
}

static void add_entry(struct entry_list *list, struct qd_entry *entry)
{
	bool is_cqe = entry->schema == &qd_cqe_schema;
	const char *columns = is_cqe ? CQE_COLUMNS : WQE_COLUMNS;
	bool failed = is_cqe ? entry->cqe.status : entry->wqe.status;
	enum qd_style style = failed	       ? QD_STYLE_ERROR :
			      entry->head.live ? QD_STYLE_PLAIN :
						 QD_STYLE_DIM;

	/* A driver may complete a slot without updating its state, so "PENDING" may be stale. */
	if (!is_cqe && !entry->head.live && entry->wqe.state != QD_WQE_ERROR)
		qd_unset(&entry->wqe, state);
	for (const char *name = columns; *name; name += *name == ' ') {
		size_t len = strcspn(name, " ");

		qd_table_add_field(&list->table, style,
				   find_field_by_name(entry->schema, name, len), &entry->head);
		name += len;
	}
	add_detail_cell(list, entry, style, columns);
	if (entry->head.live || list->show->all)
		for (u32 i = 0; i < entry->sge_count; i++)
			add_sge_note(list, &entry->sge[i], entry->head.live);
	if (list->show->raw)
		add_hex_dump(list, entry);
}

static void add_omitted_note(struct entry_list *list, u32 *omitted_count)
{
	if (*omitted_count)
		qd_putf(qd_table_begin_note(&list->table, QD_STYLE_DIM),
			"... %u more, which --all shows", *omitted_count);
	*omitted_count = 0;
}

/*
 * Adds the entries below index @head_count or from @tail_start on, the next entry to be sent, and
 * the first failed entry. With --all, adds every entry.
 */
static void add_entries(struct entry_list *list, struct qd_blob entries, u32 head_count,
			u32 tail_start)
{
	const struct qd_ring *ring = &list->queue->ring;
	u32 index = 0, omitted_count = 0, failure_count = 0;
	struct qd_entry entry;

	qd_for_each_entry(&entry, list->queue, entries) {
		bool failed = ring->kind == QD_RING_CQ ? entry.cqe.status : entry.wqe.status;
		bool always_listed = (failed && !failure_count++) ||
				     (entry.head.live && qd_is(ring, next, entry.head.slot));

		if (list->show->all || always_listed || index < head_count || index >= tail_start) {
			add_omitted_note(list, &omitted_count);
			add_entry(list, &entry);
		} else {
			omitted_count++;
		}
		index++;
	}
}

static u32 get_tail_start(u32 count, u32 tail_count)
{
	return count > tail_count ? count - tail_count : 0;
}

void qd_print_entries(const struct qd_show_context *show, const struct qd_dev *dev,
		      const struct qd_queue *queue)
{
	struct entry_list list = { .show = show, .dev = dev, .queue = queue };
	bool is_receive_queue = queue->ring.kind == QD_RING_RQ || queue->ring.kind == QD_RING_SRQ;

	qd_table_init(&list.table, queue->ring.kind == QD_RING_CQ ?
					   ">SLOT WR_ID OPCODE >LENGTH STATUS >QP DETAIL" :
					   ">SLOT WR_ID OPCODE >LENGTH STATE FLAGS DETAIL");
	list.table.indent = 4;
	add_entries(&list, qd_get_live_entries(queue),
		    is_receive_queue ? LIVE_TAIL_COUNT : LIVE_HEAD_COUNT,
		    get_tail_start(queue->live_count, LIVE_TAIL_COUNT));
	if (queue->history_count)
		qd_putf(qd_table_begin_note(&list.table, QD_STYLE_BOLD), "%s, oldest first:",
			queue->ring.window == QD_ACCURACY_UNKNOWN ? "in the ring" : "consumed");
	add_entries(&list, qd_get_history_entries(queue), 0,
		    get_tail_start(queue->history_count, HISTORY_TAIL_COUNT));
	qd_table_print(&list.table, &show->terminal);
}
