/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA netlink requests. Many reach firmware and can block forever, so send them from a child. */
#ifndef QD_COLLECT_NLDEV_H
#define QD_COLLECT_NLDEV_H

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>

#include "shared/base.h"

struct qd_nldev {
	struct mnl_socket *socket;
	u32 sequence;
	u64 deadline_ms; /* no request is sent after this time */
};

struct qd_nl_attrs {
	const struct nlattr *by_type[RDMA_NLDEV_ATTR_MAX];
};

/* Handles one reply, or one entry of a table. Returns 0 or a negative errno. */
typedef int qd_nl_handler(const struct qd_nl_attrs *attrs, void *context);

struct qd_nl_request {
	enum rdma_nldev_command command;
	bool dump; /* NLM_F_DUMP: all objects, in a multipart reply */
	enum rdma_nldev_attr table; /* the attribute that nests a reply's entries, or 0 */
	const u32 *device, *port, *lqpn; /* each may be nullptr */
};

/* These return 0 or a negative errno. Requests fail with -ETIME after @budget_ms. */
[[nodiscard]] int qd_nldev_open(struct qd_nldev *nldev, unsigned int budget_ms);
[[nodiscard]] int qd_nldev_send_request(struct qd_nldev *nldev, const struct qd_nl_request *request,
					qd_nl_handler *handler, void *context);

/* Call after a failed dump request, to discard its remaining replies. Keeps the deadline. */
[[nodiscard]] int qd_nldev_reopen(struct qd_nldev *nldev);

/* Returns nullptr if @attr is absent or is not a string. */
const char *qd_nl_get_string(const struct qd_nl_attrs *attrs, enum rdma_nldev_attr attr);

#endif
