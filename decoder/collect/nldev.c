// SPDX-License-Identifier: GPL-2.0
#include "nldev.h"

#include <sys/socket.h>

#include "child.h"

/*
 * The kernel fills the buffer before recvfrom() returns, so a small one limits the deadline
 * overrun.
 */
constexpr size_t RECEIVE_BUFFER_SIZE = 8192;

struct transaction {
	const struct qd_nl_request *request;
	qd_nl_handler *handler;
	void *context;
	int error;
};

static int open_socket(struct qd_nldev *nldev)
{
	nldev->socket = mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC);
	return nldev->socket ? 0 : -errno;
}

int qd_nldev_open(struct qd_nldev *nldev, unsigned int budget_ms)
{
	*nldev = (struct qd_nldev){ .deadline_ms = qd_get_monotonic_ms() + budget_ms };
	return open_socket(nldev);
}

int qd_nldev_reopen(struct qd_nldev *nldev)
{
	mnl_socket_close(nldev->socket);
	return open_socket(nldev);
}

static int store_attribute(const struct nlattr *attr, void *context)
{
	struct qd_nl_attrs *attrs = context;

	if (mnl_attr_get_type(attr) < ARRAY_SIZE(attrs->by_type))
		attrs->by_type[mnl_attr_get_type(attr)] = attr;
	return MNL_CB_OK;
}

static int call_handler(struct transaction *transaction, const struct qd_nl_attrs *attrs)
{
	transaction->error = transaction->handler(attrs, transaction->context);
	return transaction->error ? MNL_CB_STOP : MNL_CB_OK;
}

static int handle_entry(const struct nlattr *entry, void *transaction)
{
	struct qd_nl_attrs attrs = {};

	mnl_attr_parse_nested(entry, store_attribute, &attrs);
	return call_handler(transaction, &attrs);
}

static int handle_message(const struct nlmsghdr *message, void *context)
{
	struct transaction *transaction = context;
	enum rdma_nldev_attr table = transaction->request->table;
	struct qd_nl_attrs attrs = {};

	mnl_attr_parse(message, 0, store_attribute, &attrs);
	if (!table)
		return call_handler(transaction, &attrs);
	if (!attrs.by_type[table])
		return MNL_CB_OK;
	if (mnl_attr_get_payload_len(attrs.by_type[table]))
		return mnl_attr_parse_nested(attrs.by_type[table], handle_entry, transaction);

	/* An empty table: the next entry exceeds a message, e.g. an SRQ with many QPs. */
	transaction->error = -EMSGSIZE;
	return MNL_CB_STOP;
}

/* NLMSG_ERROR and NLMSG_DONE both carry an errno. libmnl's default handler ignores the latter's. */
static int handle_status(const struct nlmsghdr *message, void *context)
{
	struct transaction *transaction = context;

	if (mnl_nlmsg_get_payload_len(message) >= sizeof(int))
		transaction->error = min_t(int, *(const int *)mnl_nlmsg_get_payload(message), 0);
	return MNL_CB_STOP;
}

static void put_index(struct nlmsghdr *message, enum rdma_nldev_attr attr, const u32 *index)
{
	if (index)
		mnl_attr_put_u32(message, attr, *index);
}

static int send_message(struct qd_nldev *nldev, const struct qd_nl_request *request)
{
	u32 buffer[16];
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);

	message->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, request->command);
	message->nlmsg_flags = NLM_F_REQUEST | (request->dump ? NLM_F_DUMP : 0);
	message->nlmsg_seq = ++nldev->sequence;
	put_index(message, RDMA_NLDEV_ATTR_DEV_INDEX, request->device);
	put_index(message, RDMA_NLDEV_ATTR_PORT_INDEX, request->port);
	put_index(message, RDMA_NLDEV_ATTR_RES_LQPN, request->lqpn);
	return mnl_socket_sendto(nldev->socket, message, message->nlmsg_len) < 0 ? -errno : 0;
}

/* Returns true if more replies follow. */
static bool receive_replies(struct qd_nldev *nldev, struct transaction *transaction)
{
	static mnl_cb_t control_handlers[] = { [NLMSG_ERROR] = handle_status,
					       [NLMSG_DONE] = handle_status };
	u64 buffer[RECEIVE_BUFFER_SIZE / sizeof(u64)];
	ssize_t len = mnl_socket_recvfrom(nldev->socket, buffer, sizeof(buffer));
	int status = len < 0 ? MNL_CB_ERROR :
			       mnl_cb_run2(buffer, len, nldev->sequence, 0, handle_message,
					   transaction, control_handlers,
					   ARRAY_SIZE(control_handlers));

	if (status == MNL_CB_ERROR)
		transaction->error = -errno;
	return status == MNL_CB_OK && transaction->request->dump;
}

static int check_deadline(const struct qd_nldev *nldev)
{
	return qd_get_monotonic_ms() < nldev->deadline_ms ? 0 : -ETIME;
}

int qd_nldev_send_request(struct qd_nldev *nldev, const struct qd_nl_request *request,
			  qd_nl_handler *handler, void *context)
{
	struct transaction transaction = { request, handler, context, check_deadline(nldev) };

	if (!transaction.error)
		transaction.error = send_message(nldev, request);
	while (!transaction.error && receive_replies(nldev, &transaction))
		transaction.error = check_deadline(nldev);
	return transaction.error;
}

const char *qd_nl_get_string(const struct qd_nl_attrs *attrs, enum rdma_nldev_attr attr)
{
	if (!attrs->by_type[attr] || mnl_attr_validate(attrs->by_type[attr], MNL_TYPE_NUL_STRING))
		return nullptr;
	return mnl_attr_get_str(attrs->by_type[attr]);
}
