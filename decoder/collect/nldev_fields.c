// SPDX-License-Identifier: GPL-2.0
#include "nldev_fields.h"

#include <endian.h>
#include <netinet/in.h>

#include "sysfs.h"
#include "util/alloc.h"

/* Enum values need no translation: attributes and fields both use the kernel's. */
struct mapping {
	enum qd_record_type type;
	enum rdma_nldev_attr attr;
	u8 field_index;
};

/* clang-format off */
#define MAP(TYPE, name, field, ATTR) \
	{ QD_REC_##TYPE, RDMA_NLDEV_ATTR_##ATTR, offsetof(struct qd_##name##_index, field) }

static const struct mapping mappings[] = {
	MAP(DEVICE, device,	name,		DEV_NAME),
	MAP(DEVICE, device,	ifindex,	DEV_INDEX),
	MAP(DEVICE, device,	node_guid,	NODE_GUID),
	MAP(PORT, port,		port,		PORT_INDEX),
	MAP(PORT, port,		state,		PORT_STATE),
	MAP(PORT, port,		lid,		LID),
	MAP(PORT, port,		sm_lid,		SM_LID),
	MAP(PORT, port,		lmc,		LMC),
	MAP(PORT, port,		netdev,		NDEV_NAME),
	MAP(QP, qp,		lqpn,		RES_LQPN),
	MAP(QP, qp,		type,		RES_TYPE),
	MAP(QP, qp,		state,		RES_STATE),
	MAP(QP, qp,		port,		PORT_INDEX),
	MAP(QP, qp,		rqpn,		RES_RQPN),
	MAP(QP, qp,		pdn,		RES_PDN),
	MAP(QP, qp,		sq_psn,		RES_SQ_PSN),
	MAP(QP, qp,		rq_psn,		RES_RQ_PSN),
	MAP(QP, qp,		path_mig_state,	RES_PATH_MIG_STATE),
	MAP(CQ, cq,		cqn,		RES_CQN),
	MAP(CQ, cq,		cqe,		RES_CQE),
	MAP(CQ, cq,		users,		RES_USECNT),
	MAP(CQ, cq,		ctxn,		RES_CTXN),
	MAP(CQ, cq,		poll_ctx,	RES_POLL_CTX),
	MAP(SRQ, srq,		srqn,		RES_SRQN),
	MAP(SRQ, srq,		type,		RES_TYPE),
	MAP(SRQ, srq,		pdn,		RES_PDN),
	MAP(SRQ, srq,		cqn,		RES_CQN),
	MAP(MR, mr,		mrn,		RES_MRN),
	MAP(MR, mr,		pdn,		RES_PDN),
	MAP(MR, mr,		lkey,		RES_LKEY),
	MAP(MR, mr,		rkey,		RES_RKEY),
	MAP(MR, mr,		mrlen,		RES_MRLEN),
	MAP(PD, pd,		pdn,		RES_PDN),
	MAP(PD, pd,		users,		RES_USECNT),
	MAP(PD, pd,		ctxn,		RES_CTXN),
	MAP(CM_ID, cm_id,	cm_idn,		RES_CM_IDN),
	MAP(CM_ID, cm_id,	state,		RES_STATE),
	MAP(CM_ID, cm_id,	ps,		RES_PS),
	MAP(CM_ID, cm_id,	qp_type,	RES_TYPE),
	MAP(CM_ID, cm_id,	port,		PORT_INDEX),
	MAP(CM_ID, cm_id,	lqpn,		RES_LQPN),
	MAP(CM_ID, cm_id,	src_addr,	RES_SRC_ADDR),
	MAP(CM_ID, cm_id,	dst_addr,	RES_DST_ADDR),
	MAP(CTX, ctx,		ctxn,		RES_CTXN),
};

/* clang-format on */

static bool parse_endpoint(const struct nlattr *attr, struct qd_endpoint *endpoint)
{
	const struct sockaddr_in6 *in6 = mnl_attr_get_payload(attr);
	const struct sockaddr_in *in = mnl_attr_get_payload(attr);

	if (mnl_attr_get_payload_len(attr) < sizeof(*in6))
		return false;
	if (in->sin_family == AF_INET6) {
		memcpy(&endpoint->ip, &in6->sin6_addr, sizeof(endpoint->ip));
	} else if (in->sin_family == AF_INET) {
		endpoint->ip = (struct qd_gid){ { [10] = 0xff, 0xff } };
		memcpy(&endpoint->ip.raw[12], &in->sin_addr, sizeof(in->sin_addr));
	} else {
		return false;
	}
	memcpy(endpoint->port, &in->sin_port, sizeof(endpoint->port));
	return true;
}

static void parse_integer(const struct nlattr *attr, const struct qd_field *field, void *record)
{
	size_t size = mnl_attr_get_payload_len(attr);

	if (size == sizeof(u64))
		qd_field_set(field, record, mnl_attr_get_u64(attr));
	else if (size == sizeof(u32) || size == sizeof(u8))
		qd_field_set(field, record, qd_load_integer(mnl_attr_get_payload(attr), size));
}

static void parse_field(const struct qd_nl_attrs *attrs, const struct mapping *mapping,
			void *record)
{
	const struct qd_field *field = &qd_find_schema(mapping->type)->fields[mapping->field_index];
	void *value = (u8 *)record + field->offset;

	if (qd_is_integer_type(field->value_type)) {
		parse_integer(attrs->by_type[mapping->attr], field, record);
	} else if (field->value_type->kind == QD_VALUE_ENDPOINT) {
		if (parse_endpoint(attrs->by_type[mapping->attr], value))
			qd_mark_field_present(record, field->index);
	} else if (qd_nl_get_string(attrs, mapping->attr)) {
		*(qd_str *)value = qd_nl_get_string(attrs, mapping->attr);
		qd_mark_field_present(record, field->index);
	}
}

/* The core takes the prefix from the last entry of the GID table, which may be all zeros. */
static void parse_subnet_prefix(const struct nlattr *attr, struct qd_port *port)
{
	struct qd_gid prefix = {};
	u64 value;

	if (!attr || mnl_attr_validate(attr, MNL_TYPE_U64) || !mnl_attr_get_u64(attr))
		return;
	value = htobe64(mnl_attr_get_u64(attr));
	memcpy(prefix.raw, &value, sizeof(value));
	qd_set(port, subnet_prefix, prefix);
}

void qd_nl_fill_record(const struct qd_nl_attrs *attrs, enum qd_record_type type,
		       union qd_record *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(mappings); i++)
		if (mappings[i].type == type && attrs->by_type[mappings[i].attr])
			parse_field(attrs, &mappings[i], record);
	if (type == QD_REC_QP && qd_has(&record->qp, state))
		qd_set(&record->qp, state_source, QD_SOURCE_ADAPTER);
	if (type == QD_REC_QP && !record->qp.rqpn)
		qd_unset(&record->qp, rqpn);
	if (type == QD_REC_PORT)
		parse_subnet_prefix(attrs->by_type[RDMA_NLDEV_ATTR_SUBNET_PREFIX], &record->port);
	if (type == QD_REC_PORT && qd_has(&record->port, state))
		qd_set(&record->port, state_source, QD_SOURCE_ADAPTER);
}

bool qd_is_iwarp(const char *device)
{
	char *path = qd_asprintf(QD_RDMA_CLASS "/%s/node_type", device ?: "");
	char *type = qd_read_text(path);
	bool iwarp = type && strstr(type, "RNIC");

	free(type);
	free(path);
	return iwarp;
}

/* Older siw does not set the state either, so a connected QP can be reported as RESET. */
void qd_nl_clear_iwarp_fields(struct qd_qp *qp)
{
	qd_unset(qp, rqpn);
	qd_unset(qp, sq_psn);
	qd_unset(qp, rq_psn);
	qd_unset(qp, path_mig_state);
	if (qp->state == QD_QPS_RESET) {
		qd_unset(qp, state);
		qd_unset(qp, state_source);
	}
}
