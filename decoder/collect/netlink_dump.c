// SPDX-License-Identifier: GPL-2.0
#include "netlink_dump.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "adapter.h"
#include "nldev_fields.h"
#include "sysfs.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/record_iterator.h"

constexpr unsigned int BUDGET_MS = 3000;

/* The requests that can block on firmware, for ports and QPs, come last. */
/* clang-format off */
static const struct object_request {
	enum qd_record_type type;
	enum rdma_nldev_command command;
	enum rdma_nldev_attr table;
} object_requests[] = {
	{ QD_REC_CTX,	RDMA_NLDEV_CMD_RES_CTX_GET,	RDMA_NLDEV_ATTR_RES_CTX },
	{ QD_REC_PD,	RDMA_NLDEV_CMD_RES_PD_GET,	RDMA_NLDEV_ATTR_RES_PD },
	{ QD_REC_CM_ID,	RDMA_NLDEV_CMD_RES_CM_ID_GET,	RDMA_NLDEV_ATTR_RES_CM_ID },
	{ QD_REC_CQ,	RDMA_NLDEV_CMD_RES_CQ_GET,	RDMA_NLDEV_ATTR_RES_CQ },
	{ QD_REC_SRQ,	RDMA_NLDEV_CMD_RES_SRQ_GET,	RDMA_NLDEV_ATTR_RES_SRQ },
	{ QD_REC_MR,	RDMA_NLDEV_CMD_RES_MR_GET,	RDMA_NLDEV_ATTR_RES_MR },
	{ QD_REC_PORT,	RDMA_NLDEV_CMD_PORT_GET,	RDMA_NLDEV_ATTR_UNSPEC },
	{ QD_REC_QP,	RDMA_NLDEV_CMD_RES_QP_GET,	RDMA_NLDEV_ATTR_RES_QP },
};

/* clang-format on */

/* State of the child that lists one device's objects. */
struct listing {
	u16 device_number; /* in the dump */
	u32 ifindex;
	bool iwarp;
	const struct object_request *current;
	struct qd_owner owner; /* the last one emitted */
};

static int set_object_owner(struct listing *listing, struct qd_object *object, u32 pid)
{
	struct qd_owner *owner = &listing->owner;
	int err = 0;

	if (owner->pid != pid) {
		char *path = qd_asprintf("/proc/%u/comm", pid);

		free((char *)owner->comm);
		qd_set(owner, pid, pid);
		qd_set(owner, comm, qd_read_text(path));
		if (!owner->comm)
			qd_unset(owner, comm);
		free(path);
		err = qd_emit_record(listing->device_number, &qd_owner_schema, owner);
	}
	qd_set(object, pid, pid);
	if (owner->comm)
		qd_set(object, comm, owner->comm);
	return err;
}

static int describe_object(struct listing *listing, const struct qd_nl_attrs *attrs,
			   struct qd_object *object)
{
	const char *module = qd_nl_get_string(attrs, RDMA_NLDEV_ATTR_RES_KERN_NAME);
	const struct nlattr *pid = attrs->by_type[RDMA_NLDEV_ATTR_RES_PID];
	enum qd_record_type type = listing->current->type;

	qd_set(object, kernel, module);
	if (module)
		qd_set(object, comm, module);
	if (type == QD_REC_QP || type == QD_REC_CQ || type == QD_REC_SRQ)
		qd_set(object, unavailable, QD_NO_MODULE);
	return pid ? set_object_owner(listing, object, mnl_attr_get_u32(pid)) : 0;
}

static int handle_object(const struct qd_nl_attrs *attrs, void *context)
{
	struct listing *listing = context;
	const struct qd_schema *schema = qd_find_schema(listing->current->type);
	union qd_record record;
	int err = 0;

	memset(&record, 0, schema->size);
	qd_nl_fill_record(attrs, schema->type, &record);
	if (schema->type == QD_REC_QP && listing->iwarp)
		qd_nl_clear_iwarp_fields(&record.qp);
	if (qd_is_object_type(schema->type))
		err = describe_object(listing, attrs, &record.object);
	return err ?: qd_emit_record(listing->device_number, schema, &record);
}

