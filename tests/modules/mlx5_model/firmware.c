// SPDX-License-Identifier: GPL-2.0
/* The adapter's capabilities and port attributes, and the table of command handlers. */
#include <linux/idr.h>
#include <rdma/ib_mad.h>

#include "model.h"

#define GUID_BASE 0x0200c0fffe000000ULL
#define PHYSICAL_LINK_UP 5

static DEFINE_IDA(uars);

static void set_general_capabilities(void *caps)
{
#define CAP(field, value) MLX5_SET(cmd_hca_cap, caps, field, value)
	CAP(port_type, MLX5_CAP_PORT_TYPE_IB);
	CAP(num_ports, 1);
	CAP(ib_virt, 1); /* the port is queried by command, not by MAD */
	CAP(debug, 1);
	CAP(atomic, 1);
	CAP(xrc, 1);
	CAP(sho, 1); /* data integrity, whose WQEs do nothing here */
	CAP(cq_resize, 1);
	CAP(cqe_version, 1);
	CAP(sctr_data_cqe, 1);
	CAP(cqe_compression, 1);
	CAP(cqe_compression_128, 1);
	CAP(cqe_compression_max_num, 64);
	CAP(log_pg_sz, PAGE_SHIFT);
	CAP(log_bf_reg_size, 9);
	CAP(log_max_uctx, 5);
	CAP(log_max_msg, 30);
	CAP(log_max_pd, 24);
	CAP(log_max_mkey, 24);
	CAP(log_max_klm_list_size, 16);
	CAP(log_max_eq, 6);
	CAP(log_max_eq_sz, 22);
	CAP(log_max_cq, 18);
	CAP(log_max_cq_sz, 22);
	CAP(log_max_srq, 18);
	CAP(log_max_srq_sz, 15);
	CAP(log_max_rmp, 18);
	CAP(log_max_qp, 18);
	CAP(log_max_qp_sz, 15);
	CAP(log_max_ra_req_qp, 4);
	CAP(log_max_ra_res_qp, 4);
	CAP(max_wqe_sz_sq, 1024);
	CAP(max_wqe_sz_rq, 512);
	CAP(dct, controls.dc);
	CAP(log_max_ra_req_dc, 4);
	CAP(log_max_ra_res_dc, 4);
	/* The driver then passes an MR's pages in CREATE_MKEY. */
	CAP(umr_modify_entity_size_disabled, controls.payload);
#undef CAP
}

static void set_atomic_capabilities(void *caps)
{
	MLX5_SET(atomic_caps, caps, atomic_operations,
		 MLX5_ATOMIC_OPS_CMP_SWAP | MLX5_ATOMIC_OPS_FETCH_ADD);
	MLX5_SET(atomic_caps, caps, atomic_size_qp, sizeof(u64));
	MLX5_SET(atomic_caps, caps, atomic_req_8B_endianness_mode, 1); /* the host's */
}

static u8 query_capabilities(struct command *cmd)
{
	void *caps = MLX5_ADDR_OF(query_hca_cap_out, cmd->out, capability);
	int kind = MLX5_GET(query_hca_cap_in, cmd->in, op_mod) >> 1;

	if (kind == MLX5_CAP_GENERAL)
		set_general_capabilities(caps);
	else if (kind == MLX5_CAP_ATOMIC)
		set_atomic_capabilities(caps);
	else if (kind == MLX5_CAP_DEBUG)
		MLX5_SET(debug_cap, caps, resource_dump, controls.resource_dump);
	return MLX5_CMD_STAT_OK;
}

static u8 query_issi(struct command *cmd)
{
	MLX5_SET(query_issi_out, cmd->out, supported_issi_dw0, BIT(1));
	return MLX5_CMD_STAT_OK;
}

static u8 query_port(struct command *cmd)
{
	void *port = MLX5_ADDR_OF(query_hca_vport_context_out, cmd->out, hca_vport_context);

	MLX5_SET(hca_vport_context, port, vport_state, IB_PORT_ACTIVE);
	MLX5_SET(hca_vport_context, port, port_physical_state, PHYSICAL_LINK_UP);
	MLX5_SET(hca_vport_context, port, has_smi, 1);
	MLX5_SET(hca_vport_context, port, lid, controls.lid);
	MLX5_SET64(hca_vport_context, port, node_guid, GUID_BASE + controls.lid);
	return MLX5_CMD_STAT_OK;
}

static u8 query_gid(struct command *cmd)
{
	union ib_gid *gid = cmd->out + MLX5_ST_SZ_BYTES(query_hca_vport_gid_out);

	if (MLX5_GET(query_hca_vport_gid_in, cmd->in, gid_index))
		return MLX5_CMD_STAT_OK;
	gid->global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
	gid->global.interface_id = cpu_to_be64(GUID_BASE + controls.lid);
	return MLX5_CMD_STAT_OK;
}

static u8 query_pkey(struct command *cmd)
{
	void *pkey = MLX5_ADDR_OF(query_hca_vport_pkey_out, cmd->out, pkey);

	MLX5_SET(pkey, pkey, pkey, IB_DEFAULT_PKEY_FULL);
	return MLX5_CMD_STAT_OK;
}

