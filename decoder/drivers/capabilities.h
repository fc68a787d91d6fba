/* SPDX-License-Identifier: GPL-2.0 */
/* The QP state that each driver exposes, which decides what a rule can prove. */
#ifndef QD_DRIVERS_CAPABILITIES_H
#define QD_DRIVERS_CAPABILITIES_H

#include "shared/drivers/drivers.h"
#include "shared/format/record.h"

enum qd_support : u8 {
	QD_SUPPORT_NONE,
	QD_SUPPORT_RC, /* for every RC QP */
	QD_SUPPORT_PER_QP, /* only for a QP whose record has the capability's marker field */
};

struct qd_capabilities {
	/* A sender that waits after an RNR NAK shows it. Marker: rnr_timer_running. */
	enum qd_support rnr_wait;
	/* rq_psn is the next expected PSN, not the one that was set for RTR. Marker: msn. */
	enum qd_support current_rq_psn;
};

/* Each is defined in drivers/NAME/capabilities.c. */
#define QD_DECLARE_CAPABILITIES(name, NAME) \
	extern const struct qd_capabilities qd_##name##_capabilities;
QD_DRIVERS(QD_DECLARE_CAPABILITIES)

/* Never returns nullptr. */
const struct qd_capabilities *qd_get_capabilities(const struct qd_device *device);

#endif
