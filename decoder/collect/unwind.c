// SPDX-License-Identifier: GPL-2.0
#include "unwind.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arm64.h"
#include "libraries.h"
#include "process_memory.h"
#include "x86.h"

/* DWARF register numbers. /proc reports only the stack pointer and the pc. */
#if defined(__x86_64__)
#define SP_REGISTER 7
#define FP_REGISTER 6
#elif defined(__aarch64__)
#define SP_REGISTER 31
#define IS_ARM64 true
#elif defined(__s390x__)
#define SP_REGISTER 15
#elif defined(__riscv)
#define SP_REGISTER 2
#else
#define SP_REGISTER 1 /* POWER */
#endif

/* Other architectures unwind from the stack pointer alone; 0 disables the frame pointer search. */
#ifndef FP_REGISTER
#define FP_REGISTER 0
#endif

#ifndef IS_ARM64
#define IS_ARM64 false
#endif

constexpr size_t STACK_CACHE_SIZE = 4096;
constexpr unsigned int SHALLOW_DEPTH = 3; /* a stack this shallow has only libc's frames */
constexpr size_t FRAME_SEARCH_BYTES = 8192; /* bytes of stack searched for a frame pointer */

struct symbol {
	Dwarf_Addr pc;
	Dwarf_Addr start; /* of its function */
	Dwarf_Addr callee; /* of the call that ends at @pc, or 0 */
	const char *name;
	bool has_callee; /* @callee has been looked up */
	bool is_rdma;
	bool is_public;
};

/* A module's user data points to one of these, or is nullptr. */
static char rdma_marker, public_marker;

struct qd_unwinder {
	Dwfl *dwfl;
	/* A cache by pc: libdw's lookup is linear, and threads share most addresses. */
	struct symbol symbols[1021];

	/* The thread being unwound. */
	pid_t tid;
	const struct qd_user_sample *sample; /* nullptr if it sleeps */
	Dwarf_Word sp, pc;
	Dwarf_Word fp; /* 0 until it has been found */
	Dwarf_Addr last_function;
	struct qd_stack *stack;
	Dwarf_Addr cache_start;
	u8 stack_cache[STACK_CACHE_SIZE];
};

struct mapping {
	unsigned long long start, end, offset, inode;
	bool executable;
	bool is_vdso;
	bool is_rdma; /* of libibverbs or librdmacm */
	bool is_public; /* of MPI, UCX, libfabric or NCCL */
};

#define VDSO_NAME "[vdso]"

/* A polling thread is often in clock_gettime(). All 64-bit processes have the same vDSO image. */
static Elf *open_vdso(Dwfl_Module *module)
{
	static char image[64 << 10];
	Dwarf_Addr start, end;

	dwfl_module_info(module, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
	if (end - start > sizeof(image) ||
	    !qd_read_process_memory(getpid(), getauxval(AT_SYSINFO_EHDR), image, end - start))
		return nullptr;
	return elf_memory(image, end - start);
}

/*
 * @name is a link in /proc/PID/map_files, which resolves to the mapped file even in a container or
 * after an upgrade. Open only regular files: opening a device can have side effects.
 */
static int open_module(Dwfl_Module *module, void **, const char *name, Dwarf_Addr, char **,
		       Elf **elf)
{
	struct stat info;

	if (!strcmp(name, VDSO_NAME)) {
		*elf = open_vdso(module);
		return -1;
	}
	if (stat(name, &info) || !S_ISREG(info.st_mode))
		return -1;
	return open(name, O_RDONLY | O_CLOEXEC);
}

/* libdw's default callback would query debuginfod servers. */
static int skip_debuginfo(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
			  const char *, GElf_Word, char **)
{
	return -1;
}

static void report_module(Dwfl *dwfl, pid_t tid, const struct mapping *first, Dwarf_Addr end)
{
	Dwfl_Module *module;
	char name[80];
	void **data;

	snprintf(name, sizeof(name), "/proc/%d/map_files/%llx-%llx", tid, first->start, first->end);
	module = dwfl_report_module(dwfl, first->is_vdso ? VDSO_NAME : name, first->start, end);
	if (!module || !(first->is_rdma || first->is_public))
		return;
	dwfl_module_info(module, &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
	*data = first->is_rdma ? &rdma_marker : &public_marker;
}

/* Skips the PROT_NONE mappings between a library's segments. */
static bool read_file_mapping(FILE *maps, struct mapping *mapping)
{
	char line[PATH_MAX + 128], permissions[4];
	int path_offset = 0;

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%llx-%llx %3s%*c %llx %*s %llu %n", &mapping->start,
			   &mapping->end, permissions, &mapping->offset, &mapping->inode,
			   &path_offset) != 5)
			continue;
		mapping->is_vdso = !strcmp(line + path_offset, VDSO_NAME "\n");
		if ((line[path_offset] != '/' && !mapping->is_vdso) ||
		    !strcmp(permissions, "---") || strstr(line, " /dev/infiniband/"))
			continue;
		mapping->executable = permissions[2] == 'x';
		mapping->is_rdma = strstr(line, "/libibverbs.") || strstr(line, "/librdmacm.");
		mapping->is_public = !mapping->offset && qd_maps_public_library(line);
		return true;
	}
	return false;
}

