// SPDX-License-Identifier: GPL-2.0
/* Tests collect/arm64.c on arm64 code and a stack that it builds in its own memory. */
#include <kselftest_harness.h>

#include "collect/arm64.h"

constexpr u32 NOP = 0xd503201f;
constexpr u32 BLR_X1 = 0xd63f0020;
constexpr u32 BTI_C = 0xd503245f;
constexpr u64 AUTHENTICATION_CODE = 0x2bULL << 48;

/* The GOT is one page before the code, so that the ADRP offset is negative. */
static struct {
	alignas(4096) u64 got[512];
	u32 code[1024];
} image;

static u64 get_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

/* Returns the return address. */
static u64 write_call(int index, int target_index)
{
	image.code[index] = 0x94000000 | ((target_index - index) & 0x3ffffff);
	return get_address(&image.code[index + 1]);
}

TEST(direct_call_is_decoded_in_both_directions)
{
	EXPECT_EQ(get_address(&image.code[9]),
		  qd_arm64_find_call_target(getpid(), write_call(4, 9)));
	EXPECT_EQ(get_address(&image.code[1]),
		  qd_arm64_find_call_target(getpid(), write_call(4, 1)));
}

TEST(indirect_call_has_no_target)
{
	image.code[4] = BLR_X1;
	EXPECT_EQ(0, qd_arm64_find_call_target(getpid(), get_address(&image.code[5])));
}

TEST(plt_entry_is_resolved)
{
	image.got[3] = 0x123450;
	image.code[20] = BTI_C;
	image.code[21] = 0xf0fffff0; /* adrp x16, .-4096 */
	image.code[22] = 0xf9400e11; /* ldr x17, [x16, #24] */
	EXPECT_EQ(0x123450, qd_arm64_find_call_target(getpid(), write_call(4, 20)));
	EXPECT_EQ(0x123450, qd_arm64_find_call_target(getpid(), write_call(4, 21)));
}

TEST(chain_is_found_above_a_stale_record)
{
	static u64 stack[2048];
	u64 found[8];

	image.code[8] = BLR_X1;
	image.code[12] = NOP;
	stack[0] = get_address(&stack[2]);
	stack[1] = write_call(0, 30);
	stack[3] = get_address(&image.code[13]);
	stack[6] = get_address(&stack[10]);
	stack[7] = write_call(4, 30) | AUTHENTICATION_CODE;
	stack[11] = get_address(&image.code[9]);
	ASSERT_EQ(2, qd_arm64_walk_frame_records(getpid(), get_address(stack), found, 8));
	EXPECT_EQ(get_address(&image.code[5]), found[0]);
	EXPECT_EQ(get_address(&image.code[9]), found[1]);
	EXPECT_EQ(0, qd_arm64_walk_frame_records(getpid(), get_address(&stack[8]), found, 8));
}

TEST_HARNESS_MAIN
