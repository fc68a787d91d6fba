// SPDX-License-Identifier: GPL-2.0
#include "watch_store.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture.h"
#include "collect/child.h"
#include "util/alloc.h"

constexpr unsigned int CAPTURE_TIMEOUT_MS = 120000;
#define SUFFIX "-stall.tar.gz"
#define TIMESTAMP_PATTERN "????????T??????Z"

static int open_directory(const struct qd_store *store)
{
	return open(store->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The length of "rdma-qdump-HOST-" in a result of qd_format_bundle_name(). */
static int get_prefix_length(const char *name)
{
	return strlen(name) - strlen(TIMESTAMP_PATTERN);
}

static void list_bundles(struct qd_store *store, int directory_fd)
{
	char *name = qd_format_bundle_name();
	char *pattern = qd_asprintf("%.*s" TIMESTAMP_PATTERN SUFFIX, get_prefix_length(name), name);

	qd_list_stored_bundles(&store->bundles, directory_fd, pattern);
	free(pattern);
	free(name);
}

static void apply_limits(struct qd_store *store, int directory_fd)
{
	list_bundles(store, directory_fd);
	qd_apply_retention(&store->bundles, directory_fd, &store->limits);
	list_bundles(store, directory_fd);
}

char *qd_store_open(struct qd_store *store)
{
	int fd = !mkdir(store->directory, 0755) || errno == EEXIST ? open_directory(store) : -1;
	char *error_message = nullptr;

	if (fd < 0 || faccessat(fd, ".", W_OK, 0))
		error_message = qd_asprintf("cannot save bundles in %s: %m", store->directory);
	else
		list_bundles(store, fd);
	if (fd >= 0)
		close(fd);
	return error_message;
}

/* Drops the stalls that have cleared. Returns true if @state has changed. */
static bool update_state(struct qd_bundle_state *state, const struct qd_sample *sample,
			 const struct qd_filter *filter, const qd_stall_records *records)
{
	bool is_uncleared = strcmp(state->boot_id, qd_get_boot_id(sample)) != 0;
	size_t previous_count = state->stalls.count, count = 0;

	for (size_t i = 0; !is_uncleared && i < previous_count; i++) {
		enum qd_stall_outcome outcome =
			qd_get_stall_outcome(&state->stalls.items[i], sample, filter, records);

		is_uncleared = outcome == QD_STALL_UNCLEARED;
		if (outcome == QD_STALL_PENDING)
			state->stalls.items[count++] = state->stalls.items[i];
	}
	state->stalls.count = is_uncleared ? 0 : count;
	if (!state->stalls.count)
		state->outcome = is_uncleared ? QD_STALL_UNCLEARED : QD_STALL_CLEARED;
	return state->stalls.count != previous_count;
}

bool qd_store_update(struct qd_store *store, const struct qd_sample *sample,
		     const struct qd_filter *filter, const qd_stall_records *records)
{
	bool has_cleared = false;
	int fd = -1;

	for (size_t i = 0; i < store->bundles.count; i++) {
		struct qd_stored_bundle *bundle = &store->bundles.items[i];

		if (bundle->state.outcome != QD_STALL_PENDING ||
		    !update_state(&bundle->state, sample, filter, records))
			continue;
		fd = fd < 0 ? open_directory(store) : fd;
		qd_save_bundle_state(fd, bundle->name, &bundle->state);
		has_cleared |= bundle->state.outcome == QD_STALL_CLEARED;
	}
	if (fd >= 0) {
		apply_limits(store, fd);
		close(fd);
	}
	return has_cleared;
}

struct capture_request {
	struct qd_store *store;
	const struct qd_bundle_state *state;
	char *final_name;
	char *temporary_name; /* fixed, so the next capture replaces a leftover file */
};

static int publish_bundle(const struct capture_request *request)
{
	qd_save_bundle_state(AT_FDCWD, request->final_name, request->state);
	if (rename(request->temporary_name, request->final_name))
		return -errno;
	apply_limits(request->store, AT_FDCWD);
	return access(request->final_name, F_OK) ? -EDQUOT : 0;
}

/* Runs in a child, so that a long-running watch neither keeps its memory nor blocks on the disk. */
static int capture_in_directory(const void *arg)
{
	const struct capture_request *request = arg;
	struct qd_capture_options options = { .output = request->temporary_name };
	int err;

	if (dup2(STDOUT_FILENO, STDERR_FILENO) < 0 || chdir(request->store->directory))
		return -errno;
	unlink(request->temporary_name);
	err = qd_capture_bundle(&options, nullptr) ? -EIO : publish_bundle(request);
	unlink(request->temporary_name);
	return err;
}

static int run_capture(struct qd_store *store, const struct qd_bundle_state *state,
		       const char *name, struct qd_bytes *output)
{
	struct capture_request request = {
		.store = store,
		.state = state,
		.final_name = qd_asprintf("%s" SUFFIX, name),
		.temporary_name = qd_asprintf(".%.*sstall.part", get_prefix_length(name), name),
	};
	int result = qd_child_run(capture_in_directory, &request, CAPTURE_TIMEOUT_MS, output);

	free(request.final_name);
	free(request.temporary_name);
	free(qd_store_open(store)); /* lists what the child has changed */
	return result;
}

static char *format_capture_error(const struct qd_store *store, int result, struct qd_bytes output)
{
	const char *text = qd_format_child_error(result), *separator;

	if (result == -EDQUOT) {
		text = "the first bundle leaves no room within --keep and --max-size";
	} else if (result == -EIO && output.len) {
		output.data[output.len - 1] = 0;
		separator = strstr((char *)output.data, ": ");
		text = separator ? separator + strlen(": ") : text;
	}
	return qd_asprintf("no bundle saved in %s: %.*s", store->directory,
			   (int)strcspn(text, "\n"), text);
}

struct qd_store_result qd_store_capture(struct qd_store *store, const struct qd_bundle_state *state)
{
	struct qd_store_result outcome = { .error_message = qd_store_open(store) };
	struct qd_bytes output;
	char *name;
	int result;

	if (outcome.error_message)
		return outcome;
	name = qd_format_bundle_name();
	result = run_capture(store, state, name, &output);
	if (result)
		outcome.error_message = format_capture_error(store, result, output);
	else
		outcome.path = qd_asprintf("%s/%s" SUFFIX, store->directory, name);
	outcome.full = result == -EDQUOT;
	free(output.data);
	free(name);
	return outcome;
}
