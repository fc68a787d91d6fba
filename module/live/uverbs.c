// SPDX-License-Identifier: GPL-2.0
/* The lists of ib_uverbs are walked without their locks, which the data path takes. */
#include <rdma/uverbs_std_types.h>

#include "channel_waiters.h"
#include "list.h"
#include "shared/snapshot/reader.h"
#include "target.h"
#include "uverbs.h"

/* A longer list is reported at this length. A channel's list is walked once for each of its CQs. */
#define MAX_EVENTS 256
#define MAX_CHANNEL_EVENTS 64
#define MAX_UOBJECTS BIT(17)

#define LIST sizeof(struct list_head)

/* clang-format off */
#define FIELDS(F) \
	F(OBJECT_EVENTS,	"ib_uevent_object",	"event_list", LIST) \
	F(CQ_EVENTS,		"ib_ucq_object",	"comp_list", LIST) \
	F(CQ_EVENTS_READ,	"ib_ucq_object",	"comp_events_reported", QD_INTEGER) \
	F(EVENT_IN_QUEUE,	"ib_uverbs_event",	"list", LIST) \
	F(EVENT_IN_OBJECT,	"ib_uverbs_event",	"obj_list", LIST) \
	F(EVENT_TYPE,		"ib_uverbs_event",	"desc.async.event_type", QD_INTEGER) \
	F(QUEUE_WAITERS,	"ib_uverbs_event_queue", "poll_wait.head", LIST) \
	F(QUEUE_EVENTS,		"ib_uverbs_event_queue", "event_list", LIST) \
	F(FILE_OBJECTS,		"ib_uverbs_file",	"uobjects", LIST) \
	F(FILE_ASYNC,		"ib_uverbs_file",	"default_async_file", QD_POINTER) \
	F(ASYNC_EVENTS,		"ib_uverbs_file",	"default_async_file->ev_queue.event_list", LIST) \
	F(QP_OBJECT,		"ib_uqp_object",	"", QD_ANY_SIZE, true) \
	F(CQ_OBJECT,		"ib_ucq_object",	"", QD_ANY_SIZE, true) \
	F(SRQ_OBJECT,		"ib_usrq_object",	"", QD_ANY_SIZE, true)

enum { FIELDS(QD_FIELD_INDEX) };
static const struct qd_field_spec field_specs[] = { FIELDS(QD_FIELD_SPEC) };
/* clang-format on */

QD_DEFINE_LAYOUT(qd_uverbs_layout, "ib_uverbs", field_specs, NULL);
static const struct qd_field_location *const fields = qd_uverbs_layout_fields;

struct unread_events {
	bool known;
	u32 count;
	u32 types; /* a bit for each enum ib_event_type */
};

#define set_async_events(record, events)                             \
	do {                                                         \
		struct unread_events events_ = (events);             \
		if (events_.known) {                                 \
			qd_set(record, async_unread, events_.count); \
			qd_set(record, async_events, events_.types); \
		}                                                    \
	} while (0)

static size_t get_struct_size(unsigned int field)
{
	if (qd_layout_is_usable(&qd_uverbs_layout) && qd_has_field(fields, field))
		return fields[field].size;
	return sizeof(struct ib_uobject);
}

size_t qd_get_uobject_size(enum qd_record_type type)
{
	switch (type) {
	case QD_REC_QP:
		return get_struct_size(QP_OBJECT);
	case QD_REC_CQ:
		return get_struct_size(CQ_OBJECT);
	case QD_REC_SRQ:
		return get_struct_size(SRQ_OBJECT);
	case QD_REC_MR:
	case QD_REC_PD:
		return sizeof(struct ib_uobject);
	default:
		return 0;
	}
}

/* @link_field is the member by which a struct ib_uverbs_event is in the list at @head. */
static struct unread_events read_event_list(qd_addr_t head, unsigned int link_field)
{
	struct qd_list_walk walk = qd_begin_list_walk(head, MAX_EVENTS);
	u32 types = 0;
	u64 type;

