// SPDX-License-Identifier: GPL-2.0
#include "device.h"

#include "format.h"
#include "table.h"
#include "util/message.h"

static void print_gids(const struct qd_show_context *show, const struct qd_dev *dev, u32 port)
{
	const struct qd_port_gid *gid;
	struct qd_text_table table;

	qd_table_init(&table, ">GID TYPE ADDRESS");
	table.indent = 2;
	qd_for_each(gid, &dev->tables[QD_REC_PORT_GID]) {
		if (gid->port != port)
			continue;
		qd_table_add_member(&table, port_gid, gid, gid_index);
		qd_table_add_member(&table, port_gid, gid, type);
		qd_table_add_member(&table, port_gid, gid, gid);
	}
	qd_table_print(&table, &show->terminal);
}

static void print_port(const struct qd_show_context *show, const struct qd_dev *dev,
		       const struct qd_port *port)
{
	QD_LINE(line);

	qd_print_styled(&show->terminal, QD_STYLE_BOLD, "\n  Port %u: ", port->port);
	if (qd_has(port, state))
		qd_put_integer(&line, &qd_value_type_port_state, port->state);
	else
		qd_puts(&line, "state unknown");
	qd_print_line(&show->terminal, port->state == QD_PORT_ACTIVE ? QD_STYLE_OK : QD_STYLE_ERROR,
		      &line);
	qd_print_fields(&show->terminal, &qd_port_schema, port, "port state");
	print_gids(show, dev, port->port);
}

static void print_object_counts(const struct qd_show_context *show, const struct qd_dev *dev)
{
	for (enum qd_record_type type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++) {
		size_t count = qd_count_matches(show->filter, dev, type);

		fprintf(show->out, "%s%zu %s%s", type == QD_FIRST_OBJECT ? "  " : ", ", count,
			qd_get_type_label(type), qd_get_plural_suffix(count));
	}
	putc('\n', show->out);
}

static void print_device(const struct qd_show_context *show, const struct qd_dev *dev)
{
	const struct qd_port *port;

	QD_LINE(line);

	qd_puts(&line, "\nDevice ");
	qd_put_escaped(&line, qd_get_dev_name(dev));
	qd_print_line(&show->terminal, QD_STYLE_BOLD, &line);
	if (dev->info.unregistering)
		qd_print_styled(&show->terminal, QD_STYLE_ERROR, "  It is being removed.\n");
	if (dev->info.unavailable)
		fprintf(show->out, "  Its rings are not shown, because %s.\n",
			qd_describe_unavailable_reason(dev->info.unavailable));
	qd_print_fields(&show->terminal, &qd_device_schema, &dev->info,
			"name unregistering unavailable");
	print_object_counts(show, dev);
	qd_for_each(port, &dev->tables[QD_REC_PORT])
		print_port(show, dev, port);
}

void qd_print_device_view(const struct qd_show_context *show, const struct qd_sample *sample)
{
	const struct qd_dev *dev;

	qd_for_each_dev(dev, show->filter, sample)
		print_device(show, dev);
	if (!sample->devs.count)
		fputs("\nNo RDMA device to show.\n", show->out);
}
