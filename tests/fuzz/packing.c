// SPDX-License-Identifier: GPL-2.0
// Fuzzes the archive and compression readers. The input status must be an error if and only if a
// message was printed.
// fuzz: tests/fixtures/seeds/packing -max_len=4096
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/archive/input.h"

static constexpr size_t MAX_READ_BYTES = 256 << 10;

static ssize_t record_message(void *error_reported, const char *, size_t len)
{
	*(bool *)error_reported = true;
	return len;
}

static enum qd_input_status read_member(struct qd_input_file *file, void *)
{
	qd_byte_vector copy = {};

	qd_file_read_all(file, &copy, MAX_READ_BYTES);
	assert(copy.count >= min_t(size_t, file->head.len, MAX_READ_BYTES));
	free(copy.items);
	return QD_INPUT_OK;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("input", 0);
	FILE *real_stderr = stderr;
	enum qd_input_status status;
	bool error_reported = false;

	if (pwrite(fd, data, size, 0) != size)
		abort();
	stderr = fopencookie(&error_reported, "w",
			     (cookie_io_functions_t){ .write = record_message });
	status = qd_visit_fd(fd, "input", &(struct qd_file_visitor){ .visit = read_member });
	fclose(stderr);
	stderr = real_stderr;
	close(fd);
	assert(error_reported == (status != QD_INPUT_OK));
	return 0;
}
