// SPDX-License-Identifier: GPL-2.0
/*
 * A model of a Chelsio adapter, on which the unmodified iw_cxgb4 and libcxgb4 create queues and
 * post to them. It replaces the functions that iw_cxgb4 calls in the Ethernet driver, and uses the
 * BAR of QEMU's pci-testdev for doorbells. It makes no connections and executes no WRs; a write to
 * the parameter "complete" produces a CQE. Load it after cxgb4 and before iw_cxgb4. It cannot be
 * unloaded.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

#include "iw_cxgb4.h"

#define TESTDEV_ID 0x0005
#define FIRST_QID 1024

/* A T6, and a T4 that has send queues on the chip. */
static struct card {
	const char *netdev;
	u8 chip;
	u32 on_chip_bytes;
	struct cxgb4_virt_res resources;
	struct net_device *port;
	struct uld_ctx *driver;
} cards[] = { { "dummy0", CHELSIO_T6 }, { "dummy1", CHELSIO_T4, SZ_256K } };

static struct tid_info tids;
static DEFINE_XARRAY(cqe_counts); /* CQEs written, indexed by the cqid on the first card */

static void add_card(const struct cxgb4_uld_info *uld, struct card *card, struct pci_dev *pdev)
{
	static const unsigned short interrupt_queue;
	struct cxgb4_lld_info info = {
		.pdev = pdev,
		.tids = &tids,
		.ports = &card->port,
		.nports = 1,
		.vr = &card->resources,
		.ciq_ids = &interrupt_queue,
		.nciq = 1,
		.adapter_type = CHELSIO_CHIP_CODE(card->chip, 0),
		.udb_density = 1,
		.ucq_density = 1,
		.sge_host_page_size = PAGE_SIZE,
		.sge_egrstatuspagesize = 64,
		.write_w_imm_support = true,
		.write_cmpl_support = true,
	};

	card->resources = (struct cxgb4_virt_res){
		.stag = { SZ_1M, SZ_64K },
		.pbl = { SZ_2M, SZ_1M },
		.rq = { SZ_4M, SZ_1M },
		.srq = { 0, 16 },
		.qp = { FIRST_QID, 256 },
		.cq = { FIRST_QID, 256 },
		.ocq = { SZ_8M, card->on_chip_bytes },
	};
	pdev->device = card->chip << 12; /* libcxgb4 reads the chip version here */
	/* On a T4, libcxgb4 maps a register that lies past the test device's first BAR. */
	if (card->on_chip_bytes) {
		pdev->resource[0].start = pci_resource_start(pdev, 2);
		pdev->resource[0].end = pci_resource_end(pdev, 2);
	}
	card->driver = uld->add(&info);
	uld->state_change(card->driver, CXGB4_STATE_UP);
}

static void register_uld(enum cxgb4_uld type, const struct cxgb4_uld_info *uld)
{
	struct pci_dev *pdev = NULL;

	for (int i = 0; i < ARRAY_SIZE(cards); i++) {
		pdev = pci_get_device(PCI_VENDOR_ID_REDHAT, TESTDEV_ID, pci_dev_get(pdev));
		cards[i].port = dev_get_by_name(&init_net, cards[i].netdev);
		if (!pdev || !cards[i].port || pci_enable_device(pdev))
			return;
		add_card(uld, &cards[i], pdev);
	}
}

/* Every command succeeds. With FW_WR_COMPL_F, the cookie points to the waiter to wake. */
static int run_command(struct net_device *dev, struct sk_buff *skb)
{
	struct fw_ri_res_wr *command = (void *)skb->data;

	if (be32_to_cpu(command->op_nres) & FW_WR_COMPL_F)
		c4iw_wake_up_deref((void *)(unsigned long)command->cookie, 0);
	kfree_skb(skb);
	return 0;
}

static int get_doorbell_offset(struct net_device *dev, unsigned int qid, enum cxgb4_bar2_qtype type,
			       int user, u64 *offset, unsigned int *bar2_qid)
{
	*offset = 0;
	*bar2_qid = 0;
	return 0;
}

