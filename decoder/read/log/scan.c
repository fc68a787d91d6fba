// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

#include <ctype.h>

#include "drivers/driver.h"
#include "hex.h"
#include "util/pattern.h"

struct parser_instance {
	const struct qd_log_parser *parser;
	void *state;
};

struct scan {
	struct qd_log_scanner *scanner;
	struct qd_hex_tokenizer hex_tokenizer;

	QD_VECTOR(struct parser_instance) instances;
};

/* Calls @callback of each parser that has it. */
#define call_parsers(scan, callback, ...)                                                    \
	do {                                                                                 \
		struct parser_instance instance_;                                            \
		qd_for_each(instance_, &(scan)->instances)                                   \
			if (instance_.parser->callback)                                      \
				instance_.parser->callback((scan)->scanner, instance_.state, \
							   ##__VA_ARGS__);                   \
	} while (0)

/* Returns the end of what a pattern of @instance parsed at @text, or nullptr if none matches. */
static const char *parse_pattern(struct scan *scan, const struct parser_instance *instance,
				 const char *text)
{
	struct qd_log_scanner *scanner = scan->scanner;
	char first_char = tolower(*text);

	for (size_t i = 0; i < instance->parser->pattern_count; i++) {
		const struct qd_log_pattern *pattern = &instance->parser->patterns[i];
		const char *pattern_end, *record_end;

		/* Setting bit 5 converts a letter to lower case. */
		if ((pattern->pattern[0] | 0x20) != first_char)
			continue;
		pattern_end = qd_match_pattern(text, pattern->pattern, scanner->captures);
		if (!pattern_end)
			continue;
		call_parsers(scan, end_hex_dump);
		record_end = pattern->parse(scanner, instance->state, pattern_end);
		if (!record_end)
			qd_count_truncated_records(scanner, scanner->line, 1);
		return record_end ?: pattern_end;
	}
	return nullptr;
}

static const char *parse_token(struct scan *scan, const char *text)
{
	struct qd_hex_chunk chunk;
	const char *end = nullptr;

	for (size_t i = 0; !end && i < scan->instances.count; i++)
		end = parse_pattern(scan, &scan->instances.items[i], text);
	if (end) {
		for (; text < end; text++)
			scan->scanner->line += *text == '\n';
		return end;
	}
	end = qd_parse_hex_token(&scan->hex_tokenizer, text, scan->scanner->line, &chunk);
	if (chunk.len)
		call_parsers(scan, parse_hex, &chunk);
	return end;
}

static void add_parser(struct scan *scan, const struct qd_log_parser *parser)
{
	struct parser_instance instance = { parser, qd_zalloc(parser->state_size) };

	qd_append(&scan->instances, instance);
}

void qd_scan_log(struct qd_log_scanner *scanner, const char *text)
{
	struct scan scan = { .scanner = scanner };
	const struct qd_decoder_driver *driver;
	struct parser_instance instance;

	qd_for_each_driver(driver)
		if (driver->log_parser)
			add_parser(&scan, driver->log_parser);
	while (*text) {
		if (isalnum(*text))
			text = parse_token(&scan, text);
		else
			scanner->line += *text++ == '\n';
	}
	call_parsers(&scan, end_file);
	qd_for_each(instance, &scan.instances)
		free(instance.state);
	free(scan.instances.items);
}
