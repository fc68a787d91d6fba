// SPDX-License-Identifier: GPL-2.0
#include "pairing.h"

#include "endpoint.h"
#include "subnet.h"

/* An address on more devices than this, such as a container bridge's, identifies none. */
constexpr u32 MAX_DEVICES_PER_ADDRESS = 16;
constexpr u32 LMC_MAX = 7;
constexpr u32 PERMISSIVE_LID = 0xffff; /* of a port that no subnet manager has configured */

struct qd_address_entry {
	struct qd_address address;
	const struct qd_device_history *device;
	const struct qd_port *port; /* for a LID only */
};

struct address_entries {
	const struct qd_address_entry *items;
	size_t count;
};

struct qd_connection_entry {
	struct qd_endpoint from, to;
	const struct qd_device_history *device;
	const struct qd_cm_id *id;
};

static int compare_address_entries(const void *left, const void *right)
{
	const struct qd_address_entry *a = left, *b = right;

	return qd_compare_addresses(&a->address, &b->address)					  ?:
		       qd_compare_numbers((uintptr_t)a->device->host, (uintptr_t)b->device->host) ?:
		       qd_compare_numbers((uintptr_t)a->device, (uintptr_t)b->device)		  ?:
		       qd_compare_numbers((uintptr_t)a->port, (uintptr_t)b->port);
}

static int compare_connections(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct qd_connection_entry, to) + sizeof(struct qd_endpoint));
}

static void add_address(struct qd_topology *topology, const struct qd_device_history *device,
			const struct qd_port *port, struct qd_address address)
{
	struct qd_address_entry entry = { address, device, port };
	size_t count = topology->addresses.count;

	if (address.kind &&
	    (!count || compare_address_entries(&topology->addresses.items[count - 1], &entry)))
		qd_append(&topology->addresses, entry);
}

/* Source GIDs of QPs are indexed too: a port that is down may have lost them from its table. */
static void index_device(struct qd_topology *topology, const struct qd_device_history *device)
{
	const qd_record_list *tables = device->dev->tables;
	const struct qd_port_gid *gid;
	const struct qd_port *port;
	const struct qd_cm_id *id;
	const struct qd_qp *qp;

	qd_for_each(port, &tables[QD_REC_PORT])
		for (u32 i = 0; port->lid && port->lid != PERMISSIVE_LID &&
				i < BIT(min_t(u8, port->lmc, LMC_MAX));
		     i++)
			add_address(topology, device, port, qd_make_lid_address(port->lid + i));
	qd_for_each(gid, &tables[QD_REC_PORT_GID])
		add_address(topology, device, nullptr, qd_make_gid_address(&gid->gid));
	qd_for_each(qp, &tables[QD_REC_QP])
		add_address(topology, device, nullptr, qd_make_gid_address(&qp->sgid));
	qd_for_each(id, &tables[QD_REC_CM_ID]) {
		add_address(topology, device, nullptr,
			    qd_make_address(QD_ADDRESS_IP, &id->src_addr.ip));
		if (qd_has(id, src_addr) && qd_has(id, dst_addr))
			qd_append(&topology->connections,
				  ((struct qd_connection_entry){ id->src_addr, id->dst_addr, device,
								 id }));
	}
}

static enum qd_subnet_match match_entry(struct qd_port_ref from, const struct qd_address_entry *to)
{
	if (to->address.kind != QD_ADDRESS_LID)
		return QD_SUBNET_SAME;
	return qd_match_subnets(from, (struct qd_port_ref){ to->device, to->port });
}

static bool has_duplicate_lids(const struct qd_topology *topology)
{
	const struct qd_address_entry *entries = topology->addresses.items;

	for (size_t i = 0; i < topology->addresses.count; i++) {
		struct qd_port_ref port = { entries[i].device, entries[i].port };
		size_t end = min_t(size_t, i + MAX_DEVICES_PER_ADDRESS, topology->addresses.count);

		for (size_t j = i + 1; port.port && j < end; j++) {
			if (qd_compare_addresses(&entries[i].address, &entries[j].address))
				break;
			if (match_entry(port, &entries[j]) != QD_SUBNET_DIFFERENT)
				return true;
		}
	}
	return false;
}

static void build_indexes(struct qd_topology *topology)
{
	const struct qd_device_history *device;
	struct qd_address_entry entry;
	size_t count = 0;

	qd_for_each(device, &topology->devices)
		index_device(topology, device);
	qd_sort(&topology->connections, compare_connections);
	qd_sort(&topology->addresses, compare_address_entries);
	qd_for_each(entry, &topology->addresses)
		if (!count ||
		    compare_address_entries(&topology->addresses.items[count - 1], &entry))
			topology->addresses.items[count++] = entry;
	topology->addresses.count = count;
	topology->has_duplicate_lids = has_duplicate_lids(topology);
}