/*
 * Segments can share a file's first page. After that page, offset 0 starts a new mapping of the
 * file.
 */
static bool is_same_module(const struct mapping *last, const struct mapping *next)
{
	return next->inode == last->inode &&
	       (next->offset || last->offset + (last->end - last->start) <= (u64)getpagesize());
}

/*
 * A module is a sequence of mappings of one file that includes code. libdw opens and maps every
 * reported file, which for data files would break leases and reserve huge pages.
 */
static void report_modules(Dwfl *dwfl, pid_t tid, FILE *maps)
{
	struct mapping first, last, next;
	bool has_next = read_file_mapping(maps, &next);

	while (has_next) {
		bool has_code = false;

		first = next;
		do {
			last = next;
			has_code |= last.executable;
			has_next = read_file_mapping(maps, &next);
		} while (has_next && is_same_module(&last, &next));
		if (has_code && !first.offset)
			report_module(dwfl, tid, &first, last.end);
	}
	dwfl_report_end(dwfl, nullptr, nullptr);
}

static pid_t skip_next_thread(Dwfl *, void *, void **)
{
	return 0;
}

static bool get_thread(Dwfl *, pid_t, void *unwinder, void **thread)
{
	*thread = unwinder;
	return true;
}

/* libdw uses registers and stack words only as addresses, and does not know which are signed. */
static Dwarf_Word strip_authentication_code(Dwarf_Word word)
{
	return IS_ARM64 ? word & QD_ARM64_ADDRESS_MASK : word;
}

/* The thread has run on since the sample, so its live stack is no substitute for the copy. */
static bool read_sampled_stack(const struct qd_unwinder *unwinder, Dwarf_Addr address,
			       Dwarf_Word *word)
{
	const struct qd_user_sample *sample = unwinder->sample;
	u64 offset = address - unwinder->sp;

	if (offset > sample->stack_len || sample->stack_len - offset < sizeof(*word))
		return false;
	memcpy(word, sample->stack + offset, sizeof(*word));
	*word = strip_authentication_code(*word);
	return true;
}

