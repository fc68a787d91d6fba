// SPDX-License-Identifier: GPL-2.0
#include "text.h"

#include <arpa/inet.h>
#include <endian.h>

static constexpr size_t MAX_LINE_BYTES = 4096;
static constexpr size_t MAX_GROUPS = 8;

struct matcher {
	struct qd_redactor *redactor;
	const struct qd_text_format *format;
	FILE *out;

	QD_VECTOR(regex_t) regexes; /* compiled from @format->patterns */
};

/* Anonymizes a GID in sysfs notation. A GUID is treated as the lower 64 bits of a GID. */
static void put_gid(const struct matcher *matcher, const char *text, bool is_guid)
{
	char *address = qd_asprintf("%s%s", is_guid ? "fe80::" : "", text);
	size_t first_byte = is_guid ? sizeof(u64) : 0;
	struct qd_gid gid;

	if (inet_pton(AF_INET6, address, gid.raw) == 1) {
		qd_anonymize_gid(&matcher->redactor->anonymizer, &gid);
		for (size_t i = first_byte; i < sizeof(gid.raw); i += 2)
			fprintf(matcher->out, "%s%02x%02x", i > first_byte ? ":" : "", gid.raw[i],
				gid.raw[i + 1]);
	}
	free(address);
}

static void put_group(const struct matcher *matcher, char group_type, const char *text)
{
	struct qd_redactor *redactor = matcher->redactor;

	if (group_type == 'd')
		fputs(qd_redact_device(redactor, text), matcher->out);
	else if (group_type == 'n' || group_type == 'c')
		fputs(qd_redact_name(redactor, group_type == 'n' ? "netdev" : "comm", text),
		      matcher->out);
	else if (group_type == 'g' || group_type == 'u')
		put_gid(matcher, text, group_type == 'u');
}

static void put_line(const struct matcher *matcher, const char *line, const char *group_types,
		     const regmatch_t *group)
{
	regoff_t offset = 0;

	for (; *group_types; group_types++, group++) {
		char *text;

		if (*group_types == '-' || group->rm_so < offset)
			continue;
		text = qd_check_allocation(
			strndup(line + group->rm_so, group->rm_eo - group->rm_so));
		fwrite(line + offset, 1, group->rm_so - offset, matcher->out);
		put_group(matcher, *group_types, text);
		offset = group->rm_eo;
		free(text);
	}
	fprintf(matcher->out, "%s\n", line + offset);
}

static bool redact_line(const struct matcher *matcher, const char *line)
{
	regmatch_t groups[1 + MAX_GROUPS];

	for (size_t i = 0; i < matcher->regexes.count; i++) {
		const char *group_types = matcher->format->patterns[i].group_types;

		if (regexec(&matcher->regexes.items[i], line, *group_types ? ARRAY_SIZE(groups) : 0,
			    groups, 0))
			continue;
		put_line(matcher, line, group_types, groups + 1);
		return true;
	}
	return false;
}

/* Consumes one line, ending in LF or CRLF. Returns a copy, or nullptr if it is too long. */
static char *read_line(struct qd_blob *remaining)
{
	const u8 *end = memchr(remaining->data, '\n', remaining->len);
	size_t len = end ? (size_t)(end - remaining->data) : remaining->len;
	size_t content_len = len - (len && remaining->data[len - 1] == '\r');
	char *line = len > MAX_LINE_BYTES ?
			     nullptr :
			     qd_check_allocation(strndup((char *)remaining->data, content_len));

	remaining->data += len + !!end;
	remaining->len -= len + !!end;
	return line;
}

static long redact_lines(const struct matcher *matcher, struct qd_blob remaining)
{
	const char *marker = matcher->format->droppable_marker;
	long dropped_count = 0;

	while (remaining.len && dropped_count >= 0) {
		char *line = read_line(&remaining);

		if (!line || !redact_line(matcher, line))
			dropped_count =
				!marker || (line && strstr(line, marker)) ? dropped_count + 1 : -1;
		free(line);
	}
	return dropped_count;
}

long qd_redact_text(struct qd_redactor *redactor, const struct qd_text_format *format,
		    struct qd_blob text, FILE *out)
{
	struct matcher matcher = { .redactor = redactor, .format = format, .out = out };
	long dropped_count;

	for (const struct qd_line_pattern *pattern = format->patterns; pattern->regex; pattern++) {
		char *anchored = qd_asprintf("^%s$", pattern->regex);

		qd_reserve(&matcher.regexes, 1);
		if (regcomp(&matcher.regexes.items[matcher.regexes.count++], anchored,
			    REG_EXTENDED))
			qd_check_allocation(nullptr);
		free(anchored);
	}
	dropped_count = redact_lines(&matcher, text);
	for (size_t i = 0; i < matcher.regexes.count; i++)
		regfree(&matcher.regexes.items[i]);
	free(matcher.regexes.items);
	return dropped_count;
}
