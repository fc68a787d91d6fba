// SPDX-License-Identifier: GPL-2.0
#include "watch_retention.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct qd_bundle_state no_state = { .outcome = QD_STALL_UNCLEARED };

static void add_bundle(qd_stored_bundles *bundles, int directory_fd, const char *file_name)
{
	struct qd_stored_bundle bundle = { .is_held = *file_name == '.' };
	struct stat info;

	if (fstatat(directory_fd, file_name, &info, AT_SYMLINK_NOFOLLOW) || !S_ISREG(info.st_mode))
		return;
	bundle.name = qd_asprintf("%s", file_name + bundle.is_held);
	bundle.size = info.st_size;
	bundle.state = qd_load_bundle_state(directory_fd, bundle.name);
	qd_append(bundles, bundle);
}

static void remove_orphaned_state(int directory_fd, const char *state_name)
{
	char *held_name = qd_asprintf("%.*s", (int)(strlen(state_name) - strlen(QD_STATE_SUFFIX)),
				      state_name);

	if (faccessat(directory_fd, held_name, F_OK, 0) &&
	    faccessat(directory_fd, held_name + 1, F_OK, 0))
		unlinkat(directory_fd, state_name, 0);
	free(held_name);
}

static int compare_names(const void *left, const void *right)
{
	const struct qd_stored_bundle *a = left, *b = right;

	return strcmp(a->name, b->name);
}

void qd_list_stored_bundles(qd_stored_bundles *bundles, int directory_fd, const char *pattern)
{
	char *state_pattern = qd_asprintf(".%s" QD_STATE_SUFFIX, pattern);
	struct dirent **entries = nullptr;
	int count = scandirat(directory_fd, ".", &entries, nullptr, nullptr);

	qd_stored_bundles_free(bundles);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!fnmatch(pattern, name + (*name == '.'), 0))
			add_bundle(bundles, directory_fd, name);
		else if (!fnmatch(state_pattern, name, 0))
			remove_orphaned_state(directory_fd, name);
		free(entries[i]);
	}
	free(entries);
	free(state_pattern);
	qd_sort(bundles, compare_names);
}

void qd_stored_bundles_free(qd_stored_bundles *bundles)
{
	struct qd_stored_bundle bundle;

	qd_for_each(bundle, bundles) {
		free(bundle.name);
		free(bundle.state.stalls.items);
	}
	free(bundles->items);
	*bundles = (qd_stored_bundles){};
}

enum disposition : u8 {
	REMOVE,
	HOLD,
	KEEP
};

struct plan {
	const qd_stored_bundles *bundles;
	enum disposition *dispositions;
	struct qd_retention_limits visible, held; /* the capacity that remains */
};

static bool has_capacity(const struct qd_retention_limits *capacity, u64 size)
{
	return capacity->max_bundles && size <= capacity->max_bytes;
}

static void consume_capacity(struct qd_retention_limits *capacity, u64 size)
{
	capacity->max_bundles -= !!capacity->max_bundles;
	capacity->max_bytes -= min_t(u64, size, capacity->max_bytes);
}

static void assign_if_it_fits(struct plan *plan, size_t index, enum disposition disposition)
{
	struct qd_retention_limits *capacity = disposition == KEEP ? &plan->visible : &plan->held;
	u64 size = plan->bundles->items[index].size;

	if (plan->dispositions[index] != REMOVE || !has_capacity(capacity, size))
		return;
	consume_capacity(capacity, size);
	plan->dispositions[index] = disposition;
}

static enum qd_stall_outcome get_outcome(const struct plan *plan, size_t index)
{
	return plan->bundles->items[index].state.outcome;
}

/* The first bundle that has not cleared records the original fault, and is kept at any size. */
static void keep_first(struct plan *plan)
{
	for (size_t i = 0; i < plan->bundles->count; i++) {
		if (get_outcome(plan, i) == QD_STALL_CLEARED)
			continue;
		consume_capacity(&plan->visible, plan->bundles->items[i].size);
		plan->dispositions[i] = KEEP;
		return;
	}
}

/* Keeps the newest. Holds a bundle that would fit in @capacity if all newer stalls cleared. */
static void keep_uncleared(struct plan *plan)
{
	struct qd_retention_limits capacity = plan->visible;
	size_t index;

	QD_VECTOR(size_t) displaced = {};

	for (size_t i = plan->bundles->count; i--;) {
		u64 size = plan->bundles->items[i].size;

		if (get_outcome(plan, i) == QD_STALL_CLEARED || plan->dispositions[i] == KEEP ||
		    !has_capacity(&capacity, size))
			continue;
		assign_if_it_fits(plan, i, KEEP);
		qd_append(&displaced, i);
		if (get_outcome(plan, i) == QD_STALL_UNCLEARED)
			consume_capacity(&capacity, size);
	}
	qd_for_each(index, &displaced)
		if (get_outcome(plan, index) == QD_STALL_UNCLEARED)
			assign_if_it_fits(plan, index, HOLD);
	/* Of the pending stalls, the oldest is the least likely to clear. */
	for (size_t i = displaced.count; i--;)
		assign_if_it_fits(plan, displaced.items[i], HOLD);
	free(displaced.items);
}

static void apply_disposition(int directory_fd, const struct qd_stored_bundle *bundle,
			      enum disposition disposition)
{
	char *held_name = qd_asprintf(".%s", bundle->name);
	const char *file_name = bundle->is_held ? held_name : bundle->name;

	if (disposition == REMOVE) {
		if (!unlinkat(directory_fd, file_name, 0))
			qd_save_bundle_state(directory_fd, bundle->name, &no_state);
	} else if (bundle->is_held != (disposition == HOLD)) {
		renameat(directory_fd, file_name, directory_fd,
			 disposition == HOLD ? held_name : bundle->name);
	}
	free(held_name);
}

void qd_apply_retention(const qd_stored_bundles *bundles, int directory_fd,
			const struct qd_retention_limits *limits)
{
	struct plan plan = { bundles, qd_zalloc(bundles->count + 1), *limits, *limits };

	keep_first(&plan);
	keep_uncleared(&plan);
	for (size_t i = bundles->count; i--;)
		if (get_outcome(&plan, i) == QD_STALL_CLEARED)
			assign_if_it_fits(&plan, i, KEEP);
	for (size_t i = 0; i < bundles->count; i++)
		apply_disposition(directory_fd, &bundles->items[i], plan.dispositions[i]);
	free(plan.dispositions);
}