/* If one request fails, the remaining ones are still sent. */
static int list_objects(const void *arg)
{
	struct listing listing = *(const struct listing *)arg;
	struct qd_nldev nldev;
	int err = qd_nldev_open(&nldev, BUDGET_MS), request_err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(object_requests); i++) {
		struct qd_nl_request request = { .command = object_requests[i].command,
						 .dump = true,
						 .table = object_requests[i].table,
						 .device = &listing.ifindex };

		listing.current = &object_requests[i];
		err = qd_nldev_send_request(&nldev, &request, handle_object, &listing);
		if (err && err != -ETIME) {
			request_err = err;
			err = qd_nldev_reopen(&nldev);
		}
	}
	return request_err ?: err;
}

static char *get_driver_name(const char *device)
{
	char *path = qd_asprintf(QD_RDMA_CLASS "/%s/device/driver", device);
	char *driver = qd_resolve_link_name(path);

	free(path);
	return driver;
}

static int handle_device(const struct qd_nl_attrs *attrs, void *context)
{
	union qd_record record = { .device = {} };
	u16 *count = context;
	char *driver;
	int err;

	qd_nl_fill_record(attrs, QD_REC_DEVICE, &record);
	driver = record.device.name ? get_driver_name(record.device.name) : nullptr;
	if (driver)
		qd_set(&record.device, driver, driver);
	qd_set(&record.device, unavailable, QD_NO_MODULE);
	err = qd_emit_record(++*count, &qd_device_schema, &record);
	free(driver);
	return err;
}

static int list_devices(const void *)
{
	struct qd_nl_request request = { .command = RDMA_NLDEV_CMD_GET, .dump = true };
	struct qd_nldev nldev;
	u16 count = 0;

	return qd_nldev_open(&nldev, BUDGET_MS) ?:
		       qd_nldev_send_request(&nldev, &request, handle_device, &count);
}

/*
 * The dump is marked partial: netlink hides some objects, and can skip others because it resumes by
 * position.
 */
static void begin_dump(struct qd_supplement *writer)
{
	char *boot_id = qd_read_text("/proc/sys/kernel/random/boot_id");
	struct qd_header header = {};
	struct utsname uts;

	if (!uname(&uts)) {
		qd_set(&header, hostname, uts.nodename);
		qd_set(&header, kernel, uts.release);
		qd_set(&header, machine, uts.machine);
	}
	if (boot_id)
		qd_set(&header, boot_id, boot_id);
	qd_set(&header, uptime_ns, qd_get_clock_ns(CLOCK_BOOTTIME));
	qd_set(&header, page_size, getpagesize());
	qd_set(&header, partial, true);
	qd_dump_begin(writer, &header);
	free(boot_id);
}

typedef QD_VECTOR(struct qd_child) child_vector;

static void start_object_listings(child_vector *children, struct qd_blob devices)
{
	struct qd_dump_iterator iterator = { .rest = devices };
	struct qd_device device;
	struct qd_child child;

	while (qd_find_next_dump_record(&iterator, &qd_device_schema, &device)) {
		struct listing listing = { .device_number = iterator.frame.device,
					   .ifindex = device.ifindex,
					   .iwarp = qd_is_iwarp(device.name) };

		qd_child_start(&child, list_objects, &listing, BUDGET_MS + QD_ADAPTER_TIMEOUT_MS);
		qd_append(children, child);
	}
}

int qd_collect_netlink_dump(struct qd_bytes *dump)
{
	struct qd_supplement writer;
	child_vector children = {};
	struct qd_child child;
	int err;

	begin_dump(&writer);
	qd_child_start(&child, list_devices, nullptr, QD_ADAPTER_TIMEOUT_MS);
	err = qd_supplement_finish_child(&writer, &child);
	fflush(writer.stream);
	start_object_listings(&children, (struct qd_blob){ writer.bytes.data, writer.bytes.len });
	for (size_t i = 0; i < children.count; i++) {
		int result = qd_supplement_finish_child(&writer, &children.items[i]);

		qd_add_query_status(&writer, i + 1, result);
		err = err ?: result;
	}
	free(children.items);
	*dump = qd_supplement_end(&writer);
	return err;
}
