// SPDX-License-Identifier: GPL-2.0
#include "load.h"

#include "collect/child.h"
#include "collect/debugfs.h"
#include "collect/jobs.h"
#include "read/dump/read.h"

bool qd_load_files(struct qd_model *model, char *const *paths)
{
	for (; *paths; paths++)
		if (qd_read_dump_path(model, *paths) == QD_INPUT_FAILED)
			return false;
	return model->dumps.count;
}

static bool read_dump(int fd, const char *path, void *model)
{
	return qd_read_dump_fd(model, fd, path) != QD_INPUT_FAILED;
}

bool qd_load_live(struct qd_model *model, const struct qd_filter *filter)
{
	const u32 *qpn = filter && filter->qpn.has_value ? &filter->qpn.value : nullptr;

	return qd_open_live_dumps(filter ? filter->device : nullptr, qpn,
				  !model->skip_driver_structs, read_dump, model) &&
	       model->dumps.count;
}

bool qd_load_stream(const struct qd_stream *stream, void *model)
{
	if (stream->error == -ETIMEDOUT)
		qd_print_error("timed out collecting %s; continuing with partial data",
			       stream->name);
	else if (stream->error)
		qd_print_error("%s is incomplete: %s", stream->name,
			       qd_format_child_error(stream->error));
	return qd_read_dump_bytes(model, stream->bytes, stream->name) != QD_INPUT_FAILED;
}

bool qd_load_jobs(struct qd_model *model)
{
	struct qd_stream stream = { .name = "the owners' ranks and jobs" };
	struct qd_supplement supplement;
	const struct qd_sample *dump;
	const struct qd_owner *owner;
	qd_processes processes = {};
	struct qd_header header = {};
	struct qd_bytes bytes;
	bool ok;

	qd_for_each(dump, &model->dumps) {
		header = dump->header;
		qd_for_each(owner, &dump->tables[QD_REC_OWNER])
			qd_append(&processes, qd_make_process(owner));
	}
	if (!processes.count)
		return true;
	qd_sort_processes(&processes);
	qd_set(&header, supplement, true);
	qd_dump_begin(&supplement, &header);
	stream.error = qd_collect_jobs(&supplement, &processes);
	bytes = qd_supplement_end(&supplement);
	stream.bytes = (struct qd_blob){ bytes.data, bytes.len };
	ok = qd_load_stream(&stream, model);
	free(bytes.data);
	free(processes.items);
	return ok;
}

bool qd_load_event_history(struct qd_model *model)
{
	return qd_open_history_dump(read_dump, model) && model->dumps.count;
}

static void report_missing_object(const struct qd_filter *filter)
{
	if (filter->job || filter->cgroup) {
		qd_print_error("no RDMA object of %s %s matches", filter->job ? "job" : "cgroup",
			       filter->job ?: filter->cgroup);
		qd_print_hint("The summary of 'show' lists each owner's job and cgroup.");
		return;
	}
	if (!filter->qpn.has_value)
		qd_print_error("process %u owns no RDMA object here", filter->pid.value);
	else if (filter->pid.has_value)
		qd_print_error("process %u has no QP %u", filter->pid.value, filter->qpn.value);
	else
		qd_print_error("there is no QP %u", filter->qpn.value);
	qd_print_hint(
		"The view 'qp' lists the QPs, with pids from the host's initial pid namespace.");
}

bool qd_check_filter(const struct qd_model *model, const struct qd_filter *filter)
{
	enum qd_filter_match_level best_level = QD_MATCH_NONE;
	const struct qd_host *host;

	qd_for_each(host, &model->hosts) {
		enum qd_filter_match_level level = qd_get_filter_match_level(filter, host);

		if (level == QD_MATCH_ALL)
			return true;
		best_level = max_t(int, best_level, level);
	}
	if (best_level == QD_MATCH_NONE && filter->host)
		qd_print_error("there is no host called %s", filter->host);
	else if (best_level == QD_MATCH_HOST && filter->device)
		qd_print_error("there is no device called %s", filter->device);
	else
		report_missing_object(filter);
	return false;
}
