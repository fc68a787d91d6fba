// SPDX-License-Identifier: GPL-2.0
#include "format.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>

#include "shared/format/print.h"

static __printf(2, 3) void append_text(struct qd_short_string *string, const char *format, ...)
{
	size_t len = strlen(string->text);
	va_list args;

	va_start(args, format);
	vsnprintf(string->text + len, sizeof(string->text) - len, format, args);
	va_end(args);
}

struct qd_short_string qd_format_address(const struct qd_address *address)
{
	const struct qd_gid *gid = &address->gid;
	struct qd_short_string string = { "" };

	if (address->kind == QD_ADDRESS_NONE)
		append_text(&string, "an unknown address");
	else if (address->kind == QD_ADDRESS_LID)
		append_text(&string, "LID %u", address->lid);
	else if (qd_gid_is_ipv4(gid))
		inet_ntop(AF_INET, gid->raw + 12, string.text, sizeof(string.text));
	else
		inet_ntop(AF_INET6, gid->raw, string.text, sizeof(string.text));
	return string;
}

struct qd_short_string qd_format_socket_address(const struct qd_endpoint *endpoint)
{
	struct qd_short_string string = { "" };

	append_text(&string, "%s port %u", QD_GID(&endpoint->ip),
		    endpoint->port[0] << 8 | endpoint->port[1]);
	return string;
}

struct qd_short_string qd_format_owner(const struct qd_endpoint_id *id)
{
	const struct qd_owner *owner = qd_find_endpoint_owner(id);
	struct qd_short_string string = { "" };

	if (!id->host && id->address.kind == QD_ADDRESS_NONE)
		append_text(&string, "an unknown peer");
	else if (!id->host)
		append_text(&string, "the host at %s", QD_ADDRESS(&id->address));
	else if (owner && qd_has(owner, rank))
		append_text(&string, "rank %u (%.64s[%u]) on ", owner->rank, id->comm ?: "process",
			    id->pid);
	else if (id->pid)
		append_text(&string, "%.64s[%u] on ", id->comm ?: "process", id->pid);
	else if (id->comm)
		append_text(&string, "the kernel's %.64s on ", id->comm);
	else
		append_text(&string, "host ");
	if (id->host)
		append_text(&string, "%.80s", qd_get_host_name(id->host));
	return string;
}

struct qd_short_string qd_format_endpoint_id(const struct qd_endpoint_id *id)
{
	struct qd_short_string string = qd_format_owner(id);

	if (id->dev || id->lqpn.has_value)
		append_text(&string, ",");
	if (id->dev)
		append_text(&string, " %.64s", qd_get_dev_name(id->dev));
	if (id->port)
		append_text(&string, " port %u", id->port);
	else if (id->lqpn.has_value)
		append_text(&string, " QP %u", id->lqpn.value);
	return string;
}

struct qd_short_string qd_format_value(const struct qd_value_type *value_type, u64 value)
{
	struct qd_short_string string = { "" };
	struct qd_buf buf = qd_buf_wrap(string.text, sizeof(string.text) - 1);

	qd_put_integer(&buf, value_type, value);
	return string;
}

struct qd_short_string qd_format_work_request(const struct qd_entry *work)
{
	struct qd_short_string string = { "" };
	const struct qd_wqe *wqe = work ? &work->wqe : nullptr;

	append_text(&string, "%s",
		    wqe && qd_has(wqe, opcode) ? QD_NAME(wr_opcode, wqe->opcode) : "work request");
	if (!wqe)
		return string;
	if (qd_has(wqe, length))
		append_text(&string, " of %u bytes", wqe->length);
	if (wqe->handler)
		append_text(&string, " (for %.64s)", wqe->handler);
	else if (qd_has(wqe, wr_id))
		append_text(&string, " (wr_id 0x%llx)", (unsigned long long)wqe->wr_id);
	else if (qd_has(wqe, slot))
		append_text(&string, " (slot %u)", wqe->slot);
	return string;
}

struct qd_short_string qd_format_duration(u64 ns)
{
	struct qd_short_string string = { "" };
	double seconds = ns / 1e9;

	if (seconds < 120)
		append_text(&string, "%.1f s", seconds);
	else if (seconds < 2 * 3600)
		append_text(&string, "%.0f min", seconds / 60);
	else
		append_text(&string, "%.0f h", seconds / 3600);
	return string;
}
