// SPDX-License-Identifier: GPL-2.0
#include "firmware.h"

#include <stdio.h>

#include "program.h"
#include "sysfs.h"

struct dump_list {
	qd_firmware_dumps dumps;

	QD_VECTOR(char *) handles; /* the adapters' devlink handles */
};

/* Takes ownership of @member_name. Skips duplicates: two sysfs paths can name one interface. */
static void add_dump(struct dump_list *list, char *member_name, const char *const *argv)
{
	struct qd_firmware_dump dump;

	qd_for_each(dump, &list->dumps) {
		if (!strcmp(dump.member_name, member_name)) {
			free(member_name);
			return;
		}
	}
	dump = (struct qd_firmware_dump){ .member_name = member_name };
	for (size_t i = 0; argv[i]; i++)
		dump.argv[i] = qd_check_allocation(strdup(argv[i]));
	qd_append(&list->dumps, dump);
}

#define ADD_DUMP(list, member_name, ...) \
	add_dump(list, member_name, (const char *[]){ __VA_ARGS__, nullptr })

static void add_interface(struct dump_list *list, const char *name)
{
	ADD_DUMP(list, qd_asprintf("firmware/%s.registers.txt", name), "ethtool", "--register-dump",
		 name);
	ADD_DUMP(list, qd_asprintf("firmware/%s.eeprom.txt", name), "ethtool", "--eeprom-dump",
		 name);
	ADD_DUMP(list, qd_asprintf("firmware/%s.dump", name), "ethtool", "--get-dump", name, "data",
		 "/dev/stdout");
}

static void add_adapter_interface(const char *path, void *list)
{
	add_interface(list, basename(path));
}

/* The netdev in a GID entry: that of a software device, or a bond. */
static void add_gid_interface(const char *path, void *list)
{
	char *name = qd_read_text(path);

	if (name)
		add_interface(list, name);
	free(name);
}

static void add_handle(const char *path, void *context)
{
	struct dump_list *list = context;
	char *address = qd_resolve_link_name(path);

	if (address)
		qd_append(&list->handles, qd_asprintf("pci/%s", address));
	free(address);
}

static bool is_adapter(const struct dump_list *list, const char *handle)
{
	const char *adapter;

	qd_for_each(adapter, &list->handles)
		if (!strcmp(adapter, handle))
			return true;
	return false;
}

/* Parses "devlink health show": a line "pci/0000:03:00.0:", then lines such as "  reporter fw". */
static void add_reporters(struct dump_list *list, char *text)
{
	const char *handle = "";
	char name[64];

	for (char *line; (line = strsep(&text, "\n"));) {
		if (*line && *line != ' ') {
			line[strlen(line) - 1] = 0;
			handle = line;
		} else if (is_adapter(list, handle) && sscanf(line, " reporter %63s", name) == 1) {
			ADD_DUMP(list, qd_asprintf("firmware/%s.%s.txt", basename(handle), name),
				 "devlink", "health", "dump", "show", handle, "reporter", name);
		}
	}
}

static void add_devlink_dumps(struct dump_list *list, unsigned int timeout_ms)
{
	static const char *const show_argv[] = { "devlink", "health", "show", nullptr };
	struct qd_bytes output;

	add_dump(list, qd_asprintf("firmware/health.txt"), show_argv);
	if (!qd_child_run(qd_run_program, show_argv, timeout_ms, &output)) {
		output.data[output.len] = 0;
		add_reporters(list, (char *)output.data);
	}
	free(output.data);
}

qd_firmware_dumps qd_list_firmware_dumps(unsigned int timeout_ms)
{
	struct dump_list list = {};
	char *handle;

	qd_visit_paths(QD_RDMA_CLASS "/*/device", add_handle, &list);
	add_devlink_dumps(&list, timeout_ms);
	qd_visit_paths(QD_RDMA_CLASS "/*/device/net/*", add_adapter_interface, &list);
	qd_visit_paths(QD_RDMA_CLASS "/*/ports/*/gid_attrs/ndevs/0", add_gid_interface, &list);
	qd_for_each(handle, &list.handles)
		free(handle);
	free(list.handles.items);
	return list.dumps;
}

void qd_firmware_dumps_free(qd_firmware_dumps *dumps)
{
	struct qd_firmware_dump dump;

	qd_for_each(dump, dumps) {
		free(dump.member_name);
		for (char **arg = dump.argv; *arg; arg++)
			free(*arg);
	}
	free(dumps->items);
}
