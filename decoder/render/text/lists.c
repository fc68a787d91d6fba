// SPDX-License-Identifier: GPL-2.0
#include "lists.h"

#include "format.h"
#include "object.h"
#include "table.h"

/* The type-specific columns, which go between DEVICE, id and OWNER and the final NOW column. */
struct list_layout {
	enum qd_record_type type;
	const char *headings;
	void (*add_cells)(struct qd_text_table *table, const union qd_record *record);
};

static void add_occupancy_cell(struct qd_text_table *table, const void *object,
			       enum qd_ring_kind kind)
{
	const struct qd_queue *queue = qd_find_queue(object, kind);
	bool is_pending = queue && queue->ring.outstanding &&
			  (kind == QD_RING_SQ || kind == QD_RING_CQ);

	qd_put_occupancy(qd_table_begin_cell(table, is_pending ? QD_STYLE_WARNING : QD_STYLE_PLAIN),
			 queue);
}

static void add_qp_cells(struct qd_text_table *table, const union qd_record *record)
{
	const struct qd_qp *qp = &record->qp;

	qd_table_add_member(table, qp, qp, type);
	qd_table_add_field(table, qp->state >= QD_QPS_SQE ? QD_STYLE_ERROR : QD_STYLE_PLAIN,
			   qd_get_member_field(qp, qp, state), qp);
	if (qp->state_source == QD_SOURCE_CACHED)
		qd_puts(&table->cell, "(cached)");
	qd_put_peer(qd_table_begin_cell(table, QD_STYLE_PLAIN), qp);
	add_occupancy_cell(table, qp, QD_RING_SQ);
	add_occupancy_cell(table, qp, QD_RING_RQ);
	qd_table_add_member(table, qp, qp, send_cqn);
	qd_table_add_member(table, qp, qp, recv_cqn);
	qd_table_add_member(table, qp, qp, srqn);
}

static void add_cq_cells(struct qd_text_table *table, const union qd_record *record)
{
	const struct qd_cq *cq = &record->cq;

	add_occupancy_cell(table, cq, QD_RING_CQ);
	qd_table_add_member(table, cq, cq, armed);
	qd_table_add_member(table, cq, cq, sleepers);
	qd_table_add_member(table, cq, cq, events_pending);
	qd_table_add_member(table, cq, cq, poll_ctx);
	qd_table_add_member(table, cq, cq, users);
}

static void add_srq_cells(struct qd_text_table *table, const union qd_record *record)
{
	const struct qd_srq *srq = &record->srq;

	qd_table_add_member(table, srq, srq, type);
	add_occupancy_cell(table, srq, QD_RING_SRQ);
	qd_table_add_member(table, srq, srq, limit);
	qd_table_add_member(table, srq, srq, users);
	qd_table_add_member(table, srq, srq, pdn);
}

static void add_size_cell(struct qd_text_table *table, bool is_present, u64 bytes)
{
	struct qd_buf *cell = qd_table_begin_cell(table, QD_STYLE_PLAIN);

	if (is_present)
		qd_put_size(cell, bytes);
}

static void add_mr_cells(struct qd_text_table *table, const union qd_record *record)
{
	const struct qd_mr *mr = &record->mr;

	qd_table_add_member(table, mr, mr, pdn);
	qd_table_add_member(table, mr, mr, lkey);
	qd_table_add_member(table, mr, mr, rkey);
	qd_table_add_member(table, mr, mr, iova);
	add_size_cell(table, qd_has(mr, mrlen), mr->mrlen);
	add_size_cell(table, qd_has(mr, pinned_bytes), mr->pinned_bytes);
	qd_table_add_member(table, mr, mr, state);
	qd_table_add_member(table, mr, mr, access);
}

static void add_cm_id_cells(struct qd_text_table *table, const union qd_record *record)
{
	const struct qd_cm_id *id = &record->cm_id;

	qd_table_add_member(table, cm_id, id, state);
	qd_table_add_member(table, cm_id, id, handshake);
	qd_table_add_member(table, cm_id, id, ps);
	qd_table_add_member(table, cm_id, id, lqpn);
	qd_table_add_member(table, cm_id, id, src_addr);
	qd_table_add_member(table, cm_id, id, dst_addr);
}

