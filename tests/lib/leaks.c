// SPDX-License-Identifier: GPL-2.0
#include "leaks.h"

#include <byteswap.h>
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "verbs.h"

constexpr unsigned int MAX_PRINTED_LEAKS = 3;
constexpr size_t READ_SIZE = 65536;

struct scan {
	const char *name;
	size_t offset;
	unsigned int leak_count;
};

struct file_contents read_file_contents(const char *path)
{
	struct file_contents file = { 0 };
	int fd = open(path, O_RDONLY);
	ssize_t len = 0;

	if (fd < 0)
		return file;
	do {
		file.len += len;
		file.data = CHECK_TRUE(realloc(file.data, file.len + READ_SIZE));
		len = read(fd, file.data + file.len, READ_SIZE);
	} while (len > 0);
	close(fd);
	file.data[file.len] = '\0';
	if (!len)
		return file;
	free(file.data);
	return (struct file_contents){ 0 };
}

/* The ranges are narrow, so that a checksum or a hash is unlikely to match. */
static bool is_data_address(uint64_t value)
{
	uint32_t high = value >> 32;

	/* The direct map, vmalloc and struct page. */
	return high == 0xffff8880 || high == 0xffff8881 || high == 0xffffc900 || high == 0xffffea00;
}

/* The address ranges of the kernel image and of modules. */
static bool is_code_address(uint64_t value)
{
	uint64_t prefix = value >> 24;

	return (prefix >= 0xffffffff81 && prefix <= 0xffffffff84) ||
	       (prefix >= 0xffffffffa0 && prefix <= 0xffffffffa3) ||
	       (prefix >= 0xffffffffc0 && prefix <= 0xffffffffc3);
}

/* Immediate data has four bytes, so either half of PAYLOAD counts. */
static bool is_payload(uint32_t word)
{
	return !memcmp(&word, PAYLOAD, sizeof(word)) || !memcmp(&word, &PAYLOAD[4], sizeof(word));
}

static void report_leak(struct scan *scan, const char *description, uint64_t value)
{
	if (scan->leak_count++ < MAX_PRINTED_LEAKS)
		printf("# %s: %s %#lx near offset %zu\n", scan->name, description, value,
		       scan->offset);
}

static void check_raw_bytes(struct scan *scan, uint64_t value)
{
	if (is_payload(value) || is_payload(bswap_32(value)))
		report_leak(scan, "payload", value);
	if (is_data_address(value) || is_data_address(bswap_64(value)))
		report_leak(scan, "kernel address", value);
}

/*
 * Also checks for code addresses. check_raw_bytes() does not, because the 0xff bytes of a -1 next
 * to other data often match one.
 */
static void check_number(struct scan *scan, uint64_t value)
{
	check_raw_bytes(scan, value);
	if (is_code_address(value) || is_code_address(bswap_64(value)))
		report_leak(scan, "kernel address", value);
}

static uint64_t decode_varint(const char *cursor)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64; shift += 7) {
		value |= (uint64_t)(*cursor & 0x7f) << shift;
		if (!(*cursor++ & 0x80))
			break;
	}
	return value;
}

static unsigned int parse_hex_digit(char digit)
{
	return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

/* A space does not end a run of hex digits, so that hex dumps are searched too. */
unsigned int count_leaks(const char *name, struct file_contents file)
{
	struct scan scan = { .name = name };
	uint64_t bytes = 0, hex = 0, decimal = 0;

	for (; scan.offset < file.len; scan.offset++) {
		const char *cursor = file.data + scan.offset;
		unsigned char byte = *cursor;

		bytes = bytes << 8 | byte;
		check_raw_bytes(&scan, bytes);
		if (byte & 0x80)
			check_number(&scan, decode_varint(cursor));
		if (isxdigit(byte)) {
			hex = hex << 4 | parse_hex_digit(byte);
			check_number(&scan, hex);
		} else if (byte != ' ') {
			hex = 0;
		}
		decimal = isdigit(byte) ? decimal * 10 + parse_hex_digit(byte) : 0;
		if (decimal)
			check_number(&scan, decimal);
	}
	return scan.leak_count;
}
