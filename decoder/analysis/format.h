/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formats values for the sentences of a report. The string that a macro yields is valid until the
 * end of the enclosing full expression.
 */
#ifndef QD_ANALYSIS_FORMAT_H
#define QD_ANALYSIS_FORMAT_H

#include "endpoint_id.h"

struct qd_short_string {
	char text[256];
};

struct qd_short_string qd_format_owner(const struct qd_endpoint_id *id);
struct qd_short_string qd_format_endpoint_id(const struct qd_endpoint_id *id);
struct qd_short_string qd_format_address(const struct qd_address *address);
struct qd_short_string qd_format_socket_address(const struct qd_endpoint *endpoint);
struct qd_short_string qd_format_work_request(const struct qd_entry *work);
struct qd_short_string qd_format_value(const struct qd_value_type *value_type, u64 value);
struct qd_short_string qd_format_duration(u64 ns);

#define QD_OWNER(id) qd_format_owner(id).text /* app[412] on a */
#define QD_ENDPOINT_ID(id) qd_format_endpoint_id(id).text /* app[412] on a, rxe0 QP 17 */
#define QD_ADDRESS(address) qd_format_address(address).text /* 192.0.2.1, or LID 5 */
#define QD_GID(pointer) \
	QD_ADDRESS((&(struct qd_address){ .kind = QD_ADDRESS_GID, .gid = *(pointer) }))
#define QD_SOCKET_ADDRESS(endpoint) qd_format_socket_address(endpoint).text
#define QD_WORK(work) qd_format_work_request(work).text /* SEND of 64 bytes, wr_id 0x2a */
#define QD_NAME(value_type, value) qd_format_value(&qd_value_type_##value_type, value).text
#define QD_DURATION(ns) qd_format_duration(ns).text

#endif
