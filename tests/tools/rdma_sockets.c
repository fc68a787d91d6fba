// SPDX-License-Identifier: GPL-2.0
/* Starts a daemon with an SMC or RDS socket: a server, or a client that has sent one byte. */
#include <arpa/inet.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/check.h"

constexpr uint16_t PORT = 4000;

/* Sends a generic netlink command with one string attribute, and returns the reply. */
static const struct nlmsghdr *send_genl_command(int family, int command, int attribute,
						const char *value)
{
	static struct nlmsghdr buffer[1024];
	struct mnl_socket *netlink = CHECK_TRUE(mnl_socket_open(NETLINK_GENERIC));
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	message->nlmsg_type = family;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	*header = (struct genlmsghdr){ .cmd = command, .version = 1 };
	mnl_attr_put_strz(message, attribute, value);
	CHECK_TRUE(mnl_socket_sendto(netlink, message, message->nlmsg_len) > 0);
	CHECK_TRUE(mnl_socket_recvfrom(netlink, buffer, sizeof(buffer)) > 0);
	mnl_socket_close(netlink);
	return buffer;
}

/* rxe uses RoCE v2, on which SMC requires both hosts to have the same enterprise id (EID). */
static void add_enterprise_id(void)
{
	const struct nlmsghdr *family = send_genl_command(
		GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, SMC_GENL_FAMILY_NAME);
	char name[SMC_MAX_EID_LEN + 1];
	const struct nlattr *attribute;
	int id = 0;

	mnl_attr_for_each(attribute, family, sizeof(struct genlmsghdr))
		if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
			id = mnl_attr_get_u16(attribute);
	snprintf(name, sizeof(name), "%-*s", SMC_MAX_EID_LEN, "QDUMP");
	send_genl_command(CHECK_TRUE(id), SMC_NETLINK_ADD_UEID, SMC_NLA_EID_TABLE_ENTRY, name);
}

static struct sockaddr_in make_address(const char *ip)
{
	return (struct sockaddr_in){ AF_INET, htons(PORT), { inet_addr(ip) } };
}

int main(int argc, char **argv)
{
	struct sockaddr_in address;
	bool smc;
	int fd;

	if (argc < 3)
		errx(2, "usage: rdma_sockets smc|rds LOCAL_ADDRESS [SERVER_ADDRESS]");
	smc = !strcmp(argv[1], "smc");
	daemonize();
	fd = smc ? socket(AF_SMC, SOCK_STREAM, 0) : socket(AF_RDS, SOCK_SEQPACKET, 0);
	if (smc)
		add_enterprise_id();
	address = make_address(argv[2]);
	CHECK_TRUE(!bind(fd, (struct sockaddr *)&address, sizeof(address)));
	if (argc > 3) {
		address = make_address(argv[3]);
		CHECK_TRUE(!connect(fd, (struct sockaddr *)&address, sizeof(address)));
		CHECK_TRUE(send(fd, "", 1, 0) == 1);
	} else if (smc) {
		CHECK_TRUE(!listen(fd, 1));
	}
	printf("pid=%d\n", getpid());
	notify_ready();
	sleep_forever();
}
