// SPDX-License-Identifier: GPL-2.0
#include "hex.h"

#include <ctype.h>

#include "util/pattern.h"

static constexpr int WORD_DIGITS = 8;
static constexpr u32 ROW_WORDS = 4;
static constexpr u32 MAX_WRAPPED_LINES = 8; /* within which a wrapped row must be complete */

static bool has_hex_digits(const char *text, size_t digit_count)
{
	for (size_t i = 0; i < digit_count; i++)
		if (!isxdigit(text[i]))
			return false;
	return true;
}

static bool is_hex_number(const char *text, size_t digit_count)
{
	return has_hex_digits(text, digit_count) && !isalnum(text[digit_count]);
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " ");
}

static const char *skip_token(const char *text)
{
	while (isalnum(*text))
		text++;
	return text;
}

/* Byte @max_count ends a row, so another line may follow it without a separator. */
static const char *parse_bytes(const char *text, u32 max_count, u8 *bytes, u32 *count)
{
	for (*count = 0; *count < max_count; text = skip_spaces(text + 2)) {
		if (*count + 1 < max_count ? !is_hex_number(text, 2) : !has_hex_digits(text, 2))
			break;
		bytes[(*count)++] = qd_parse_hex_digits(text, 2);
	}
	return text;
}

static void append_row_bytes(struct qd_hex_tokenizer *tokenizer, const u8 *bytes, u32 count,
			     struct qd_hex_chunk *chunk)
{
	memcpy(tokenizer->row.bytes + tokenizer->row.len, bytes, count);
	tokenizer->row.len += count;
	tokenizer->row_incomplete = tokenizer->row.len < QD_HEX_ROW_SIZE;
	if (!tokenizer->row_incomplete)
		*chunk = tokenizer->row;
}

static void begin_row(struct qd_hex_tokenizer *tokenizer, long offset, u32 line)
{
	tokenizer->row = (struct qd_hex_chunk){ .offset = offset, .line = line, .ends_row = true };
}

/* Parses "00000030:" and the bytes after it. The end of another line may precede the offset. */
static const char *parse_row_with_offset(struct qd_hex_tokenizer *tokenizer, const char *end,
					 size_t len, u32 line, struct qd_hex_chunk *chunk)
{
	u8 bytes[QD_HEX_ROW_SIZE];
	const char *rest;
	u32 count;

	if (len < 4 || *end != ':' || !isspace(end[1]) || !has_hex_digits(end - 4, 4) ||
	    end[-1] != '0')
		return nullptr;
	rest = parse_bytes(skip_spaces(end + 1), QD_HEX_ROW_SIZE, bytes, &count);
	if (!count && *rest != '\n')
		return end + 1;
	begin_row(tokenizer, qd_parse_hex_digits(end - 4, 4), line);
	append_row_bytes(tokenizer, bytes, count, chunk);
	return rest;
}

/* A few numbers followed by other text are a line prefix, such as a date, and not row bytes. */
static const char *parse_wrapped_row(struct qd_hex_tokenizer *tokenizer, const char *text, u32 line,
				     struct qd_hex_chunk *chunk)
{
	u32 count, max_count = QD_HEX_ROW_SIZE - tokenizer->row.len;
	u8 bytes[QD_HEX_ROW_SIZE];
	const char *rest;

	if (!tokenizer->row_incomplete || line == tokenizer->row.line ||
	    line - tokenizer->row.line > MAX_WRAPPED_LINES)
		return nullptr;
	rest = parse_bytes(text, max_count, bytes, &count);
	if (!count || (*rest && *rest != '\n' && *rest != '|' && count < max_t(u32, max_count, 4)))
		return nullptr;
	append_row_bytes(tokenizer, bytes, count, chunk);
	return rest;
}

/* With exactly one number too many, the first is the end of a timestamp. */
static const char *parse_row_without_offset(struct qd_hex_tokenizer *tokenizer, const char *text,
					    u32 line, struct qd_hex_chunk *chunk)
{
	u8 bytes[QD_HEX_ROW_SIZE];
	u32 count;
	const char *rest = parse_bytes(text, QD_HEX_ROW_SIZE, bytes, &count);

	if (count < QD_HEX_ROW_SIZE ||
	    (is_hex_number(rest, 2) && !is_hex_number(skip_spaces(rest + 2), 2)))
		return nullptr;
	begin_row(tokenizer, -1, line);
	append_row_bytes(tokenizer, bytes, count, chunk);
	return rest;
}

/* A word that is adjacent to another word may be joined to the start or end of another line. */
static const char *find_word(const struct qd_hex_tokenizer *tokenizer, const char *text,
			     const char *end)
{
	if (end - text < WORD_DIGITS)
		return nullptr;
	if (has_hex_digits(text, WORD_DIGITS) &&
	    (end - text == WORD_DIGITS || text == tokenizer->next_word))
		return text;
	if (has_hex_digits(end - WORD_DIGITS, WORD_DIGITS) && *end == ' ' &&
	    is_hex_number(skip_spaces(end), WORD_DIGITS))
		return end - WORD_DIGITS;
	return nullptr;
}

/* An 8-digit date or pid appears alone within a line, or before a complete row. */
static bool is_line_prefix(const struct qd_hex_tokenizer *tokenizer, const char *word)
{
	u32 count = 0;

	if (word == tokenizer->next_word)
		return false;
	for (; count <= ROW_WORDS + 1 && is_hex_number(word, WORD_DIGITS); count++)
		word = skip_spaces(word + WORD_DIGITS);
	return count == ROW_WORDS + 1 || (count == 1 && *word && *word != '\n' && !isalnum(*word));
}

static const char *parse_word(struct qd_hex_tokenizer *tokenizer, const char *word, u32 line,
			      struct qd_hex_chunk *chunk)
{
	const char *end = word + WORD_DIGITS;

	tokenizer->word_count = word == tokenizer->next_word ? tokenizer->word_count + 1 : 1;
	tokenizer->next_word = skip_spaces(end);
	*chunk = (struct qd_hex_chunk){
		.len = WORD_DIGITS / 2,
		.line = line,
		.offset = -1,
		.ends_row = tokenizer->word_count % ROW_WORDS == 0 ||
			    !is_hex_number(tokenizer->next_word, WORD_DIGITS),
	};
	for (u32 i = 0; i < chunk->len; i++)
		chunk->bytes[i] = qd_parse_hex_digits(word + 2 * i, 2);
	return end;
}

const char *qd_parse_hex_token(struct qd_hex_tokenizer *tokenizer, const char *text, u32 line,
			       struct qd_hex_chunk *chunk)
{
	/* A long number holds no rows, and rescanning it for each word takes quadratic time. */
	bool in_long_number = text == tokenizer->next_word && isxdigit(text[-1]) &&
			      tokenizer->word_count % ROW_WORDS;
	const char *end = skip_token(text), *rest, *word;

	chunk->len = 0;
	if (in_long_number)
		return end;
	if (end - text == 2)
		return parse_wrapped_row(tokenizer, text, line, chunk)		      ?:
			       parse_row_without_offset(tokenizer, text, line, chunk) ?:
											end;
	rest = parse_row_with_offset(tokenizer, end, end - text, line, chunk);
	if (rest)
		return rest;
	word = find_word(tokenizer, text, end);
	return word && !is_line_prefix(tokenizer, word) ? parse_word(tokenizer, word, line, chunk) :
							  end;
}