static bool read_stack(Dwfl *, Dwarf_Addr address, Dwarf_Word *word, void *arg)
{
	struct qd_unwinder *unwinder = arg;
	Dwarf_Addr start = address - address % STACK_CACHE_SIZE;

	if (unwinder->sample)
		return read_sampled_stack(unwinder, address, word);
	if (!start || address % sizeof(*word))
		return false;
	if (start != unwinder->cache_start &&
	    !qd_read_process_memory(unwinder->tid, start, unwinder->stack_cache, STACK_CACHE_SIZE))
		return false;
	unwinder->cache_start = start;
	memcpy(word, unwinder->stack_cache + (address - start), sizeof(*word));
	*word = strip_authentication_code(*word);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *arg)
{
	const struct qd_unwinder *unwinder = arg;

	dwfl_thread_state_register_pc(thread, unwinder->pc);
	for (unsigned int i = 0; unwinder->sample && i < unwinder->sample->register_count; i++)
		dwfl_thread_state_registers(
			thread, i, 1,
			&(Dwarf_Word){ strip_authentication_code(unwinder->sample->registers[i]) });
	if (unwinder->fp)
		dwfl_thread_state_registers(thread, FP_REGISTER, 1, &unwinder->fp);
	return dwfl_thread_state_registers(thread, SP_REGISTER, 1, &unwinder->sp);
}

static bool attach_process(struct qd_unwinder *unwinder, pid_t tid)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = skip_next_thread,
		.get_thread = get_thread,
		.memory_read = read_stack,
		.set_initial_registers = set_registers,
	};
	char path[32];
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	report_modules(unwinder->dwfl, tid, maps);
	fclose(maps);
	return dwfl_attach_state(unwinder->dwfl, nullptr, tid, &callbacks, unwinder);
}

struct qd_unwinder *qd_unwinder_open(pid_t tid)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = open_module,
		.find_debuginfo = skip_debuginfo,
	};
	struct qd_unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return nullptr;
	unwinder->dwfl = dwfl_begin(&callbacks);
	if (unwinder->dwfl && attach_process(unwinder, tid))
		return unwinder;
	qd_unwinder_close(unwinder);
	return nullptr;
}

void qd_unwinder_close(struct qd_unwinder *unwinder)
{
	if (unwinder)
		dwfl_end(unwinder->dwfl);
	free(unwinder);
}

static struct symbol find_symbol(Dwfl *dwfl, Dwarf_Addr pc)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, pc);
	struct symbol symbol = { .pc = pc };
	const char *name;
	GElf_Off offset;
	GElf_Sym entry;
	void **data;

	if (!module)
		return symbol;
	name = dwfl_module_addrinfo(module, pc, &offset, &entry, nullptr, nullptr, nullptr);
	/* In a stripped file the nearest symbol can belong to another function. */
	if (!name || offset >= entry.st_size)
		return symbol;
	dwfl_module_info(module, &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
	symbol.start = pc - offset;
	symbol.name = name;
	symbol.is_public = *data == &public_marker;
	symbol.is_rdma = *data == &rdma_marker || !strncmp(name, "ibv_", 4);
	return symbol;
}

static struct symbol *get_cached_symbol(struct qd_unwinder *unwinder, Dwarf_Addr pc)
{
	struct symbol *symbol = &unwinder->symbols[pc % ARRAY_SIZE(unwinder->symbols)];

	if (symbol->pc != pc)
		*symbol = find_symbol(unwinder->dwfl, pc);
	return symbol;
}

static Dwarf_Addr find_call_target(pid_t tid, Dwarf_Addr return_address)
{
	if (IS_ARM64)
		return qd_arm64_find_call_target(tid, return_address);
	return FP_REGISTER ? qd_x86_find_call_target(tid, return_address) : 0;
}

static void push_function(struct qd_unwinder *unwinder, const struct symbol *symbol)
{
	struct qd_stack *stack = unwinder->stack;

	if (stack->depth == QD_STACK_DEPTH)
		return;
	if (symbol->is_rdma)
		stack->call = symbol->name;
	if (symbol->is_public)
		stack->public_frames |= 1U << stack->depth;
	unwinder->last_function = symbol->start;
	stack->functions[stack->depth++] = symbol->name;
}

/*
 * A function such as ibv_destroy_qp() jumps to the provider, and leaves no frame. Its name is
 * recovered from the call instruction.
 */
