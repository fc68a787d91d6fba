// SPDX-License-Identifier: GPL-2.0
#include "text.h"

#include <ctype.h>

/* How JSON, rsyslog and HTML escape white space and the quote marker. */
static const char *const escapes[] = { "\\n", "\\r", "\\t", "#012", "#011", "&gt;", "&nbsp;" };

static size_t get_escape_length(const char *text)
{
	if (text[0] == '\033' && text[1] == '[') {
		size_t len = 2 + strspn(text + 2, "0123456789;");

		return len + !!isalpha((u8)text[len]);
	}
	if (*text != '\\' && *text != '#' && *text != '&')
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++)
		if (!strncmp(text, escapes[i], strlen(escapes[i])))
			return strlen(escapes[i]);
	return 0;
}

/* Error records are ASCII, so removing NUL bytes is enough to decode UTF-16. */
static void remove_nul_bytes(char *text, size_t len)
{
	char *to = text;

	for (size_t i = 0; i < len; i++)
		if (text[i])
			*to++ = text[i];
	*to = '\0';
}

void qd_normalize_log_text(char *text, size_t len)
{
	char *to = text;

	remove_nul_bytes(text, len);
	for (const char *from = text; *from; from++) {
		size_t escape_len = get_escape_length(from);
		char c = *from;

		if (escape_len) {
			from += escape_len - 1;
			if (c != '\033') /* grep --color inserts escapes within words */
				*to++ = ' ';
		} else if (c == '\n' || (c == '\r' && from[1] != '\n' && from[1] != '\r')) {
			*to++ = '\n';
		} else {
			*to++ = c > ' ' && c <= '~' ? c : ' ';
		}
	}
	*to = '\0';
}
