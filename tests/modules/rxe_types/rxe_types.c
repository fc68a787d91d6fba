// SPDX-License-Identifier: GPL-2.0
/* Never loaded: its debug information gives drgn the types, instead of the kernel's 5 GB. */
#include <sw/rxe/rxe.h>
#include <sw/rxe/rxe_queue.h>
#include <core/restrack.h>

MODULE_DESCRIPTION("Soft RoCE's types, for the benchmark");
MODULE_LICENSE("GPL");
