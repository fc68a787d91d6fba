/* SPDX-License-Identifier: GPL-2.0 */
/* The public communication libraries, as extended regular expressions for their file names. */
#ifndef QD_UTIL_PUBLIC_LIBRARIES_H
#define QD_UTIL_PUBLIC_LIBRARIES_H

#define QD_LIBRARY_SUFFIX "\\.so(\\.[0-9]+)*"

/* The main library of each of MPI, UCX, libfabric and NCCL. */
#define QD_MAIN_LIBRARIES "lib(mpi|mpich|mpi_cray|ucp|fabric|nccl|rccl)"

/* Their other libraries and plugins. */
#define QD_SUPPORT_LIBRARIES                                                       \
	"lib(mpi_mpifh|mpi_usempif08|mpifort|mpichfort|open-pal|open-rte|pmix)|"   \
	"lib(ucc|ucm|ucs|uct|uct_(ib|ib_mlx5|rdmacm|cma|cuda)|nccl-net)|"          \
	"mca_(pml_(ob1|ucx|cm)|btl_(openib|ofi|uct|vader|sm|tcp)|mtl_ofi|osc_ucx|" \
	"coll_(basic|tuned|han|libnbc|hcoll|ucc))"

#endif
