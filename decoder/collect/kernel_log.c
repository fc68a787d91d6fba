// SPDX-License-Identifier: GPL-2.0
#include "kernel_log.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <syslog.h>
#include <unistd.h>

#include "drivers/driver.h"
#include "sysfs.h"
#include "util/alloc.h"

constexpr size_t RECORD_MAX = 8192;
constexpr size_t ADDRESS_DIGITS = 16;
constexpr unsigned int CQE_LINES = 4;

/*
 * A line is kept if one of its words starts with one of these, with a driver's log_keyword, or with
 * an adapter's bus address.
 */
static const char *const keywords[] = {
	"rdma", "infiniband", "roce",	   "iwarp",	    "ib_",
	"iw_",	"ipoib",      "uverbs",	   "rpcrdma",	    "svcrdma",
	"iser", "cqe_dump",   "dmar: dma", "io_page_fault", "blocked for more than",
};

/* Lines with these words quote a command line or an environment, which can contain any keyword. */
static const char *const excluded_keywords[] = { "command line", "audit", "BOOT_IMAGE" };

struct filter {
	QD_VECTOR(const char *) words;
	unsigned int cqe_lines; /* remaining hex lines of a CQE dump */
};

static bool has_word(const char *text, const char *word)
{
	for (const char *match = text; (match = strcasestr(match, word)); match++)
		if (match == text || !isalpha((u8)match[-1]))
			return true;
	return false;
}

static bool has_any_word(const char *text, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (has_word(text, words[i]))
			return true;
	return false;
}

/* The kernel logs init's arguments and environment one per line, indented by four spaces. */
static bool is_excluded(const char *text)
{
	return strspn(text, " ") >= 4 ||
	       has_any_word(text, excluded_keywords, ARRAY_SIZE(excluded_keywords));
}

static bool should_keep_line(struct filter *filter, const char *text)
{
	if (filter->cqe_lines && !text[strspn(text, "0123456789abcdef: ")]) {
		filter->cqe_lines--;
		return true;
	}
	if (!has_any_word(text, filter->words.items, filter->words.count) || is_excluded(text))
		return false;
	if (strstr(text, "dump error cqe"))
		filter->cqe_lines = CQE_LINES;
	return true;
}

/*
 * The kernel's address range depends on the architecture, so mask every number of ADDRESS_DIGITS or
 * more.
 */
static void mask_addresses(char *text)
{
	while (*text) {
		size_t digits = strspn(text, "0123456789abcdefABCDEF");

		if (digits >= ADDRESS_DIGITS)
			memset(text, '*', digits);
		text += digits ?: 1;
	}
}

/* @record is "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT\n", with unprintable bytes escaped. */
static void print_record(struct filter *filter, char *record)
{
	char *text = strchr(record, ';'), *field;
	u64 priority = strtoull(record, &field, 10), time_us;

	field = strchr(field + 1, ',');
	if (!text || !field || (priority & LOG_FACMASK) != LOG_KERN)
		return;
	time_us = strtoull(field + 1, nullptr, 10);
	*strchrnul(++text, '\n') = 0;
	if (!should_keep_line(filter, text))
		return;
	mask_addresses(text);
	printf("[%5llu.%06llu] %s\n", time_us / 1000000, time_us % 1000000, text);
}

static void add_bus_address(const char *path, void *context)
{
	struct filter *filter = context;
	const char *address = qd_resolve_link_name(path);

	if (address)
		qd_append(&filter->words, address);
}

static void init_filter(struct filter *filter)
{
	const struct qd_decoder_driver *driver;

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		qd_append(&filter->words, keywords[i]);
	qd_for_each_driver(driver)
		qd_append(&filter->words, driver->log_keyword);
	qd_visit_paths(QD_RDMA_CLASS "/*/device", add_bus_address, filter);
}

int qd_collect_kernel_log(const void *)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	static struct filter filter;
	char record[RECORD_MAX + 1];
	ssize_t len;

	if (fd < 0)
		return -errno;
	init_filter(&filter);

	/* EPIPE means that the next record was overwritten. Reading continues after the gap. */
	while ((len = read(fd, record, RECORD_MAX)) > 0 || (len < 0 && errno == EPIPE)) {
		record[max_t(ssize_t, len, 0)] = 0;
		if (len > 0)
			print_record(&filter, record);
	}
	return errno == EAGAIN ? 0 : -errno;
}