static int return_unsupported(void)
{
	return -EOPNOTSUPP;
}

static struct redirect {
	const char *symbol;
	void *replacement;
	struct kprobe probe;
} redirects[] = {
	{ "cxgb4:cxgb4_register_uld", register_uld },
	{ "cxgb4:cxgb4_ofld_send", run_command },
	{ "cxgb4:cxgb4_bar2_sge_qregs", get_doorbell_offset },
	{ "cxgb4:cxgb4_get_tcp_stats", return_unsupported },
	{ "cxgb4:cxgb4_read_tpte", return_unsupported },
};

static int redirect_call(struct kprobe *probe, struct pt_regs *regs)
{
	instruction_pointer_set(
		regs, (unsigned long)container_of(probe, struct redirect, probe)->replacement);
	return 1;
}

/* A post_handler prevents jump optimization, which would ignore the changed regs->ip. */
static void empty_post_handler(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static void write_cqe(struct t4_cq *cq, size_t size, struct t4_cqe *cqe)
{
	unsigned long count = xa_to_value(xa_load(&cqe_counts, cq->cqid) ?: xa_mk_value(0));
	void *slot = (void *)cq->queue + count % cq->size * size;
	u64 generation = !(count / cq->size % 2);

	memcpy(slot, cqe, size - sizeof(__be64));
	dma_wmb();
	*(__be64 *)(slot + size - sizeof(__be64)) = cpu_to_be64(CQE_GENBIT_V(generation) | count);
	xa_store(&cqe_counts, cq->cqid, xa_mk_value(count + 1), GFP_KERNEL);
}

/* @text is "QPN IS_SEND OPCODE STATUS INDEX_OR_MSN LENGTH": a send's SQ index, or an MSN. */
static int complete_work(const char *text, const struct kernel_param *param)
{
	u32 qpn, is_send, opcode, status, index_or_msn, length;
	struct t4_cqe cqe = {};
	struct c4iw_qp *qp;

	if (sscanf(text, "%u %u %u %u %u %u", &qpn, &is_send, &opcode, &status, &index_or_msn,
		   &length) != 6)
		return -EINVAL;
	qp = cards[0].driver ? get_qhp(cards[0].driver->dev, qpn) : NULL;
	if (!qp)
		return -ENOENT;
	cqe.header = cpu_to_be32(CQE_QPID_V(qpn) | CQE_TYPE_V(is_send) | CQE_OPCODE_V(opcode) |
				 CQE_STATUS_V(status));
	cqe.len = cpu_to_be32(length);
	if (is_send)
		CQE_WRID_SQ_IDX(&cqe) = index_or_msn;
	else
		cqe.u.rcqe.msn = cpu_to_be32(index_or_msn);
	if (opcode == FW_RI_WRITE_IMMEDIATE)
		memcpy(&cqe.u.imm_data_rcqe.iw_imm_data, "PaYlOaD!", sizeof(__be64));
	write_cqe(&to_c4iw_cq(is_send ? qp->ibqp.send_cq : qp->ibqp.recv_cq)->cq,
		  sizeof(cqe) >> (qp->ucontext && qp->ucontext->is_32b_cqe), &cqe);
	return 0;
}

module_param_call(complete, complete_work, NULL, NULL, 0200);

static int __init model_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(redirects); i++) {
		struct kprobe *probe = &redirects[i].probe;

		probe->symbol_name = redirects[i].symbol;
		probe->pre_handler = redirect_call;
		probe->post_handler = empty_post_handler;
		if (!register_kprobe(probe))
			continue;
		while (i--)
			unregister_kprobe(&redirects[i].probe);
		return -ENOENT;
	}
	return 0;
}
module_init(model_init);

/* The driver's header calls this, and the driver does not export it. */
void _c4iw_free_wr_wait(struct kref *kref)
{
	kfree(container_of(kref, struct c4iw_wr_wait, kref));
}

MODULE_DESCRIPTION("A model of a Chelsio adapter, for tests");
MODULE_LICENSE("GPL");
