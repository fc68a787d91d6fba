/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes x86-64 call instructions. */
#ifndef QD_COLLECT_X86_H
#define QD_COLLECT_X86_H

#include <sys/types.h>

#include "shared/base.h"

/* Returns the function that the call before @return_address calls, even through a PLT, or 0. */
u64 qd_x86_find_call_target(pid_t tid, u64 return_address);

#endif
