// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: make_dumps [NAME=VALUE...] > FILE
 *
 * Writes the dumps of a generated cluster, one after another, or with dir=DIR as a file for each
 * host. NAME is "samples" or one of the members of struct test_cluster in lib/cluster.h.
 */
#include <err.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/cluster.h"

static struct test_cluster cluster = { .hosts = 1, .qps = 2, .receives = 2, .sends = 3 };
static u32 samples = 1, busy, shared;
static const char *dir;

static const struct {
	const char *name;
	u32 *number;
	const char **text;
} settings[] = {
	{ "hosts=", &cluster.hosts },
	{ "qps=", &cluster.qps },
	{ "receives=", &cluster.receives },
	{ "history=", &cluster.history },
	{ "stuck=", &cluster.stuck },
	{ "sends=", &cluster.sends },
	{ "unpolled=", &cluster.unpolled },
	{ "format=", &cluster.format },
	{ "samples=", &samples },
	{ "busy=", &busy },
	{ "shared=", &shared },
	{ "comm=", .text = &cluster.comm },
	{ "dir=", .text = &dir },
};

static void parse_setting(const char *argument)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		size_t len = strlen(settings[i].name);

		if (strncmp(argument, settings[i].name, len))
			continue;
		if (settings[i].text)
			*settings[i].text = argument + len;
		else
			*settings[i].number = strtoul(argument + len, nullptr, 10);
		return;
	}
	errx(2, "unknown setting: %s", argument);
}

static void write_host(u32 host)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/node%u.qdump", dir ?: "", host);
	if (dir && !freopen(path, "w", stdout))
		err(1, "%s", path);
	for (u32 sample = 0; sample < samples; sample++)
		test_write_host(stdout, &cluster, host, sample);
	if (fflush(stdout) || ferror(stdout))
		err(1, "cannot write the dumps of host %u", host);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		parse_setting(argv[i]);
	cluster.busy = busy;
	cluster.shared = shared;
	for (u32 host = 0; host < cluster.hosts; host++)
		write_host(host);
	return 0;
}
