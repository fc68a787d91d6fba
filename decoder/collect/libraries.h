/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the public communication libraries that processes have mapped. */
#ifndef QD_COLLECT_LIBRARIES_H
#define QD_COLLECT_LIBRARIES_H

#include "child.h"

/* @maps_line is a line of /proc/PID/maps. */
bool qd_maps_public_library(const char *maps_line);

/*
 * Prints "library: PATH" once for each MPI, UCX, libfabric or NCCL library of the processes that
 * have a file open whose path starts with the argument. It can block on their mmap_lock.
 */
qd_collector qd_collect_libraries;

#endif
