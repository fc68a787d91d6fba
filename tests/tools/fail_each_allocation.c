// SPDX-License-Identifier: GPL-2.0
/*
 * Repeats an operation with fault injection at its first allocation, then at its second, and so on.
 * All later allocations fail too; otherwise kvmalloc() would fall back to vmalloc().
 */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/verbs.h"
#include "shared/base.h"

static const char usage[] = "usage: fail_each_allocation read FILE | load|first-read FILE MODULE";

#define BTF_DIR "/sys/kernel/btf"

static const char *path, *module_path;
static int fail_nth_fd, make_it_fail_fd;

/* Makes allocation @fail_index (from 1) and all later ones fail. 0 disables the faults. */
static void enable_faults(unsigned int fail_index)
{
	char text[16];

	CHECK_TRUE(pwrite(fail_nth_fd, text, sprintf(text, "%u", fail_index), 0) > 0);
	CHECK_TRUE(pwrite(make_it_fail_fd, fail_index ? "1" : "0", 1, 0) > 0);
}

/* Returns whether a fault was injected. */
static bool disable_faults(void)
{
	char remaining[16] = "";

	CHECK_TRUE(pread(fail_nth_fd, remaining, sizeof(remaining) - 1, 0) > 0);
	enable_faults(0);
	return !strtoul(remaining, nullptr, 10);
}

static bool read_file(void)
{
	static char buffer[1 << 16];
	int fd = open(path, O_RDONLY);
	ssize_t len = -1;

	while (fd >= 0 && (len = read(fd, buffer, sizeof(buffer))) > 0)
		;
	close(fd);
	return !len;
}

static bool read_with_fault(unsigned int fail_index)
{
	bool injected;

	enable_faults(fail_index);
	read_file();
	injected = disable_faults();
	CHECK_TRUE(read_file());
	return injected;
}

/* Hides the BTF. Otherwise a worker would load it, and faults apply to this thread only. */
static bool load_module(void)
{
	int fd = open(module_path, O_RDONLY);
	bool loaded;

	CHECK_TRUE(fd >= 0);
	CHECK_ZERO(mount("none", BTF_DIR, "tmpfs", 0, nullptr));
	loaded = !syscall(SYS_finit_module, fd, "", 0);
	if (loaded)
		read_file();
	CHECK_ZERO(umount2(BTF_DIR, MNT_DETACH));
	close(fd);
	return loaded;
}

static void unload_module(void)
{
	/* Unmounting is faster than waiting for the automount to expire. */
	umount(dirname(strdupa(path)));
	WAIT_UNTIL(!syscall(SYS_delete_module, "rdma_qdump", O_NONBLOCK));
}

static bool load_with_fault(unsigned int fail_index)
{
	bool loaded, injected;

	enable_faults(fail_index);
	loaded = load_module();
	injected = disable_faults();
	CHECK_TRUE(!access("/sys/module/rdma_qdump", F_OK) == loaded);
	if (loaded)
		unload_module();
	return injected;
}

static bool first_read_with_fault(unsigned int fail_index)
{
	bool injected;

	CHECK_TRUE(load_module());
	injected = read_with_fault(fail_index);
	unload_module();
	return injected;
}

/* clang-format off */
static const struct {
	const char *name;
	bool (*run)(unsigned int fail_index); /* returns whether a fault was injected */
} operations[] = {
	{ "read", read_with_fault },
	{ "load", load_with_fault },
	{ "first-read", first_read_with_fault },
};
/* clang-format on */

int main(int argc, char **argv)
{
	unsigned int count = 0;
	size_t i = 0;

	while (argc > 2 && i < ARRAY_SIZE(operations) && strcmp(argv[1], operations[i].name) != 0)
		i++;
	if (i == ARRAY_SIZE(operations) || argc != (i ? 4 : 3))
		errx(2, "%s", usage);
	path = argv[2];
	module_path = argv[3];
	fail_nth_fd = open("/proc/thread-self/fail-nth", O_RDWR);
	make_it_fail_fd = open("/proc/thread-self/make-it-fail", O_WRONLY);
	CHECK_TRUE(fail_nth_fd >= 0 && make_it_fail_fd >= 0);
	while (operations[i].run(count + 1))
		count++;
	printf("# %s %s: %u allocations\n", argv[1], path, count);
	return !count;
}
