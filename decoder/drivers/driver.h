/* SPDX-License-Identifier: GPL-2.0 */
/* What the decoder knows about each RDMA driver. */
#ifndef QD_DRIVERS_DRIVER_H
#define QD_DRIVERS_DRIVER_H

#include "shared/drivers/drivers.h"
#include "shared/format/record.h"

/*
 * Decodes @raw, the reply to netlink's raw QP query, into @qp, whose lqpn and type are set.
 * Returns 0, or -EBADMSG with @qp unchanged if @raw is not the context of that QP.
 */
typedef int qd_raw_qp_decoder(struct qd_blob raw, struct qd_qp *qp);

struct qd_decoder_driver {
	const char *name;
	const char *module; /* the kernel module that registers the RDMA device */
	const char *log_keyword; /* starts a word in the driver's kernel log lines */
	const char *device_prefix; /* extended regex: a default device name without its index */

	/* Each may be nullptr. */
	const struct qd_log_parser *log_parser;
	qd_raw_qp_decoder *decode_raw_qp;
};

/* NAME/driver.c defines one for each driver that has a reader in the module. */
#define QD_DECLARE_DECODER_DRIVER(name, NAME) \
	extern const struct qd_decoder_driver qd_##name##_decoder_driver;
QD_DRIVERS(QD_DECLARE_DECODER_DRIVER)

/* Those drivers, then the ones known only by name. Terminated by nullptr. */
extern const struct qd_decoder_driver *const qd_decoder_drivers[];

#define qd_for_each_driver(driver)                                                         \
	for (size_t driver##_index_ = 0; ((driver) = qd_decoder_drivers[driver##_index_]); \
	     driver##_index_++)

/*
 * @name is a device record's driver field: a reader's name, or a module's name such as mlx5_ib if
 * the device was described without a reader. Returns nullptr if @name is nullptr or unknown.
 */
const struct qd_decoder_driver *qd_find_decoder_driver(const char *name);

#endif
