// SPDX-License-Identifier: GPL-2.0
/* Renders one iteration of `watch` as JSON. */
#include "model/queue_status.h"
#include "util/clock.h"
#include "render/watch.h"
#include "render/why.h"

static void write_device_totals(struct qd_json_writer *json, const struct qd_device_totals *totals)
{
	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "name", totals->dev->info.name);
	qd_json_write_number(json, "qps", totals->qps);
	qd_json_write_number(json, "moving", totals->moving);
	qd_json_write_number(json, "unreadable", totals->unreadable);
	qd_json_write_number(json, "stalls", totals->stalls);
	qd_json_end_object(json);
}

static void write_stall(struct qd_json_writer *json, const struct qd_stall *stall)
{
	const struct qd_object *object = stall->object;

	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "device", stall->dev->info.name);
	qd_json_write_string(json, "object",
			     object ? qd_find_schema(qd_get_record_type(object))->name : nullptr);
	qd_json_write_optional(json, "id", object, object ? object->id : 0);
	qd_json_write_number(json, "stalled_ms", stall->age_ns / QD_NSEC_PER_MSEC);
	qd_json_write_bool(json, "persistent", stall->is_persistent);
	qd_json_write_wait_edge(json, stall->edge, stall->edge->proven);
	qd_json_end_object(json);
}

static void write_stalls(struct qd_json_writer *json, const char *key, const qd_stalls *stalls)
{
	qd_json_begin_array(json, key);
	for (size_t i = 0; i < stalls->count; i++)
		write_stall(json, &stalls->items[i]);
	qd_json_end_array(json);
}

static void write_qp_activity(struct qd_json_writer *json, const struct qd_qp_activity *busy)
{
	const struct qd_queue *sq = qd_get_primary_queue(busy->qp);

	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "device", busy->dev->info.name);
	qd_json_write_number(json, "lqpn", busy->qp->lqpn);
	qd_json_write_optional(json, "pid", busy->qp->pid, busy->qp->pid);
	qd_json_write_string(json, "comm", busy->qp->comm);
	qd_json_write_bool(json, "moving", busy->moving);
	qd_json_write_optional(json, "outstanding", qd_is_occupancy_known(sq),
			       sq ? sq->ring.outstanding : 0);
	qd_json_write_optional(json, "tx_packets_per_second", busy->sent.known,
			       busy->sent.per_second);
	qd_json_write_optional(json, "rx_packets_per_second", busy->received.known,
			       busy->received.per_second);
	qd_json_end_object(json);
}

static void write_activity(struct qd_json_writer *json, const struct qd_activity_report *activity)
{
	struct qd_qp_activity busy;
	struct qd_device_totals totals;

	qd_json_write_string(json, "hostname", activity->sample->header.hostname);
	qd_json_write_number(json, "interval_ms", activity->interval_ns / QD_NSEC_PER_MSEC);
	qd_json_begin_array(json, "devices");
	qd_for_each(totals, &activity->devices)
		write_device_totals(json, &totals);
	qd_json_end_array(json);
	write_stalls(json, "stalls", &activity->stalls);
	write_stalls(json, "waits", &activity->waits);
	qd_json_begin_array(json, "busy");
	qd_for_each(busy, &activity->busy)
		write_qp_activity(json, &busy);
	qd_json_end_array(json);
}

void qd_print_watch_json(FILE *out, const struct qd_watch_report *report)
{
	static const char *const activity_keys[] = { "hostname", "interval_ms", "devices",
						     "stalls",	 "waits",	"busy" };
	struct qd_json_writer json;

	qd_json_begin_document(&json, out);
	qd_json_begin_object(&json, nullptr);
	qd_json_write_number(&json, "time", report->time);
	qd_json_write_string(&json, "unavailable", report->error_message);
	qd_json_write_string(&json, "bundle", report->bundle_path);
	if (report->activity)
		write_activity(&json, report->activity);
	for (size_t i = 0; !report->activity && i < ARRAY_SIZE(activity_keys); i++)
		qd_json_write_null(&json, activity_keys[i]);
	qd_json_end_object(&json);
	qd_json_end_document(&json);
}
