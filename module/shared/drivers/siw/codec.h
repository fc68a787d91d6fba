/* SPDX-License-Identifier: GPL-2.0 */
/* The ids of siw's codecs, and a flag that the reader passes to them. */
#ifndef QD_SHARED_DRIVERS_SIW_CODEC_H
#define QD_SHARED_DRIVERS_SIW_CODEC_H

#include <rdma/siw-abi.h>

/* Part of the dump format. */
enum {
	QD_CODEC_SIW_SEND = 5,
	QD_CODEC_SIW_RECV = 6,
	QD_CODEC_SIW_CQE = 7,
};

/*
 * siw clears all flags of a slot that it consumes, including SIW_WQE_INLINE. The reader sets this
 * flag, which the driver never sets, on a consumed WQE that is known not to have been inline.
 */
#define QD_SIW_HAD_SGES SIW_WQE_COMPLETED

#endif
