// SPDX-License-Identifier: GPL-2.0
#include "x86.h"

#include "process_memory.h"

/* Returns the target of the instruction "@opcode rel32" that ends at @end, or 0. */
static u64 decode_relative_target(pid_t tid, u64 end, const char *opcode)
{
	size_t len = strlen(opcode);
	u8 code[8];
	s32 offset;

	if (!qd_read_process_memory(tid, end - len - sizeof(offset), code, len + sizeof(offset)) ||
	    memcmp(code, opcode, len) != 0)
		return 0;
	memcpy(&offset, code + len, sizeof(offset));
	return end + offset;
}

static u64 read_got_slot(pid_t tid, u64 slot)
{
	u64 function;

	return slot && qd_read_process_memory(tid, slot, &function, sizeof(function)) ? function :
											0;
}

u64 qd_x86_find_call_target(pid_t tid, u64 return_address)
{
	static const u8 stub_lengths[] = { 6, 10, 11 };
	u64 callee = decode_relative_target(tid, return_address, "\xe8");

	if (!callee)
		return read_got_slot(tid, decode_relative_target(tid, return_address, "\xff\x15"));
	for (size_t i = 0; i < ARRAY_SIZE(stub_lengths); i++) {
		u64 slot = decode_relative_target(tid, callee + stub_lengths[i], "\xff\x25");

		if (slot)
			return read_got_slot(tid, slot);
	}
	return callee;
}
