// SPDX-License-Identifier: GPL-2.0
#include "watch_state.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "util/pattern.h"

/* The file is "cleared", or "pending BOOT_ID" and a line of five numbers for each stall. */
static void parse_state(FILE *in, struct qd_bundle_state *state)
{
	char line[128];
	u32 values[5];

	if (!fgets(line, sizeof(line), in))
		return;
	if (!strcmp(line, "cleared\n"))
		state->outcome = QD_STALL_CLEARED;
	if (sscanf(line, "pending %63s", state->boot_id) != 1)
		return;
	for (const char *text; (text = fgets(line, sizeof(line), in));) {
		if (!qd_consume_pattern(&text, "%x %x %x %x %x", values))
			return;
		qd_append(&state->stalls,
			  ((struct qd_captured_stall){
				  { values[0], values[1], values[2], values[3] }, values[4] }));
	}
	if (state->stalls.count)
		state->outcome = QD_STALL_PENDING;
}

struct qd_bundle_state qd_load_bundle_state(int directory_fd, const char *name)
{
	struct qd_bundle_state state = { .outcome = QD_STALL_UNCLEARED };
	char *state_name = qd_asprintf(".%s" QD_STATE_SUFFIX, name);
	int fd = openat(directory_fd, state_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0) {
		FILE *in = qd_check_allocation(fdopen(fd, "r"));

		parse_state(in, &state);
		fclose(in);
	}
	free(state_name);
	return state;
}

static bool write_state(int directory_fd, const char *file_name,
			const struct qd_bundle_state *state)
{
	int fd = openat(directory_fd, file_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct qd_captured_stall stall;
	FILE *out;
	bool ok;

	if (fd < 0)
		return false;
	out = qd_check_allocation(fdopen(fd, "w"));
	if (state->outcome == QD_STALL_CLEARED)
		fputs("cleared\n", out);
	else
		fprintf(out, "pending %s\n", state->boot_id);
	qd_for_each(stall, &state->stalls)
		fprintf(out, "%x %x %x %x %x\n", stall.key.ifindex, stall.key.type, stall.key.id,
			stall.key.pid, stall.is_teardown);
	ok = !ferror(out);
	return !fclose(out) && ok;
}

void qd_save_bundle_state(int directory_fd, const char *name, const struct qd_bundle_state *state)
{
	char *state_name = qd_asprintf(".%s" QD_STATE_SUFFIX, name);
	char *temporary_name = qd_asprintf("%s.part", state_name);

	unlinkat(directory_fd, temporary_name, 0);
	if (state->outcome == QD_STALL_UNCLEARED)
		unlinkat(directory_fd, state_name, 0);
	else if (!write_state(directory_fd, temporary_name, state) ||
		 renameat(directory_fd, temporary_name, directory_fd, state_name))
		unlinkat(directory_fd, temporary_name, 0);
	free(temporary_name);
	free(state_name);
}
