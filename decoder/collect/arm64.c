// SPDX-License-Identifier: GPL-2.0
#include "arm64.h"

#include "process_memory.h"

constexpr size_t SEARCH_BYTES = 8192; /* of stack, for the first frame record */
constexpr u64 MAX_FRAME_BYTES = 64 << 20;

struct encoding {
	u32 mask, bits;
};

static constexpr struct encoding BL = { 0xfc000000, 0x94000000 };
static constexpr struct encoding BLR = { 0xfffffc1f, 0xd63f0000 };
static constexpr struct encoding BTI_C = { 0xffffffff, 0xd503245f };
static constexpr struct encoding ADRP_X16 = { 0x9f00001f, 0x90000010 };
static constexpr struct encoding LDR_X17_FROM_X16 = { 0xffc003ff, 0xf9400211 };

/* AAPCS64: a function that makes calls saves its caller's x29 and its own x30 as a pair. */
struct frame_record {
	u64 next, return_address;
};

static bool has_encoding(u32 instruction, struct encoding encoding)
{
	return (instruction & encoding.mask) == encoding.bits;
}

/* Returns 0, which is an undefined instruction, on failure. */
static u32 read_instruction(pid_t tid, u64 address)
{
	u32 instruction;

	if (address % sizeof(instruction) ||
	    !qd_read_process_memory(tid, address, &instruction, sizeof(instruction)))
		return 0;
	return instruction;
}

static u64 extend_sign(u64 value, unsigned int width)
{
	u64 sign = 1ULL << (width - 1);

	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* A PLT entry is "[bti c;] adrp x16, PAGE; ldr x17, [x16, OFFSET]; ...". */
static u64 resolve_plt_entry(pid_t tid, u64 address)
{
	u64 start = address + (has_encoding(read_instruction(tid, address), BTI_C) ? 4 : 0);
	u32 adrp = read_instruction(tid, start), ldr = read_instruction(tid, start + 4);
	u64 pages = extend_sign((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
	u64 slot = (start & ~0xfffULL) + (pages << 12) + (ldr >> 10 & 0xfff) * sizeof(u64);
	u64 function;

	if (!has_encoding(adrp, ADRP_X16) || !has_encoding(ldr, LDR_X17_FROM_X16))
		return address;
	return qd_read_process_memory(tid, slot, &function, sizeof(function)) ? function : 0;
}

u64 qd_arm64_find_call_target(pid_t tid, u64 return_address)
{
	u32 call = read_instruction(tid, return_address - 4);

	if (!has_encoding(call, BL))
		return 0;
	return resolve_plt_entry(tid, return_address - 4 + (extend_sign(call, 26) << 2));
}

/* A record is valid if it leads up the stack, or is the last, and if it returns after a call. */
static bool read_frame_record(pid_t tid, u64 address, struct frame_record *record)
{
	u32 call;

	if (!qd_read_process_memory(tid, address, record, sizeof(*record)) ||
	    (record->next && (record->next <= address || record->next - address > MAX_FRAME_BYTES)))
		return false;
	record->return_address &= QD_ARM64_ADDRESS_MASK;
	call = read_instruction(tid, record->return_address - 4);
	return has_encoding(call, BL) || has_encoding(call, BLR);
}

/* Returns 0 if the chain breaks, as one that starts at a stale record may. */
static size_t follow_chain(pid_t tid, u64 address, u64 *return_addresses, size_t capacity)
{
	struct frame_record record;
	size_t count = 0;

	for (; address && count < capacity; address = record.next) {
		if (!read_frame_record(tid, address, &record))
			return 0;
		return_addresses[count++] = record.return_address;
	}
	return count;
}

size_t qd_arm64_walk_frame_records(pid_t tid, u64 sp, u64 *return_addresses, size_t capacity)
{
	for (u64 address = sp; address < sp + SEARCH_BYTES; address += sizeof(u64)) {
		size_t count = follow_chain(tid, address, return_addresses, capacity);

		/* A single record could be any saved x30 after a zero. */
		if (count > 1)
			return count;
	}
	return 0;
}
