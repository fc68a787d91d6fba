// SPDX-License-Identifier: GPL-2.0
#include "perf_sampler.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/clock.h"

/*
 * REGISTER_MASK selects registers by their numbers in <asm/perf_regs.h>. The pc is at PC_INDEX of
 * the selected ones, and dwarf_numbers has the others.
 */
/* clang-format off */
#if defined(__x86_64__)
#define REGISTER_MASK 0xff01ffULL /* ax bx cx dx si di bp sp ip, r8 to r15 */
#define PC_INDEX 8
static const u8 dwarf_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
#elif defined(__aarch64__)
#define REGISTER_MASK 0x1ffffffffULL /* x0 to x29, lr, sp, pc */
#define PC_INDEX 32
static const u8 dwarf_numbers[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
				    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 };
#else
#define REGISTER_MASK 0ULL
#define PC_INDEX 0
static const u8 dwarf_numbers[] = { 0 };
#endif
/* clang-format on */

constexpr size_t STACK_BYTES = 32 << 10;
constexpr size_t RING_BYTES = 128 << 10; /* the kernel copies nothing while the ring is full */

/* The layout of a PERF_RECORD_SAMPLE that has registers and a stack. */
struct sample_record {
	struct perf_event_header header;
	u64 abi;
	u64 registers[ARRAY_SIZE(dwarf_numbers) + 1];
	u64 stack_capacity;
	u8 stack[STACK_BYTES +
		 sizeof(u64)]; /* @stack_capacity bytes, then the count of valid ones */
};

static int open_event(pid_t tid, bool includes_kernel)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = QD_SAMPLE_PERIOD_MS * QD_NSEC_PER_MSEC,
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = REGISTER_MASK,
		.sample_stack_user = STACK_BYTES,
		.exclude_kernel = !includes_kernel,
	};
	int fd = syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static size_t get_mapping_size(void)
{
	return getpagesize() + RING_BYTES;
}

int qd_perf_sampler_open(struct qd_perf_sampler *sampler, pid_t tid)
{
	int fd = REGISTER_MASK ? open_event(tid, true) : -EOPNOTSUPP, err;
	void *ring;

	*sampler = (struct qd_perf_sampler){ .includes_kernel = fd >= 0 };
	if (fd == -EACCES || fd == -EPERM)
		fd = open_event(tid, false);
	if (fd < 0)
		return fd;
	ring = mmap(nullptr, get_mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	err = ring == MAP_FAILED ? -errno : 0;
	close(fd); /* the mapping keeps the event */
	sampler->ring = err ? nullptr : ring;
	return err;
}

void qd_perf_sampler_close(struct qd_perf_sampler *sampler)
{
	if (sampler->ring)
		munmap(sampler->ring, get_mapping_size());
	sampler->ring = nullptr;
}

/* Copies the oldest record, up to the size of @record, and removes it from @ring. */
static bool pop_record(struct perf_event_mmap_page *ring, struct sample_record *record)
{
	const u8 *data = (const u8 *)ring + getpagesize();
	size_t offset = ring->data_tail % RING_BYTES, len, first_len;

	if (ring->data_tail == __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		return false;
	memcpy(&record->header, data + offset, sizeof(record->header));
	len = min_t(size_t, record->header.size, sizeof(*record));
	first_len = min_t(size_t, len, RING_BYTES - offset);
	memcpy(record, data + offset, first_len);
	memcpy((u8 *)record + first_len, data, len - first_len);
	__atomic_store_n(&ring->data_tail, ring->data_tail + record->header.size, __ATOMIC_RELEASE);
	return true;
}

/* The kernel reduces stack_capacity if the stack is near the end of the address space. */
static bool is_usable_sample(const struct sample_record *record)
{
	return record->header.type == PERF_RECORD_SAMPLE &&
	       record->abi == PERF_SAMPLE_REGS_ABI_64 && record->stack_capacity <= STACK_BYTES &&
	       record->header.size ==
		       offsetof(struct sample_record, stack) + record->stack_capacity + sizeof(u64);
}

bool qd_perf_sampler_read(struct qd_perf_sampler *sampler, struct qd_user_sample *sample)
{
	static struct sample_record record;
	u64 stack_len;

	do {
		if (!sampler->ring || !pop_record(sampler->ring, &record))
			return false;
	} while (!is_usable_sample(&record));
	memcpy(&stack_len, record.stack + record.stack_capacity, sizeof(stack_len));
	*sample = (struct qd_user_sample){
		.pc = record.registers[PC_INDEX],
		.register_count = ARRAY_SIZE(dwarf_numbers),
		.stack = record.stack,
		.stack_len = min_t(u64, stack_len, record.stack_capacity),
		.in_kernel = (record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
			     PERF_RECORD_MISC_USER,
	};
	for (int i = 0; i < (int)ARRAY_SIZE(dwarf_numbers); i++)
		sample->registers[dwarf_numbers[i]] = record.registers[i + (i >= PC_INDEX)];
	return true;
}