static void push_caller(struct qd_unwinder *unwinder, Dwarf_Addr return_address)
{
	/* A return address can be past the end of the calling function. */
	struct symbol *cached = get_cached_symbol(unwinder, return_address - 1), caller;

	if (!cached->has_callee)
		cached->callee = find_call_target(unwinder->tid, return_address);
	cached->has_callee = true;
	caller = *cached;
	if (caller.callee && caller.callee != unwinder->last_function) {
		const struct symbol *callee = get_cached_symbol(unwinder, caller.callee);

		if (callee->is_rdma && callee->start == caller.callee)
			push_function(unwinder, callee);
	}
	push_function(unwinder, &caller);
}

static int add_frame(Dwfl_Frame *frame, void *arg)
{
	struct qd_unwinder *unwinder = arg;
	bool interrupted;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, &interrupted))
		return DWARF_CB_ABORT;
	if (interrupted)
		push_function(unwinder, get_cached_symbol(unwinder, pc));
	else
		push_caller(unwinder, pc);
	return unwinder->stack->depth < QD_STACK_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/*
 * An arm64 leaf function, such as a system call wrapper, has its return address only in the link
 * register. Its caller's frame record is on the stack, and the call that this record returns to
 * names that caller.
 */
static void walk_frame_records(struct qd_unwinder *unwinder)
{
	u64 addresses[QD_STACK_DEPTH];
	size_t count = qd_arm64_walk_frame_records(unwinder->tid, unwinder->sp, addresses,
						   ARRAY_SIZE(addresses));
	Dwarf_Addr caller = count ? find_call_target(unwinder->tid, addresses[0]) : 0;

	if (count && (!caller || caller != unwinder->last_function))
		push_function(unwinder, get_cached_symbol(unwinder, caller));
	for (size_t i = 0; i < count; i++)
		push_caller(unwinder, addresses[i]);
}

/*
 * Code built with frame pointers, such as Fedora's and Ubuntu's libc, cannot be unwound without
 * that register. It points just below the return address of the last function unwound, so search
 * the stack for that address.
 */
static bool find_frame_pointer(struct qd_unwinder *unwinder)
{
	Dwarf_Word word;

	for (Dwarf_Addr address = unwinder->sp; address < unwinder->sp + FRAME_SEARCH_BYTES;
	     address += sizeof(word)) {
		if (!read_stack(nullptr, address + sizeof(word), &word, unwinder))
			break;
		if (dwfl_addrmodule(unwinder->dwfl, word) &&
		    find_call_target(unwinder->tid, word) == unwinder->last_function) {
			unwinder->fp = address;
			return true;
		}
	}
	return false;
}

static void walk_frames(struct qd_unwinder *unwinder)
{
	*unwinder->stack = (struct qd_stack){};
	unwinder->last_function = 0;
	dwfl_getthread_frames(unwinder->dwfl, unwinder->tid, add_frame, unwinder);
}

static void select_thread(struct qd_unwinder *unwinder, pid_t tid, u64 sp, u64 pc,
			  struct qd_stack *stack)
{
	unwinder->tid = tid;
	unwinder->sample = nullptr;
	unwinder->sp = sp;
	unwinder->pc = pc;
	unwinder->fp = 0;
	unwinder->stack = stack;
	unwinder->cache_start = 0;
}

void qd_unwind_sample(struct qd_unwinder *unwinder, pid_t tid, const struct qd_user_sample *sample,
		      struct qd_stack *stack)
{
	select_thread(unwinder, tid, sample->registers[SP_REGISTER], sample->pc, stack);
	unwinder->sample = sample;
	walk_frames(unwinder);
}

void qd_unwind_stack(struct qd_unwinder *unwinder, pid_t tid, u64 sp, u64 pc,
		     struct qd_stack *stack)
{
	select_thread(unwinder, tid, sp, pc, stack);
	walk_frames(unwinder);
	if (IS_ARM64 && stack->depth == 1)
		walk_frame_records(unwinder);
	if (FP_REGISTER && unwinder->last_function && stack->depth <= SHALLOW_DEPTH &&
	    find_frame_pointer(unwinder))
		walk_frames(unwinder);
}
