// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: find_secrets FILE < LIST
 *
 * Prints each line of LIST that occurs in FILE. A line that is a number (0x...), a MAC, a GUID or
 * an IP address is also searched for as bytes, a varint, hex and decimal.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>

#include "lib/leaks.h"
#include "util/alloc.h"

static struct file_contents file;

static bool has_bytes(const void *bytes, size_t len)
{
	return memmem(file.data, file.len, bytes, len);
}

/* Frees @text. */
static bool has_text(char *text)
{
	bool found = has_bytes(text, strlen(text));

	free(text);
	return found;
}

static bool has_varint(u64 value)
{
	u8 bytes[10];
	size_t len = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[len++] = value | 0x80;
	bytes[len++] = value;
	return has_bytes(bytes, len);
}

/* The notation that sysfs uses for the last 32 bits of a GID. */
static bool has_hex_groups(u64 value)
{
	return has_text(qd_asprintf("%04llx:%04llx", value >> 16 & 0xffff, value & 0xffff));
}

static bool has_number(u64 value)
{
	size_t size = value >> 48 ? 8 : value >> 32 ? 6 : 4;
	u64 little_endian = htole64(value), big_endian = htobe64(value << (64 - 8 * size));

	return has_bytes(&little_endian, size) || has_bytes(&big_endian, size) ||
	       has_varint(value) || has_hex_groups(value) || has_text(qd_asprintf("%llx", value)) ||
	       has_text(qd_asprintf("%llX", value)) || has_text(qd_asprintf("%llu", value));
}

static u64 parse_hex_digits(const char *text)
{
	u64 value = 0;

	for (; *text; text++)
		if (*text != ':')
			value = value << 4 | strtoul((char[]){ *text, 0 }, nullptr, 16);
	return value;
}

static bool has_secret(const char *text)
{
	u64 halves[2];
	u32 ipv4;

	if (has_bytes(text, strlen(text)))
		return true;
	if (!strncmp(text, "0x", 2))
		return has_number(strtoull(text, nullptr, 16));
	if (inet_pton(AF_INET, text, &ipv4))
		return has_number(be32toh(ipv4));
	if (inet_pton(AF_INET6, text, halves))
		return has_number(be64toh(halves[1])) ||
		       (be64toh(halves[0]) << 16 && has_number(be64toh(halves[0])));
	return strchr(text, ':') && has_number(parse_hex_digits(text));
}

int main(int argc, char **argv)
{
	char line[256];

	file = read_file_contents(argv[argc - 1]);
	if (!file.data)
		err(2, "%s", argv[argc - 1]);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = 0;
		if (has_secret(line))
			puts(line);
	}
	return 0;
}