/* Returns up to MAX_DEVICES_PER_ADDRESS entries for @address, limited to @host if it is set. */
static struct address_entries lookup_address(const struct qd_topology *topology,
					     const struct qd_address *address,
					     const struct qd_host *host)
{
	const struct qd_address_entry *entries = topology->addresses.items;
	size_t low, high;

	qd_lower_bound(low, topology->addresses.count,
		       (qd_compare_addresses(&entries[low].address, address) ?:
				qd_compare_numbers((uintptr_t)entries[low].device->host,
						   (uintptr_t)host)) < 0);
	high = low;
	while (high < topology->addresses.count && high - low < MAX_DEVICES_PER_ADDRESS &&
	       !qd_compare_addresses(&entries[high].address, address) &&
	       (!host || entries[high].device->host == host))
		high++;
	return (struct address_entries){ high > low ? entries + low : nullptr, high - low };
}

/* Traffic to a local IP address or GID stays on the host. A local LID may be in another subnet. */
static struct address_entries find_candidates(const struct qd_device_history *from,
					      const struct qd_address *address)
{
	struct address_entries local = { 0 };

	if (address->kind != QD_ADDRESS_LID)
		local = lookup_address(from->topology, address, from->host);
	return local.count ? local : lookup_address(from->topology, address, nullptr);
}

/* The device with @address that best matches the subnet of @from. nullptr if there is a tie. */
static const struct qd_device_history *resolve_address(struct qd_port_ref from,
						       const struct qd_address *address,
						       enum qd_subnet_match *best)
{
	struct address_entries candidates = find_candidates(from.device, address);
	const struct qd_device_history *device = nullptr;

	*best = QD_SUBNET_DIFFERENT;
	for (size_t i = 0; i < candidates.count; i++) {
		enum qd_subnet_match match = match_entry(from, &candidates.items[i]);

		if (match < *best)
			continue;
		device = match > *best ? candidates.items[i].device : nullptr;
		*best = match;
	}
	return *best >= QD_SUBNET_LIKELY ? device : nullptr;
}

const struct qd_device_history *qd_find_device_by_address(const struct qd_device_history *from,
							  const struct qd_address *address)
{
	struct qd_port_ref port = { from, qd_find_port(from->dev, 0) };
	enum qd_subnet_match match;
	const struct qd_device_history *device = resolve_address(port, address, &match);

	return match == QD_SUBNET_SAME ? device : nullptr;
}

static struct qd_port_ref get_port_ref(const struct qd_qp_endpoint *endpoint)
{
	return (struct qd_port_ref){ endpoint->device, qd_get_port(endpoint) };
}

static struct qd_address get_path_lid(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port *port = qd_get_port(endpoint);

	return qd_make_lid_address(!port || port->protocol == QD_PROTOCOL_IB ? endpoint->qp->dlid :
									       0);
}

/* The destination in the QP's path. dgid wins, because across a router dlid is not the peer's. */
static struct qd_address get_path_address(const struct qd_qp_endpoint *endpoint)
{
	struct qd_address gid = qd_make_gid_address(&endpoint->qp->dgid);

	if (!endpoint->qp->rqpn || qd_is_iwarp_endpoint(endpoint))
		return (struct qd_address){ 0 };
	return gid.kind ? gid : get_path_lid(endpoint);
}

struct qd_address qd_get_destination(const struct qd_qp_endpoint *endpoint)
{
	struct qd_address path = get_path_address(endpoint);

	return path.kind || !endpoint->cm_id ?
		       path :
		       qd_make_address(QD_ADDRESS_IP, &endpoint->cm_id->dst_addr.ip);
}

const struct qd_cm_id *qd_find_remote_cm_id(const struct qd_device_history *from,
					    const struct qd_cm_id *id,
					    const struct qd_device_history **device)
{
	const struct qd_connection_entry key = { .from = id->dst_addr, .to = id->src_addr }, *found;
	const struct qd_topology *topology = from->topology;

	if (!topology->connections.count || !qd_has(id, dst_addr))
		return nullptr;
	found = bsearch(&key, topology->connections.items, topology->connections.count, sizeof(key),
			compare_connections);
	if (!found)
		return nullptr;
	*device = found->device;
	return found->id;
}

static void pair_by_cm(struct qd_qp_endpoint *endpoint)
{
	const struct qd_cm_id *other =
		qd_find_remote_cm_id(endpoint->device, endpoint->cm_id, &endpoint->peer_device);
	struct qd_address address = qd_get_destination(endpoint);

	if (!other)
		endpoint->peer_device = qd_find_device_by_address(endpoint->device, &address);
	else if (other->lqpn)
		endpoint->peer = qd_find_endpoint(endpoint->peer_device, other->lqpn);
}

/* A dump from netlink has no GID table, so a dgid that no dump lists falls back to dlid. */
static struct address_entries find_path_candidates(const struct qd_qp_endpoint *endpoint)
{
	struct qd_address address = get_path_address(endpoint);
	struct address_entries candidates = find_candidates(endpoint->device, &address);

