// SPDX-License-Identifier: GPL-2.0
#include "key_log.h"

#include <ctype.h>
#include <regex.h>

#include "util/alloc.h"

/* In each pattern, group 2 is the text whose hex digits are replaced. */
enum pattern_index {
	NAMED_KEY,
	CQE_BYTE_ROW,
	CQE_WORD_ROW,
	PATTERN_COUNT
};

static const char *const patterns[PATTERN_COUNT] = {
	/*
	 * A number after a key's name, but not after a P_Key's or Q_Key's. cxgb4 prints the key of
	 * an incoming message as wrid.hi, and siw that of a region in MEM[].
	 */
	[NAMED_KEY] = ("([^pq_]_?key|stag|token|wrid\\.hi|\\<mem\\[)[] =:#([]*"
		       "(0x[0-9a-f]+|[0-9a-f]*[0-9][0-9a-f]*|[a-f]{6,8})\\>"),
	/* The third row of an mlx5 CQE has an invalidated key after its first word. */
	[CQE_BYTE_ROW] = "\\<00000020:( [0-9a-f]{2}){4}(( [0-9a-f]{2})+)",
	[CQE_WORD_ROW] = "(\\] [0-9a-f]{8})(( [0-9a-f]{8}){3})$",
};

static constexpr unsigned int KEY_ROW = 2;

/* Returns the end of the first match in @text, or nullptr. With @digit 0, changes nothing. */
static char *overwrite_match(const regex_t *regex, char *text, char digit)
{
	regmatch_t groups[3];

	if (regexec(regex, text, ARRAY_SIZE(groups), groups, 0))
		return nullptr;
	for (char *c = text + groups[2].rm_so; digit && c < text + groups[2].rm_eo; c++)
		if (isxdigit((u8)*c) && c[1] != 'x')
			*c = digit;
	return text + groups[0].rm_eo;
}

/* A CQE gets zeros, since "explain" needs digits there. Its rows of words have no offset. */
static void mask_line(const regex_t *regexes, char *line, unsigned int *row_index)
{
	for (char *rest = line; rest;)
		rest = overwrite_match(&regexes[NAMED_KEY], rest, '*');
	overwrite_match(&regexes[CQE_BYTE_ROW], line, '0');
	if (strstr(line, "dump error cqe"))
		*row_index = 0;
	else if (overwrite_match(&regexes[CQE_WORD_ROW], line, *row_index == KEY_ROW ? '0' : 0))
		++*row_index;
}

void qd_mask_log_keys(char *text)
{
	regex_t regexes[PATTERN_COUNT];
	unsigned int row_index = 0;

	/* The patterns are valid, so regcomp() can only fail to allocate. */
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		if (regcomp(&regexes[i], patterns[i], REG_EXTENDED | REG_ICASE))
			qd_check_allocation(nullptr);
	for (char *rest = text; rest;) {
		mask_line(regexes, strsep(&rest, "\n"), &row_index);
		if (rest)
			rest[-1] = '\n';
	}
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		regfree(&regexes[i]);
}
