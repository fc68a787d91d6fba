/* SPDX-License-Identifier: GPL-2.0 */
/* The ids of rxe's codecs. */
#ifndef QD_SHARED_DRIVERS_RXE_CODEC_H
#define QD_SHARED_DRIVERS_RXE_CODEC_H

/* Part of the dump format. */
enum {
	QD_CODEC_RXE_SEND = 1,
	QD_CODEC_RXE_DATAGRAM = 2,
	QD_CODEC_RXE_RECV = 3,
	QD_CODEC_RXE_CQE = 4,
};

#endif
