// SPDX-License-Identifier: GPL-2.0
#include "format.h"

#include <stdarg.h>

#include "model/queue_status.h"

void qd_putf(struct qd_buf *buf, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	qd_puts(buf, text);
}

void qd_print_line(const struct qd_terminal *terminal, enum qd_style style, struct qd_buf *line)
{
	qd_write_styled(terminal, style, line->data, line->len);
	putc('\n', terminal->out);
	line->len = 0;
}

bool qd_is_listed(const char *list, const char *name)
{
	size_t len = strlen(name);

	for (const char *match = list; (match = strstr(match, name)); match += len)
		if ((match == list || match[-1] == ' ') && (!match[len] || match[len] == ' '))
			return true;
	return false;
}

void qd_print_fields(const struct qd_terminal *terminal, const struct qd_schema *schema,
		     const void *record, const char *skipped_names)
{
	size_t width = min_t(size_t, terminal->columns, 100), column = 0;
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		size_t len;

		QD_LINE(value);

		if (!qd_is_field_shown(field, record, 0) ||
		    qd_is_listed(skipped_names, field->name))
			continue;
		qd_put_value(&value, field, record);
		len = strlen("  =") + strlen(field->name) + value.len;
		if (column && column + len > width) {
			putc('\n', terminal->out);
			column = 0;
		}
		qd_print_styled(terminal, QD_STYLE_DIM, "  %s=", field->name);
		qd_write_styled(terminal, QD_STYLE_PLAIN, value.data, value.len);
		column += len;
	}
	if (column)
		putc('\n', terminal->out);
}

const char *qd_get_type_label(enum qd_record_type type)
{
	static const char *const labels[QD_LAST_OBJECT + 1] = {
		[QD_REC_QP] = "QP",	  [QD_REC_CQ] = "CQ",	    [QD_REC_SRQ] = "SRQ",
		[QD_REC_MR] = "MR",	  [QD_REC_CM_ID] = "CM id", [QD_REC_PD] = "PD",
		[QD_REC_CTX] = "context",
	};

	return labels[type];
}

const char *qd_describe_unavailable_reason(enum qd_unavailable_reason reason)
{
	static const char *const descriptions[] = {
		[QD_NO_READER] = "the module has no reader for this driver",
		[QD_NO_LAYOUT] = "the driver's layout is unknown (see the device's layout file)",
		[QD_IN_DESTROY] = "it is being created or destroyed",
		[QD_DESTROY_PROBE_MISSING] =
			"a destroy probe is missing, so it could be freed during the read",
		[QD_REPLACED_DURING_READ] = "it was replaced during the read",
		[QD_UNREADABLE] = "its memory could not be read",
		[QD_DEVICE_MEMORY] = "it is in a device's memory or a dma-buf",
		[QD_USES_SRQ] = "receives come from an SRQ",
		[QD_NO_RING] = "there is no such ring",
		[QD_LOST_FROM_DUMP] = "that part of the dump is damaged",
	};
	const char *text = reason < ARRAY_SIZE(descriptions) ? descriptions[reason] : nullptr;

	if (!reason)
		return "it is not in the dump";
	if (text)
		return text;
	return qd_get_value_name(&qd_value_type_reason, reason) ?:
		       "of a reason unknown to this release";
}

void qd_put_size(struct qd_buf *buf, u64 bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" };
	unsigned int unit = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	u64 unit_bytes = BIT_ULL(10 * unit);

	if (bytes % unit_bytes)
		qd_putf(buf, "%.1f", (double)bytes / (double)unit_bytes);
	else
		qd_put_dec(buf, bytes / unit_bytes);
	qd_puts(buf, units[unit]);
}

void qd_put_owner(struct qd_buf *buf, const struct qd_sample *sample, const void *record)
{
	const struct qd_owner *owner;
	const struct qd_object *object = record;

	if (object->kernel) {
		qd_putc(buf, '[');
		qd_put_escaped(buf, object->comm ?: "kernel");
		qd_putc(buf, ']');
		return;
	}
	qd_put_escaped(buf, object->comm ?: "");
	if (!qd_has(object, pid))
		return;
	qd_putc(buf, '[');
	qd_put_dec(buf, object->pid);
	qd_putc(buf, ']');
	owner = qd_find_owner(sample, object->pid);
	if (owner && qd_has(owner, rank))
		qd_putf(buf, " rank %u", owner->rank);
}

static void put_address(struct qd_buf *buf, const struct qd_gid *gid)
{
	if (qd_gid_is_ipv4(gid))
		qd_put_ipv4(buf, gid);
	else
		qd_put_gid(buf, gid);
}

void qd_put_peer(struct qd_buf *buf, const struct qd_qp *qp)
{
	static const struct qd_gid zero_gid;

	if (qd_has(qp, state) && qp->state < QD_QPS_RTR)
		return;
	if (qd_has(qp, rqpn))
		qd_put_dec(buf, qp->rqpn);
	if (memcmp(&qp->dgid, &zero_gid, sizeof(zero_gid))) {
		qd_putc(buf, '@');
		put_address(buf, &qp->dgid);
	} else if (qp->dlid) {
		qd_puts(buf, "@lid:");
		qd_put_dec(buf, qp->dlid);
	}
}

/* Puts "3", or "<=3" if some of the entries may already be complete. */
static void put_outstanding(struct qd_buf *buf, const struct qd_queue *queue)
{
	if (queue->ring.window == QD_ACCURACY_UPPER_BOUND && queue->ring.outstanding)
		qd_puts(buf, "<=");
	qd_put_dec(buf, queue->ring.outstanding);
}

void qd_put_occupancy(struct qd_buf *buf, const struct qd_queue *queue)
{
	enum qd_unavailable_reason reason = queue ? queue->ring.unavailable : QD_AVAILABLE;

	if (reason == QD_NO_RING)
		return;
	if (reason == QD_USES_SRQ) {
		qd_puts(buf, "SRQ");
		return;
	}
	if (qd_is_occupancy_known(queue))
		put_outstanding(buf, queue);
	else
		qd_putc(buf, '?');
	if (queue && qd_has(&queue->ring, size)) {
		qd_putc(buf, '/');
		qd_put_dec(buf, queue->ring.size);
	}
}