	if (candidates.count || address.kind != QD_ADDRESS_GID)
		return candidates;
	address = get_path_lid(endpoint);
	return find_candidates(endpoint->device, &address);
}

/* A QP in RESET or INIT may still have the attributes of its previous connection. */
static bool may_have_peer(const struct qd_qp_endpoint *endpoint)
{
	return qd_is_pairable(endpoint->qp) && qd_get_qp_state(endpoint) != QD_QPS_RESET &&
	       qd_get_qp_state(endpoint) != QD_QPS_INIT;
}

static bool sends_to(const struct qd_qp_endpoint *from, const struct qd_qp_endpoint *to)
{
	struct address_entries candidates;

	if (from->qp->rqpn != to->qp->lqpn)
		return false;
	candidates = find_path_candidates(from);
	for (size_t i = 0; i < candidates.count; i++)
		if (candidates.items[i].device == to->device &&
		    (!candidates.items[i].port || candidates.items[i].port == qd_get_port(to)))
			return true;
	return false;
}

/* A QP that sends to @endpoint, has no other peer, and whose subnet matches at least @minimum. */
static struct qd_qp_endpoint *find_mutual_peer(const struct qd_qp_endpoint *endpoint,
					       enum qd_subnet_match minimum)
{
	struct address_entries candidates = find_path_candidates(endpoint);

	for (size_t i = 0; i < candidates.count; i++) {
		const struct qd_address_entry *entry = &candidates.items[i];
		struct qd_qp_endpoint *peer;

		if (match_entry(get_port_ref(endpoint), entry) < minimum)
			continue;
		peer = qd_find_endpoint(entry->device, endpoint->qp->rqpn);
		if (peer && !peer->peer_device && may_have_peer(peer) &&
		    (!entry->port || entry->port == qd_get_port(peer)) && sends_to(peer, endpoint))
			return peer;
	}
	return nullptr;
}

static void link_endpoints(struct qd_qp_endpoint *a, struct qd_qp_endpoint *b)
{
	a->peer_device = b->device;
	a->peer = b;
	b->peer_device = a->device;
	b->peer = a;
}

static void pair_within_subnet(struct qd_qp_endpoint *endpoint)
{
	struct qd_qp_endpoint *peer = find_mutual_peer(endpoint, QD_SUBNET_LIKELY);

	if (peer)
		link_endpoints(endpoint, peer);
}

static bool has_likely_destination(const struct qd_qp_endpoint *endpoint)
{
	struct qd_address address = get_path_address(endpoint);
	enum qd_subnet_match match;

	return resolve_address(get_port_ref(endpoint), &address, &match);
}

/* Rails may repeat both LIDs and QP numbers, so this follows pair_within_subnet(). */
static void pair_across_rails(struct qd_qp_endpoint *endpoint)
{
	struct qd_qp_endpoint *peer = find_mutual_peer(endpoint, QD_SUBNET_POSSIBLE);

	if (!peer)
		return;
	if (has_likely_destination(endpoint) || has_likely_destination(peer))
		endpoint->peer_ambiguous = peer->peer_ambiguous = true;
	else
		link_endpoints(endpoint, peer);
}

static void pair_one_way(struct qd_qp_endpoint *endpoint)
{
	struct qd_address address = get_path_address(endpoint);
	enum qd_subnet_match match;

	if (!address.kind) {
		if (endpoint->cm_id)
			pair_by_cm(endpoint);
		return;
	}
	endpoint->peer_device = resolve_address(get_port_ref(endpoint), &address, &match);
	if (!endpoint->peer_device)
		return;
	endpoint->peer = qd_find_endpoint(endpoint->peer_device, endpoint->qp->rqpn);
	endpoint->peer_assumed = match != QD_SUBNET_SAME;
}

/* A QP that was acknowledged had its correct peer, whose number has been reused since. */
static bool is_unmatched_remote(const struct qd_qp_endpoint *endpoint)
{
	return endpoint->peer && !qd_is_paired(endpoint) && !endpoint->peer_assumed &&
	       qd_get_qp_state(endpoint) != QD_QPS_ERR && !qd_was_acked(endpoint);
}

void qd_pair_endpoints(struct qd_topology *topology)
{
	static void (*const passes[])(struct qd_qp_endpoint *endpoint) = { pair_within_subnet,
									   pair_across_rails,
									   pair_one_way };
	const struct qd_device_history *device;
	struct qd_qp_endpoint *endpoint;

	build_indexes(topology);
	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		qd_for_each(device, &topology->devices)
			qd_for_each_endpoint(endpoint, device)
				if (!endpoint->peer_device && !endpoint->peer_ambiguous &&
				    may_have_peer(endpoint))
					passes[i](endpoint);
	qd_for_each(device, &topology->devices)
		qd_for_each_endpoint(endpoint, device)
			if (is_unmatched_remote(endpoint))
				endpoint->peer->unmatched_remote = endpoint;
}
