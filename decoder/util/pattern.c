// SPDX-License-Identifier: GPL-2.0
#include "pattern.h"

#include <ctype.h>
#include <stdlib.h>

const char *qd_skip_separator(const char *text)
{
	text += strspn(text, " ");
	return *text == '\n' ? text + strspn(text, "\n >|#*:;+-/`") : text;
}

u32 qd_parse_hex_digits(const char *text, size_t digit_count)
{
	u32 value = 0;

	for (size_t i = 0; i < digit_count; i++)
		value = value << 4 |
			(isdigit(text[i]) ? text[i] - '0' : tolower(text[i]) - 'a' + 10);
	return value;
}

static const char *match_hex(const char *text, u32 *value)
{
	size_t digit_count = 0;

	while (isxdigit(text[digit_count]))
		digit_count++;
	/* Another line is joined to this one: its leading letters a-f are not digits. */
	if (isalpha(text[digit_count]))
		while (digit_count > 1 && isalpha(text[digit_count - 1]))
			digit_count--;
	if (!digit_count || digit_count > 8)
		return nullptr;
	*value = qd_parse_hex_digits(text, digit_count);
	return text + digit_count;
}

static const char *match_number(const char *text, char conversion, u32 *value)
{
	unsigned long long number;
	char *end;

	if (text[0] == '0' && tolower(text[1]) == 'x')
		return match_hex(text + 2, value);
	if (conversion == 'x')
		return match_hex(text, value);
	if (!isdigit(*text))
		return nullptr;
	number = strtoull(text, &end, 10);
	*value = number;
	return number == *value ? end : nullptr;
}

const char *qd_match_pattern(const char *text, const char *pattern, u32 *captures)
{
	for (; *pattern && text; pattern++) {
		if (*pattern == ' ')
			text = qd_skip_separator(text);
		else if (*pattern == '%')
			text = match_number(text, *++pattern, captures++);
		else
			text = tolower(*text) == tolower(*pattern) ? text + 1 : nullptr;
	}
	return text;
}

bool qd_consume_pattern(const char **text, const char *pattern, u32 *captures)
{
	const char *end = qd_match_pattern(*text, pattern, captures);

	if (end)
		*text = end;
	return end;
}