	while (qd_advance_list_walk(&walk)) {
		qd_addr_t event = qd_get_container(fields, walk.node, link_field);

		if (qd_read_field(fields, event, EVENT_TYPE, &type) && type < BITS_PER_TYPE(types))
			types |= BIT(type);
	}
	return (struct unread_events){ !walk.torn, walk.count, types };
}

/* @uobject is that of a QP, CQ or SRQ, and NULL for a kernel user. */
static struct unread_events read_object_events(const void *uobject)
{
	if (!uobject || !qd_layout_is_usable(&qd_uverbs_layout))
		return (struct unread_events){};
	return read_event_list(qd_get_field_address(fields, qd_to_address(uobject), OBJECT_EVENTS),
			       EVENT_IN_OBJECT);
}

static void count_unlisted_queues(struct qd_snapshot *snapshot, qd_addr_t ufile)
{
	struct qd_list_walk walk =
		qd_begin_list_walk(qd_get_field_address(fields, ufile, FILE_OBJECTS), MAX_UOBJECTS);
	const struct qd_rdma_device *device = &snapshot->device;
	u32 count = 0, type;

	if (qd_check_reader(device) || !device->driver->is_unlisted_queue)
		return;
	while (qd_advance_list_walk(&walk)) {
		struct ib_uobject copy;

		count +=
			qd_target_read(&copy, walk.node - offsetof(struct ib_uobject, list),
				       sizeof(copy)) &&
			qd_read_member(&type, copy.uapi_object, id) &&
			device->driver->is_unlisted_queue(device, type, qd_to_address(copy.object));
	}
	if (!walk.torn && (count || walk.count < MAX_UOBJECTS))
		qd_set(&snapshot->record.ctx, unlisted_queues, count);
}

static void describe_context(struct qd_snapshot *snapshot, const struct ib_ucontext *context)
{
	qd_addr_t ufile = qd_to_address(context->ufile), async_file;

	if (!qd_layout_is_usable(&qd_uverbs_layout))
		return;
	async_file = qd_read_pointer(fields, ufile, FILE_ASYNC);
	if (async_file)
		set_async_events(
			&snapshot->record.ctx,
			read_event_list(qd_get_field_address(fields, async_file, ASYNC_EVENTS),
					EVENT_IN_QUEUE));
	count_unlisted_queues(snapshot, ufile);
}

static void describe_channel(struct qd_snapshot *snapshot, const struct ib_cq *cq)
{
	qd_addr_t queue = qd_to_address(cq->cq_context), uobject = qd_to_address(cq->uobject);
	struct qd_cq *record = &snapshot->record.cq;
	u64 read_count;
	u32 count;

	if (!uobject)
		return;
	qd_set(record, has_channel, queue);
	if (!queue || !qd_layout_is_usable(&qd_uverbs_layout))
		return;
	qd_set(record, channel, qd_target_hash_pointer(queue));
	qd_describe_channel_waiters(snapshot, qd_get_field_address(fields, queue, QUEUE_WAITERS));
	if (qd_count_list(qd_get_field_address(fields, queue, QUEUE_EVENTS), MAX_CHANNEL_EVENTS,
			  &count))
		qd_set(record, channel_events, count);
	if (qd_count_list(qd_get_field_address(fields, uobject, CQ_EVENTS), MAX_EVENTS, &count))
		qd_set(record, events_pending, count);
	if (qd_read_field(fields, uobject, CQ_EVENTS_READ, &read_count))
		qd_set(record, events_read, read_count);
}

void qd_describe_uverbs_state(struct qd_snapshot *snapshot)
{
	const void *object = qd_to_pointer(snapshot->object.address);
	union qd_record *record = &snapshot->record;

	switch (snapshot->type) {
	case QD_REC_QP:
		set_async_events(&record->qp,
				 read_object_events(((const struct ib_qp *)object)->uobject));
		break;
	case QD_REC_CQ:
		set_async_events(&record->cq,
				 read_object_events(((const struct ib_cq *)object)->uobject));
		describe_channel(snapshot, object);
		break;
	case QD_REC_SRQ:
		set_async_events(&record->srq,
				 read_object_events(((const struct ib_srq *)object)->uobject));
		break;
	case QD_REC_CTX:
		describe_context(snapshot, object);
		break;
	default:
		break;
	}
}
