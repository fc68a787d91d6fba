// SPDX-License-Identifier: GPL-2.0
#include "driver_structs.h"

#include "shared/format/members.h"
#include "shared/format/print.h"

/*
 * Upper bound on one object's text. A member occupies at least 10 bytes of the member list, and
 * its line holds a path and a value.
 */
static constexpr size_t MAX_TEXT_BYTES =
	QD_MEMBER_MAX_LIST / 10 * (QD_MEMBER_MAX_PATH + 2 * QD_MEMBER_MAX_NAME);

static void put_object(struct qd_buf *buf, const struct qd_dev *dev, const struct qd_object *object)
{
	enum qd_record_type type = qd_get_record_type(object);
	struct qd_members members;

	qd_puts(buf, "[");
	qd_put_escaped(buf, qd_get_host_name(dev->sample->host));
	qd_putc(buf, ' ');
	qd_put_escaped(buf, qd_get_dev_name(dev));
	qd_putc(buf, ' ');
	qd_puts(buf, qd_find_schema(type)->name);
	qd_putc(buf, ' ');
	qd_put_dec(buf, object->id);
	qd_puts(buf, "]\n");
	if (qd_members_unpack(&members, &dev->info, type, object))
		qd_put_members(buf, &members);
	else
		qd_put_members_unavailable(buf, object);
	qd_putc(buf, '\n');
}

static size_t print_objects(const struct qd_show_context *show, const struct qd_dev *dev,
			    enum qd_record_type type)
{
	static char text[MAX_TEXT_BYTES];
	const struct qd_object *object;
	size_t object_count = 0;

	if (show->view && show->view->type && show->view->type != type)
		return 0;
	qd_for_each_match(object, show->filter, dev, type) {
		struct qd_buf buf = qd_buf_wrap(text, sizeof(text));

		put_object(&buf, dev, object);
		fwrite(text, 1, buf.len, show->out);
		object_count++;
	}
	return object_count;
}

static size_t print_host(const struct qd_show_context *show, const struct qd_host *host)
{
	const struct qd_dev *dev;
	size_t object_count = 0;

	qd_for_each(dev, &host->newest->devs) {
		if (!qd_dev_matches(show->filter, dev))
			continue;
		for (enum qd_record_type type = QD_REC_QP; type <= QD_REC_MR; type++)
			object_count += print_objects(show, dev, type);
	}
	return object_count;
}

void qd_print_driver_structs(const struct qd_show_context *show)
{
	const struct qd_host *host;
	size_t object_count = 0;

	qd_for_each(host, &show->model->hosts)
		if (qd_host_matches(show->filter, host))
			object_count += print_host(show, host);
	if (!object_count)
		fputs("No QP, CQ, SRQ or MR to show.\n", show->out);
}
