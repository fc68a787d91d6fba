// SPDX-License-Identifier: GPL-2.0
#include "subnet.h"

static const struct qd_gid default_prefix = { { 0xfe, 0x80 } };

/* sm_lid is 0 until a subnet manager has configured the port. */
static bool has_subnet_identity(const struct qd_port *port)
{
	return port && qd_has(port, subnet_prefix) && port->sm_lid;
}

static bool has_prefix(const struct qd_port *port, const struct qd_gid *prefix)
{
	return !memcmp(&port->subnet_prefix, prefix, sizeof(*prefix));
}

/* The hosts of a cluster are cabled alike, so a device name and a port number identify a rail. */
static bool is_same_rail(struct qd_port_ref a, struct qd_port_ref b)
{
	return a.port && b.port && a.port->port == b.port->port &&
	       a.device->dev->info.name == b.device->dev->info.name;
}

/* Separate subnets often keep the default prefix and the same sm_lid, so that is not proof. */
enum qd_subnet_match qd_match_subnets(struct qd_port_ref a, struct qd_port_ref b)
{
	if (a.port && a.port == b.port)
		return QD_SUBNET_SAME;
	if (!has_subnet_identity(a.port) || !has_subnet_identity(b.port))
		return is_same_rail(a, b) ? QD_SUBNET_LIKELY : QD_SUBNET_POSSIBLE;
	if (a.port->sm_lid != b.port->sm_lid || !has_prefix(a.port, &b.port->subnet_prefix))
		return QD_SUBNET_DIFFERENT;
	if (is_same_rail(a, b))
		return QD_SUBNET_SAME;
	if (a.device->topology->has_duplicate_lids)
		return QD_SUBNET_POSSIBLE;
	return has_prefix(a.port, &default_prefix) ? QD_SUBNET_LIKELY : QD_SUBNET_SAME;
}