#define HEADINGS(id, columns) "DEVICE >" id " OWNER " columns " NOW"

static const struct list_layout layouts[] = {
	{ QD_REC_QP, HEADINGS("QP", "TYPE STATE PEER >SENDS >RECVS >S-CQ >R-CQ >SRQ"),
	  add_qp_cells },
	{ QD_REC_CQ, HEADINGS("CQ", ">UNPOLLED ARMED >SLEEPERS >EVENTS POLLED-BY >USERS"),
	  add_cq_cells },
	{ QD_REC_SRQ, HEADINGS("SRQ", "TYPE >POSTED >LIMIT >USERS >PD"), add_srq_cells },
	{ QD_REC_MR, HEADINGS("MR", ">PD LKEY RKEY START >LENGTH >PINNED STATE ACCESS"),
	  add_mr_cells },
	{ QD_REC_CM_ID, HEADINGS("ID", "STATE HANDSHAKE SPACE >QP LOCAL REMOTE"), add_cm_id_cells },
};

static void add_row(struct qd_text_table *table, const struct list_layout *layout,
		    const struct qd_dev *dev, const union qd_record *record)
{
	enum qd_queue_status status = qd_get_queue_status(record);
	struct qd_buf *detail;

	qd_table_add_text(table, qd_get_dev_name(dev));
	qd_table_add_number(table, record->object.id);
	qd_put_owner(qd_table_begin_cell(table, QD_STYLE_PLAIN), dev->sample, record);
	layout->add_cells(table, record);
	detail = qd_table_begin_cell(table, qd_get_status_style(status));
	qd_put_status_detail(detail, record);
}

/* Records in @reasons why @object shows "?", for the footnotes below the table. */
static void record_unavailable_reason(bool *reasons, const void *object)
{
	if (qd_get_queue_status(object) == QD_QUEUE_UNAVAILABLE)
		reasons[qd_get_queue_unavailable_reason(object, qd_get_primary_queue(object))] =
			true;
}

static size_t print_rows(const struct qd_show_context *show, const struct qd_sample *sample)
{
	const struct list_layout *layout = layouts;
	bool reasons[UINT8_MAX + 1] = {};
	const struct qd_dev *dev;
	struct qd_text_table table;
	const void *object;

	while (layout->type != show->view->type)
		layout++;
	qd_table_init(&table, layout->headings);
	qd_for_each_dev(dev, show->filter, sample) {
		qd_for_each_match(object, show->filter, dev, layout->type) {
			add_row(&table, layout, dev, object);
			record_unavailable_reason(reasons, object);
		}
	}
	if (table.row_count)
		putc('\n', show->out);
	qd_table_print(&table, &show->terminal);
	for (size_t reason = 0; reason < ARRAY_SIZE(reasons); reason++)
		if (reasons[reason])
			fprintf(show->out, "? is not known, because %s.\n",
				qd_describe_unavailable_reason(reason));
	return table.row_count;
}

static size_t print_details(const struct qd_show_context *show, const struct qd_sample *sample)
{
	enum qd_record_type type = show->view->type;
	const struct qd_dev *dev;
	const void *object;
	size_t object_count = 0;

	qd_for_each_dev(dev, show->filter, sample) {
		qd_for_each_match(object, show->filter, dev, type) {
			if (type == QD_REC_QP && show->filter->qpn.has_value)
				qd_print_qp_and_queues(show, dev, object);
			else
				qd_print_object(show, dev, object);
			object_count++;
		}
	}
	return object_count;
}

void qd_print_object_list(const struct qd_show_context *show, const struct qd_sample *sample)
{
	enum qd_record_type type = show->view->type;
	bool detailed = show->all || show->raw ||
			(show->filter->qpn.has_value && type != QD_REC_MR);

	if (!(detailed ? print_details : print_rows)(show, sample))
		fprintf(show->out, "\nNo %s to show.\n", qd_get_type_label(type));
}
