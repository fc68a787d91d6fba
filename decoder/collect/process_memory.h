/* SPDX-License-Identifier: GPL-2.0 */
/* Reads another process's memory. A read can block on its mmap_lock, so call this in a child. */
#ifndef QD_COLLECT_PROCESS_MEMORY_H
#define QD_COLLECT_PROCESS_MEMORY_H

#include <sys/uio.h>

#include "shared/base.h"

/* Unlike /proc/PID/mem, process_vm_readv() never reads device memory. */
static inline bool qd_read_process_memory(pid_t tid, u64 address, void *buffer, size_t size)
{
	struct iovec remote = { (void *)(uintptr_t)address, size }, local = { buffer, size };

	return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

#endif
