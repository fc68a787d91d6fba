// SPDX-License-Identifier: GPL-2.0
#include "device_output.h"

#include <dirent.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "leaks.h"

#define DEBUGFS_ROOT "/sys/kernel/debug/rdma_qdump"

static char *read_and_check_leaks(const char *path)
{
	struct file_contents file = read_file_contents(path);

	if (!file.data)
		err(1, "%s", path);
	if (count_leaks(path, file))
		errx(1, "%s contains payload or a kernel address", path);
	return file.data;
}

static char *read_object_file(const char *directory, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return read_and_check_leaks(path);
}

static json_t *read_device_json(const struct adapter *adapter)
{
	json_t *document, *device;
	char command[128], path[32];
	json_error_t error;
	FILE *pipe;

	snprintf(command, sizeof(command), "exec rdma-qdump show --json --raw --driver --device %s",
		 adapter->name);
	pipe = CHECK_TRUE(popen(command, "r"));
	snprintf(path, sizeof(path), "/dev/fd/%d", fileno(pipe));
	document = json_loads(read_and_check_leaks(path), JSON_REJECT_DUPLICATES, &error);
	if (pclose(pipe) || !document)
		errx(1, "%s failed: %s", command, error.text);
	CHECK_ZERO(json_unpack(document, "{s[{s[o]}]}", "hosts", "devices", &device));
	return device;
}

/* Parses one entry line. Its "sgeN=ADDRESS+LENGTH@LKEY" fields also become the list "sges". */
static json_t *parse_entry(const char *line)
{
	json_t *entry = format_fields("%s", line), *sges = json_array();

	for (const char *cursor = line; (cursor = strstr(cursor, " sge")); cursor++) {
		char address[24], length[16], lkey[16];
		int count = sscanf(cursor, " sge%*u=%23[^+]+%15[^@]@%15s", address, length, lkey);

		CHECK_TRUE(count == 3);
		json_array_append_new(sges, format_fields("addr=%s length=%s lkey=%s", address,
							  length, lkey));
	}
	json_object_set_new(entry, "sges", sges);
	return entry;
}

static json_t *parse_ring(json_t *ring, char *text)
{
	json_t *entries = json_array(), *history = json_array();
	char *rest;

	for (char *line = strtok_r(text, "\n", &rest); line;
	     line = strtok_r(nullptr, "\n", &rest)) {
		const char *first_word = strsep(&line, " ");

		if (line)
			json_array_append_new(strcmp(first_word, "history") ? entries : history,
					      parse_entry(line));
		else
			add_fields(ring, "%s", first_word);
	}
	json_object_set_new(ring, "entries", entries);
	json_object_set_new(ring, "history", history);
	return ring;
}

/* Reads every file in @directory, so that those that are not parsed are checked for leaks too. */
static json_t *read_object_text(const char *directory)
{
	json_t *object = format_fields("%s", read_object_file(directory, "state"));
	DIR *files = CHECK_TRUE(opendir(directory));
	const struct dirent *file;

	while ((file = readdir(files))) {
		const char *name = file->d_name;
		char *text = *name == '.' ? nullptr : read_object_file(directory, name);

		if (!strcmp(name, "entries"))
			parse_ring(object, text);
		else if (!strcmp(name, "sq") || !strcmp(name, "rq"))
			json_object_set_new(object, name, parse_ring(json_object(), text));
		free(text);
	}
	closedir(files);
	if (json_object_get(object, "cqn") && json_object_get(object, "outstanding"))
		json_object_set(object, "unpolled", json_object_get(object, "outstanding"));
	return object;
}

static json_t *read_objects_text(const struct adapter *adapter, const char *type)
{
	json_t *objects = json_array();
	char pattern[PATH_MAX];
	glob_t directories;

	snprintf(pattern, sizeof(pattern), DEBUGFS_ROOT "/%s/%s/*", adapter->name, type);
	glob(pattern, 0, nullptr, &directories);
	for (size_t i = 0; i < directories.gl_pathc; i++)
		json_array_append_new(objects, read_object_text(directories.gl_pathv[i]));
	globfree(&directories);
	return objects;
}

struct device_output read_device_output(const struct adapter *adapter)
{
	struct device_output output = { read_device_json(adapter), json_object() };

	free(read_and_check_leaks(DEBUGFS_ROOT "/dump"));
	json_object_set_new(output.text, "qps", read_objects_text(adapter, "qp"));
	json_object_set_new(output.text, "cqs", read_objects_text(adapter, "cq"));
	json_object_set_new(output.text, "srqs", read_objects_text(adapter, "srq"));
	json_object_set_new(output.text, "mrs", read_objects_text(adapter, "mr"));
	return output;
}

/* Returns the number after @key in the "state" file of object @id, or -1 if it is unknown. */
static int read_state_number(const struct endpoint *endpoint, const char *type, unsigned int id,
			     const char *key)
{
	struct file_contents state;
	char path[PATH_MAX];
	const char *value;
	int number;

	snprintf(path, sizeof(path), DEBUGFS_ROOT "/%s/%s/%u/state", endpoint->adapter->name, type,
		 id);
	state = read_file_contents(path);
	value = CHECK_TRUE(strstr(CHECK_TRUE(state.data), key)) + strlen(key);
	number = *value == '?' ? -1 : atoi(value);
	free(state.data);
	return number;
}

int read_outstanding_count(const struct endpoint *endpoint)
{
	return read_state_number(endpoint, "qp", endpoint->local.qpn, "\nsq=");
}

int read_unpolled_count(const struct endpoint *endpoint)
{
	int cqn = read_state_number(endpoint, "qp", endpoint->local.qpn, "\nsend_cqn=");

	return read_state_number(endpoint, "cq", cqn, "\ncq=");
}
