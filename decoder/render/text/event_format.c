// SPDX-License-Identifier: GPL-2.0
#include "event_format.h"

#include <time.h>

#include "format.h"
#include "render/member_field.h"
#include "util/clock.h"
#include "util/message.h"

#define put_field(buf, record, field) \
	qd_put_value(buf, qd_get_member_field(event, record, field), record)

static void put_formatted_time(struct qd_buf *buf, const struct qd_sample *sample, u64 uptime_ns,
			       const char *format)
{
	u64 ns = qd_convert_uptime_to_realtime(sample, uptime_ns);
	time_t seconds = (time_t)(ns / QD_NSEC_PER_SEC);
	char text[64];

	if (!ns) {
		qd_putf(buf, "boot+%.3fs", (double)uptime_ns / QD_NSEC_PER_SEC);
		return;
	}
	strftime(text, sizeof(text), format, gmtime(&seconds));
	qd_putf(buf, "%s.%03u", text, (unsigned int)(ns % QD_NSEC_PER_SEC / QD_NSEC_PER_MSEC));
}

void qd_put_timestamp(struct qd_buf *buf, const struct qd_sample *sample, u64 uptime_ns)
{
	constexpr u64 nsec_per_day = 24ULL * 60 * 60 * QD_NSEC_PER_SEC;
	bool is_sample_date = qd_convert_uptime_to_realtime(sample, uptime_ns) / nsec_per_day ==
			      sample->header.time_ns / nsec_per_day;

	put_formatted_time(buf, sample, uptime_ns, is_sample_date ? "%T" : "%F %T");
}

void qd_put_event_object(struct qd_buf *buf, const struct qd_event *event)
{
	if (qd_has(event, lqpn))
		qd_putf(buf, "QP %u", event->lqpn);
	else if (qd_has(event, cqn))
		qd_putf(buf, "CQ %u", event->cqn);
	else if (qd_has(event, srqn))
		qd_putf(buf, "SRQ %u", event->srqn);
	else if (qd_has(event, cm_idn))
		qd_putf(buf, "CM id %u", event->cm_idn);
	else if (qd_has(event, port))
		qd_putf(buf, "port %u", event->port);
	else
		qd_puts(buf, event->kind == QD_KIND_CM ? "CM id" : "device");
}

static void put_previous_state(struct qd_buf *buf, const struct qd_event *event)
{
	put_field(buf, event, from);
	if (event->from_source == QD_SOURCE_CACHED)
		qd_puts(buf, "(cached)");
}

static void put_discard_count(struct qd_buf *buf, const struct qd_event *event, u32 count,
			      const char *noun)
{
	qd_putf(buf, "%s%u %s%s", event->window ? "up to " : "", count, noun,
		qd_get_plural_suffix(count));
}

static void put_discarded_work(struct qd_buf *buf, const struct qd_event *event)
{
	if (event->discarded_sends || event->discarded_recvs)
		qd_puts(buf, ", discarding ");
	if (event->discarded_sends)
		put_discard_count(buf, event, event->discarded_sends, "send");
	if (event->signaled && qd_has(event, wr_id))
		qd_putf(buf, " (wr_id 0x%llx)", event->wr_id);
	else if (qd_is(event, signaled, false))
		qd_puts(buf, " (unsignaled)");
	if (event->discarded_sends && event->discarded_recvs)
		qd_puts(buf, " and ");
	if (event->discarded_recvs)
		put_discard_count(buf, event, event->discarded_recvs, "receive");
}

static void put_result(struct qd_buf *buf, const struct qd_event *event)
{
	bool discards_work = event->kind == QD_KIND_DESTROY || qd_is(event, to, QD_QPS_RESET);

	if (event->error)
		qd_putf(buf, " failed: %s", strerror(event->error));
	if (event->status) {
		qd_puts(buf, ", after ");
		put_field(buf, event, status);
	}
	put_discarded_work(buf, event);
	if (discards_work && !event->error && !qd_has(event, discarded_sends) &&
	    event->unavailable != QD_NO_RING)
		qd_puts(buf, ", outstanding work unknown");
}

static void put_modify(struct qd_buf *buf, const struct qd_event *event)
{
	if (!qd_has(event, to)) {
		qd_puts(buf, "attribute change");
	} else {
		if (qd_has(event, from))
			put_previous_state(buf, event);
		qd_puts(buf, qd_has(event, from) ? " -> " : "-> ");
		put_field(buf, event, to);
	}
	put_result(buf, event);
	if (event->to == QD_QPS_RTR && qd_has(event, rqpn) && !event->error)
		qd_putf(buf, ", to QP %u", event->rqpn);
}

static void put_destroy(struct qd_buf *buf, const struct qd_event *event)
{
	qd_puts(buf, event->error ? "destroy" : "destroyed");
	if (event->exiting)
		qd_puts(buf, " at exit");
	if (qd_has(event, from)) {
		qd_puts(buf, " in ");
		put_previous_state(buf, event);
	}
	put_result(buf, event);
}

static void put_async_event(struct qd_buf *buf, const struct qd_event *event)
{
	put_field(buf, event, async_event);
	if (event->repeats)
		qd_putf(buf, ", %llu times", event->repeats + 1ULL);
}

static void put_cm_event(struct qd_buf *buf, const struct qd_event *event)
{
	s64 status = event->cm_status;

	put_field(buf, event, cm_event);
	if (status < 0 && status >= -UINT16_MAX)
		qd_putf(buf, " (%s)", strerror((int)-status));
	else if (status)
		qd_putf(buf, " (reason %lld)", status);
	if (!qd_has(event, dst_addr))
		return;
	qd_puts(buf, ", peer ");
	put_field(buf, event, dst_addr);
}

static void put_removal(struct qd_buf *buf, const struct qd_event *)
{
	qd_puts(buf, "removal began");
}

typedef void event_formatter(struct qd_buf *buf, const struct qd_event *event);

void qd_put_event_description(struct qd_buf *buf, const struct qd_event *event)
{
	static event_formatter *const formatters[] = {
		[QD_KIND_MODIFY] = put_modify,	   [QD_KIND_DESTROY] = put_destroy,
		[QD_KIND_ASYNC] = put_async_event, [QD_KIND_CM] = put_cm_event,
		[QD_KIND_REMOVAL] = put_removal,
	};

	if (qd_has(event, kind) && event->kind < ARRAY_SIZE(formatters))
		formatters[event->kind](buf, event);
	else
		qd_puts(buf, "unknown event kind");
}
