// SPDX-License-Identifier: GPL-2.0
// Fuzzes the dump reader, the model, the rules and every output format.
// fuzz: tests/fixtures/dumps -close_fd_mask=2
#include <ctype.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/dump_mutation.h"
#include "lib/dump_writer.h"
#include "lib/outputs.h"
#include "read/dump/read.h"

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	return test_mutate_dump(data, size, max_size, seed);
}

/* Aborts on any control character but newline and tab; the scripts of the HTML page have tabs. */
static ssize_t check_output(void *, const char *text, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (text[i] != '\n' && text[i] != '\t' && iscntrl((u8)text[i]))
			abort();
	return len;
}

static void print_selected_output(const struct qd_model *model, u32 selector)
{
	FILE *out = fopencookie(nullptr, "w", (cookie_io_functions_t){ .write = check_output });
	struct qd_filter filter = { .qpn = { 20, selector % 7 == 0 } };

	/* Half of the inputs select output 0, `why`, because the rules have the most branches. */
	test_print_output(out, model, &filter,
			  selector % 2 ? selector / 2 % test_count_outputs() : 0);
	fclose(out);
}

static void read_as_file(struct qd_model *model, const u8 *data, size_t size)
{
	int fd = memfd_create("input", 0);

	if (pwrite(fd, data, size, 0) == size)
		qd_read_dump_fd(model, fd, "input");
	close(fd);
}

/* Frees its copy of @data, so that ASan detects a model that points into its input. */
static void read_with_valid_crcs(struct qd_model *model, const u8 *data, size_t size)
{
	u8 *copy = memcpy(qd_zalloc(size), data, size);

	test_recompute_crcs(copy, size);
	qd_read_dump_bytes(model, (struct qd_blob){ copy, size }, "input");
	free(copy);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	/* Not CRC-32, which is equal for all sequences of valid frames with the same lengths. */
	u32 selector = adler32(1, data, size) * 0x9e3779b1U >> 8;
	struct qd_model model = {};

	(selector % 13 ? read_with_valid_crcs : read_as_file)(&model, data, size);
	qd_model_finish(&model);
	print_selected_output(&model, selector);
	qd_model_free(&model);
	return 0;
}
