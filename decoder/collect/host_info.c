// SPDX-License-Identifier: GPL-2.0
#include "host_info.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "drivers/driver.h"
#include "libraries.h"
#include "sysfs.h"
#include "util/alloc.h"

#define DEVICES QD_RDMA_CLASS "/*/"
#define PORTS DEVICES "ports/*/"
#define ZERO_GID "0000:0000:0000:0000:0000:0000:0000:0000"

constexpr unsigned int LIBRARIES_TIMEOUT_MS = 2000;

/* Prints every line of the file with @path as its prefix. */
static void print_file(const char *path, void *)
{
	char *text = qd_read_text(path), *rest = text;

	while (rest)
		printf("%s: %s\n", path, strsep(&rest, "\n"));
	free(text);
}

static void print_link(const char *path, void *)
{
	char *name = qd_resolve_link_name(path);

	if (name)
		printf("%s: %s\n", path, name);
	free(name);
}

static void print_distribution(void)
{
	static const char key[] = "PRETTY_NAME=\"";
	char *release = qd_read_text("/etc/os-release");
	const char *name = release ? strstr(release, key) : nullptr;

	if (name) {
		name += strlen(key);
		printf("distribution: %.*s\n", (int)strcspn(name, "\"\n"), name);
	}
	free(release);
}

/* The library's file is libibverbs.so.1.MINOR.RELEASE, where RELEASE is rdma-core's. */
static void print_rdma_core_version(void)
{
	Dl_info library;
	char *file = nullptr;
	int release = 0;

	if (dladdr(dlsym(RTLD_DEFAULT, "ibv_open_device"), &library))
		file = qd_resolve_link_name(library.dli_fname);
	if (file)
		sscanf(file, "libibverbs.so.%*[0-9].%*[0-9].%n", &release);
	printf("rdma-core: %s\n", release ? file + release : "unknown");
	free(file);
}

/* Globs for the modules of the RDMA core and its users. They also match some drivers. */
static const char *const module_patterns[] = { "rdma_*", "ib_*", "iw_*", "*_ib", "*rdma" };

static bool matches_module_pattern(const char *module)
{
	for (size_t i = 0; i < ARRAY_SIZE(module_patterns); i++)
		if (!fnmatch(module_patterns[i], module, 0))
			return true;
	return false;
}

static void print_module_version(const char *module_pattern)
{
	char *pattern = qd_asprintf("/sys/module/%s/{version,srcversion}", module_pattern);

	qd_visit_paths(pattern, print_file, nullptr);
	free(pattern);
}

static void print_module_versions(void)
{
	const struct qd_decoder_driver *driver;

	for (size_t i = 0; i < ARRAY_SIZE(module_patterns); i++)
		print_module_version(module_patterns[i]);
	qd_for_each_driver(driver)
		if (!matches_module_pattern(driver->module))
			print_module_version(driver->module);
}

/* In a child of its own: an owner whose memory map is locked must not fail the whole member. */
static void print_owner_libraries(void)
{
	struct qd_bytes output;
	int result = qd_child_run(qd_collect_libraries, "/dev/infiniband/", LIBRARIES_TIMEOUT_MS,
				  &output);

	if (output.len)
		fwrite(output.data, 1, output.len, stdout);
	if (result)
		puts("libraries: incomplete");
	free(output.data);
}

int qd_collect_versions(const void *)
{
	struct utsname uts;

	if (uname(&uts))
		return -errno;
	printf("rdma-qdump: %s\n", QD_VERSION);
	printf("kernel: %s %s %s\n", uts.release, uts.version, uts.machine);
	print_distribution();
	print_rdma_core_version();
	qd_visit_paths("/proc/sys/kernel/tainted", print_file, nullptr);
	print_module_versions();
	qd_visit_paths(DEVICES "device/driver", print_link, nullptr);
	qd_visit_paths(DEVICES "device/driver/module/{version,srcversion}", print_file, nullptr);
	qd_visit_paths(DEVICES "{fw_ver,hca_type,hw_rev,board_id}", print_file, nullptr);
	print_owner_libraries();
	return 0;
}

int qd_collect_ports(const void *)
{
	qd_visit_paths(DEVICES "{node_type,node_guid,sys_image_guid}", print_file, nullptr);
	qd_visit_paths(PORTS
		       "{link_layer,state,phys_state,rate,lid,lid_mask_count,sm_lid,cap_mask}",
		       print_file, nullptr);
	return 0;
}

/* A GID table has hundreds of entries, nearly all zero. Print only those in use. */
static void print_gid(const char *path, void *)
{
	const char *index = basename(path);
	int port_len = (int)(index - path - strlen("gids/"));
	char *gid = qd_read_text(path);
	char *attributes = qd_asprintf("%.*sgid_attrs/{types,ndevs}/%s", port_len, path, index);

	if (gid && strcmp(gid, ZERO_GID) != 0) {
		printf("%s: %s\n", path, gid);
		qd_visit_paths(attributes, print_file, nullptr);
	}
	free(attributes);
	free(gid);
}

int qd_collect_gids(const void *)
{
	qd_visit_paths(PORTS "gids/*", print_gid, nullptr);
	return 0;
}

int qd_collect_counters(const void *)
{
	qd_visit_paths("{" PORTS "hw_counters," DEVICES "hw_counters," PORTS "counters}/*",
		       print_file, nullptr);
	return 0;
}

int qd_collect_pci(const void *)
{
	qd_visit_paths(DEVICES "device", print_link, nullptr);
	qd_visit_paths(DEVICES "device/{vendor,device,revision,numa_node,local_cpulist,"
			       "{current,max}_link_{speed,width},aer_dev_*}",
		       print_file, nullptr);
	return 0;
}
