// SPDX-License-Identifier: GPL-2.0
#include "libraries.h"

#include <ctype.h>
#include <dirent.h>
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/public_libraries.h"

#define MAPS_LINE(names) "/(" names ")" QD_LIBRARY_SUFFIX "( \\(deleted\\))?$"

struct lazy_regex {
	const char *pattern;
	regex_t regex;
	bool compiled;
};

static bool matches_regex(struct lazy_regex *lazy, const char *text)
{
	if (!lazy->compiled)
		lazy->compiled = !regcomp(&lazy->regex, lazy->pattern,
					  REG_EXTENDED | REG_NOSUB | REG_NEWLINE);
	return lazy->compiled && !regexec(&lazy->regex, strrchr(text, '/') ?: "", 0, nullptr, 0);
}

bool qd_maps_public_library(const char *maps_line)
{
	static struct lazy_regex regex = { .pattern = MAPS_LINE(QD_MAIN_LIBRARIES
								"|" QD_SUPPORT_LIBRARIES) };

	return matches_regex(&regex, maps_line);
}

static bool has_open_file(pid_t pid, const char *prefix)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	bool found = false;
	DIR *files;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	files = opendir(path);
	if (!files)
		return false;
	while (!found && (entry = readdir(files))) {
		char link[32 + NAME_MAX];
		ssize_t len;

		snprintf(link, sizeof(link), "/proc/%d/fd/%s", pid, entry->d_name);
		len = readlink(link, path, sizeof(path) - 1);
		path[len > 0 ? len : 0] = '\0';
		found = !strncmp(path, prefix, strlen(prefix));
	}
	closedir(files);
	return found;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* @printed is a tsearch() tree of paths. */
static void print_libraries(pid_t pid, void **printed)
{
	static struct lazy_regex regex = { .pattern = MAPS_LINE(QD_MAIN_LIBRARIES) };
	char line[PATH_MAX + 128];
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%d/maps", pid);
	maps = fopen(line, "re");
	if (!maps)
		return;
	while (fgets(line, sizeof(line), maps)) {
		const char *path = strchr(line, '/');

		if (!path || !matches_regex(&regex, path) || tfind(path, printed, compare_strings))
			continue;
		printf("library: %s", path);
		qd_check_allocation(tsearch(qd_asprintf("%s", path), printed, compare_strings));
	}
	fclose(maps);
}

int qd_collect_libraries(const void *file_prefix)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	void *printed = nullptr;

	if (!processes)
		return -errno;
	while ((entry = readdir(processes)))
		if (isdigit((u8)entry->d_name[0]) &&
		    has_open_file(atoi(entry->d_name), file_prefix))
			print_libraries(atoi(entry->d_name), &printed);
	closedir(processes);
	tdestroy(printed, free);
	return 0;
}
