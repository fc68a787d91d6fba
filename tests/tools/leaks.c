// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: leaks FILE|DIRECTORY...
 *
 * Exits with 1 if any file contains payload or a kernel address.
 */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/leaks.h"
#include "lib/check.h"

static unsigned int file_count, leak_count;

static int scan_file(const char *path, const struct stat *, int type)
{
	struct file_contents file;

	if (type == FTW_D)
		return 0;
	file = read_file_contents(path);
	if (!file.data)
		err(2, "%s", path);
	leak_count += count_leaks(path, file);
	file_count++;
	free(file.data);
	return 0;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (ftw(argv[i], scan_file, 8))
			err(2, "%s", argv[i]);
	}
	printf("# %u leaks in %u files\n", leak_count, file_count);
	return leak_count > 0;
}
