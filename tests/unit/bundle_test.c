// SPDX-License-Identifier: GPL-2.0
/* Writing a bundle to a file system that, like NFS, reports errors only at close(). */
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "util/bundle.h"

static int error_at_close;

int close(int fd)
{
	if (syscall(SYS_close, fd))
		return -1;
	errno = error_at_close ?: errno;
	return error_at_close ? -1 : 0;
}

TEST(a_member_is_not_committed_if_close_fails)
{
	struct qd_blob text = { (const u8 *)"text", 4 };
	struct qd_bundle bundle;
	off_t committed_size;

	ASSERT_EQ(0, qd_bundle_open(&bundle, memfd_create("out", 0), "directory"));
	EXPECT_EQ(0, qd_bundle_add(&bundle, "first", text));
	committed_size = bundle.committed_size;
	error_at_close = EDQUOT;
	EXPECT_EQ(-EDQUOT, qd_bundle_add(&bundle, "second", text));
	error_at_close = 0;
	EXPECT_EQ(committed_size, bundle.committed_size);
	EXPECT_EQ(-EDQUOT, qd_bundle_close(&bundle));
}

TEST_HARNESS_MAIN