static u8 access_register(struct command *cmd)
{
	void *reg = MLX5_ADDR_OF(access_register_out, cmd->out, register_data);

	switch (cmd->id) {
	case MLX5_REG_PMTU:
		MLX5_SET(pmtu_reg, reg, max_mtu, 4096);
		MLX5_SET(pmtu_reg, reg, oper_mtu, 4096);
		break;
	case MLX5_REG_PTYS:
		MLX5_SET(ptys_reg, reg, ib_link_width_oper, BIT(2)); /* 4X */
		MLX5_SET(ptys_reg, reg, ib_proto_oper, IB_SPEED_EDR);
		break;
	case MLX5_REG_PVLC:
		MLX5_SET(pvlc_reg, reg, vl_hw_cap, 4);
		break;
	case MLX5_REG_RESOURCE_DUMP:
		memcpy(reg, MLX5_ADDR_OF(access_register_in, cmd->in, register_data),
		       MLX5_ST_SZ_BYTES(resource_dump));
		write_resource_dump(reg);
		break;
	}
	return MLX5_CMD_STAT_OK;
}

static u8 alloc_uar(struct command *cmd)
{
	int uar = ida_alloc_range(&uars, FIRST_UAR, BAR_SIZE / PAGE_SIZE - 1, GFP_KERNEL);

	if (uar < 0)
		return MLX5_CMD_STAT_LIM_ERR;
	writeq(0, bar + uar * PAGE_SIZE + MLX5_CQ_DOORBELL);
	MLX5_SET(alloc_uar_out, cmd->out, uar, uar);
	return MLX5_CMD_STAT_OK;
}

static u8 free_uar(struct command *cmd)
{
	ida_free(&uars, cmd->id);
	return MLX5_CMD_STAT_OK;
}

u32 allocate_object_id(void)
{
	static u32 last_id;

	return ++last_id;
}

/* For objects without state. Each of their output layouts has the ID at the offset of pd. */
static u8 alloc_id(struct command *cmd)
{
	MLX5_SET(alloc_pd_out, cmd->out, pd, allocate_object_id());
	return MLX5_CMD_STAT_OK;
}

/* clang-format off */
static const struct {
	u16 opcode;
	u8 (*handle)(struct command *cmd);
	struct xarray *destroy_table;
} handlers[] = {
	{ MLX5_CMD_OP_QUERY_ISSI,		query_issi },
	{ MLX5_CMD_OP_QUERY_HCA_CAP,		query_capabilities },
	{ MLX5_CMD_OP_QUERY_HCA_VPORT_CONTEXT,	query_port },
	{ MLX5_CMD_OP_QUERY_HCA_VPORT_GID,	query_gid },
	{ MLX5_CMD_OP_QUERY_HCA_VPORT_PKEY,	query_pkey },
	{ MLX5_CMD_OP_ACCESS_REG,		access_register },
	{ MLX5_CMD_OP_ALLOC_UAR,		alloc_uar },
	{ MLX5_CMD_OP_DEALLOC_UAR,		free_uar },
	{ MLX5_CMD_OP_ALLOC_PD,			alloc_id },
	{ MLX5_CMD_OP_ALLOC_XRCD,		alloc_id },
	{ MLX5_CMD_OP_ALLOC_Q_COUNTER,		alloc_id },
	{ MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN,	alloc_id },
	{ MLX5_CMD_OP_CREATE_MKEY,		mkey_create },
	{ MLX5_CMD_OP_CREATE_UCTX,		alloc_id },
	{ MLX5_CMD_OP_CREATE_UMEM,		umem_create },
	{ MLX5_CMD_OP_CREATE_XRC_SRQ,		alloc_id },
	{ MLX5_CMD_OP_CREATE_EQ,		eq_create },
	{ MLX5_CMD_OP_CREATE_CQ,		cq_create },
	{ MLX5_CMD_OP_MODIFY_CQ,		cq_modify },
	{ MLX5_CMD_OP_CREATE_RMP,		srq_create },
	{ MLX5_CMD_OP_QUERY_RMP,		srq_query },
	{ MLX5_CMD_OP_CREATE_QP,		qp_create },
	{ MLX5_CMD_OP_RST2INIT_QP,		qp_modify },
	{ MLX5_CMD_OP_INIT2RTR_QP,		qp_modify },
	{ MLX5_CMD_OP_RTR2RTS_QP,		qp_modify },
	{ MLX5_CMD_OP_2ERR_QP,			qp_modify },
	{ MLX5_CMD_OP_2RST_QP,			qp_modify },
	{ MLX5_CMD_OP_QUERY_QP,			qp_query },
	{ MLX5_CMD_OP_CREATE_DCT,		dct_create },
	{ MLX5_CMD_OP_DRAIN_DCT,		dct_drain },
	{ MLX5_CMD_OP_DESTROY_DCT,		.destroy_table = &qps },
	{ MLX5_CMD_OP_DESTROY_MKEY,		.destroy_table = &mkeys },
	{ MLX5_CMD_OP_DESTROY_UMEM,		.destroy_table = &umems },
	{ MLX5_CMD_OP_DESTROY_EQ,		.destroy_table = &eqs },
	{ MLX5_CMD_OP_DESTROY_CQ,		.destroy_table = &cqs },
	{ MLX5_CMD_OP_DESTROY_RMP,		.destroy_table = &srqs },
	{ MLX5_CMD_OP_DESTROY_QP,		.destroy_table = &qps },
};

/* clang-format on */

/* Any other command succeeds, with an output of zeros. */
u8 firmware_execute(struct command *cmd)
{
	u16 opcode = MLX5_GET(nop_in, cmd->in, opcode);
	int i;

	for (i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (handlers[i].opcode != opcode)
			continue;
		if (handlers[i].destroy_table)
			return queue_destroy(handlers[i].destroy_table, cmd->id);
		return handlers[i].handle(cmd);
	}
	return MLX5_CMD_STAT_OK;
}

void firmware_release(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].destroy_table)
			queues_destroy(handlers[i].destroy_table);
	ida_destroy(&uars);
}
