// SPDX-License-Identifier: GPL-2.0
#include "topology.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The info attributes to export. Others name this process, its cgroup or serial numbers. */
static const char *const public_infos[] = {
	"DMIProductName", "DMIProductVersion", "DMIBoardVendor", "DMIBoardName", "DMIBIOSVendor",
	"DMIBIOSVersion", "DMIBIOSDate",       "DMISysVendor",	 "Backend",	 "OSName",
	"OSRelease",	  "Architecture",      "hwlocVersion",
};

static bool is_public_info(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(public_infos); i++)
		if (!strcmp(name, public_infos[i]))
			return true;
	return false;
}

static void drop_private_infos(hwloc_obj_t machine)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < machine->infos_count; i++)
		if (is_public_info(machine->infos[i].name))
			machine->infos[count++] = machine->infos[i];
	machine->infos_count = count;
}

/* Callers clear the environment first, because HWLOC_XMLFILE and others select another topology. */
static int load_topology(hwloc_topology_t *topology, enum hwloc_type_filter_e io_filter)
{
	if (hwloc_topology_init(topology))
		return -errno;

	/* Include CPUs outside our cpuset, and never run on CPUs reserved for an application. */
	hwloc_topology_set_flags(*topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
						    HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
	hwloc_topology_set_io_types_filter(*topology, io_filter);

	/* For an RDMA OS device hwloc reads the port state, which can block on firmware. */
	hwloc_topology_set_type_filter(*topology, HWLOC_OBJ_OS_DEVICE, HWLOC_TYPE_FILTER_KEEP_NONE);
	return hwloc_topology_load(*topology) ? -errno : 0;
}

int qd_load_topology(hwloc_topology_t *topology)
{
	clearenv();

	/* Otherwise a memory-only node gets its neighbour's CPUs, which are then on two nodes. */
	if (setenv("HWLOC_USE_NUMA_DISTANCES", "0", 1))
		return -errno;
	return load_topology(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
}

/*
 * hwloc reads 256 bytes of each PCI device's configuration space, which locks up some chips.
 * Without CAP_SYS_ADMIN the kernel returns only the standard header.
 */
static int drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct no_capabilities[_LINUX_CAPABILITY_U32S_3] = {};

	return syscall(SYS_capset, &header, no_capabilities) ? -errno : 0;
}

int qd_collect_topology(const void *)
{
	hwloc_topology_t topology;
	int len, err = drop_capabilities();
	char *xml;

	if (err)
		return err;
	clearenv();
	err = load_topology(&topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
	if (err)
		return err;
	drop_private_infos(hwloc_get_root_obj(topology));
	if (hwloc_topology_export_xmlbuffer(topology, &xml, &len, 0))
		return -errno;
	return fputs(xml, stdout) < 0 ? -errno : 0;
}
