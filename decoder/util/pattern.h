/* SPDX-License-Identifier: GPL-2.0 */
/* Matches patterns in log text that a mailer or an issue tracker may have wrapped. */
#ifndef QD_UTIL_PATTERN_H
#define QD_UTIL_PATTERN_H

#include "shared/base.h"

/* Skips spaces, and line breaks with the quote or list markers that follow them. */
const char *qd_skip_separator(const char *text);

/*
 * Matches @pattern at the start of @text, ignoring case. A space matches what qd_skip_separator()
 * skips, %x a hex number, and %d a decimal one, or a hex one with 0x. Each number is stored in the
 * next element of @captures. Returns the end of the match, or nullptr.
 */
[[nodiscard]] const char *qd_match_pattern(const char *text, const char *pattern, u32 *captures);

/* Like qd_match_pattern(), but advances *@text past a match. Returns whether it matched. */
bool qd_consume_pattern(const char **text, const char *pattern, u32 *captures);

/* @text must start with @digit_count hex digits. */
u32 qd_parse_hex_digits(const char *text, size_t digit_count);

#endif
