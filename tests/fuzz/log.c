// SPDX-License-Identifier: GPL-2.0
// Fuzzes the log parser and both output formats of `explain`.
// fuzz: tests/fixtures/logs -max_len=4096 -close_fd_mask=3
#include "read/log/log.h"
#include "render/json/explain.h"
#include "render/text/explain.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = memcpy(qd_zalloc(size + 1), data, size);
	struct qd_log log = {};

	qd_read_log(&log, "log", text, size);
	free(text);
	qd_print_explain_text(stdout, &log);
	qd_print_explain_json(stdout, &log);
	qd_log_free(&log);
	return 0;
}
