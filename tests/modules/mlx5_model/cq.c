// SPDX-License-Identifier: GPL-2.0
/* Completion queues: CQE formats, overrun, resizing and notification. */
#include <linux/mm.h>

#include "model.h"

#define FIRST_CQN 0x400
#define MAX_SESSION_LENGTH 64
#define STALE_REQUEST (2 << 28)

#define CREATE_CQ_UMEM_OFFSET 0x50
#define CREATE_CQ_UMEM_ID 0x58
#define CQC_DOORBELL_UMEM_ID 0x4

enum {
	DOORBELL_CONSUMED,
	DOORBELL_ARM
};
enum {
	FORMAT_DATA_32 = 1 << 2,
	FORMAT_DATA_64 = 2 << 2,
	FORMAT_COMPRESSED = 3 << 2
};

struct cq {
	struct queue queue;
	u32 log_size, stride, eqn, uar;
	u32 produced, solicited, events;
	bool compresses, ignores_overrun, overrun;
};

/* Consecutive receive completions of one QP, buffered to be written compressed. */
static struct {
	struct cq *cq;
	struct completion_entry first;
	u32 count, lengths[MAX_SESSION_LENGTH];
} session;

DEFINE_XARRAY(cqs);

static void set_buffer(struct cq *cq, struct command *cmd, void *context, void *pages)
{
	ring_map(&cq->queue.ring, cmd, pages, MLX5_GET(cqc, context, log_page_size),
		 MLX5_GET(cqc, context, page_offset));
	cq->log_size = MLX5_GET(cqc, context, log_cq_size);
	cq->stride = MLX5_GET(cqc, context, cqe_sz) == CQE_STRIDE_64 ? 64 : 128;
}

/*
 * All kernel CQs share a UAR, and the driver warns about an event on a CQ that it did not arm. So
 * make the doorbell record differ from a first arm request, as newer drivers do.
 */
static void disarm_kernel_cq(__be32 *doorbell)
{
	if (!folio_mapped(virt_to_folio(doorbell)))
		doorbell[DOORBELL_ARM] = cpu_to_be32(STALE_REQUEST);
}

static void map_devx_cq(struct cq *cq, const struct command *cmd, void *context)
{
	struct umem_range buffer = { be32_to_cpup(cmd->in + CREATE_CQ_UMEM_ID),
				     be64_to_cpup(cmd->in + CREATE_CQ_UMEM_OFFSET),
				     (u64)cq->stride << cq->log_size };

	kvfree(cq->queue.ring.pages);
	cq->queue.ring.pages = NULL;
	ring_map_umems(&cq->queue.ring, buffer, be32_to_cpup(context + CQC_DOORBELL_UMEM_ID),
		       MLX5_GET64(cqc, context, dbr_addr));
}

u8 cq_create(struct command *cmd)
{
	void *context = MLX5_ADDR_OF(create_cq_in, cmd->in, cq_context);
	static u32 cqn = FIRST_CQN;
	struct cq *cq = queue_create(&cqs, sizeof(*cq), cqn++, cmd);

	if (!cq)
		return MLX5_CMD_STAT_NO_RES_ERR;
	set_buffer(cq, cmd, context, MLX5_ADDR_OF(create_cq_in, cmd->in, pas));
	if (MLX5_GET(create_cq_in, cmd->in, cq_umem_valid)) {
		map_devx_cq(cq, cmd, context);
	} else {
		cq->queue.ring.doorbell = phys_to_virt(MLX5_GET64(cqc, context, dbr_addr));
		disarm_kernel_cq(cq->queue.ring.doorbell);
	}
	cq->eqn = MLX5_GET(cqc, context, c_eqn_or_apu_element);
	cq->uar = MLX5_GET(cqc, context, uar_page);
	cq->compresses = MLX5_GET(cqc, context, cqe_comp_en);
	cq->ignores_overrun = MLX5_GET(cqc, context, oi);
	return MLX5_CMD_STAT_OK;
}

/* A 128-byte entry has the CQE in its second half. */
static struct mlx5_cqe64 *get_cqe(const struct cq *cq, u32 index)
{
	return ring_get_address(&cq->queue.ring, (index % BIT(cq->log_size) + 1) * cq->stride - 64);
}

/* Passes the next @count entries to software, by setting the owner bit of the first. */
static void publish_cqes(struct cq *cq, u8 opcode, u8 format, u32 count)
{
	u8 owner = cq->produced >> cq->log_size & 1;

	/* Write op_own after the rest of the entries. */
	smp_store_release(&get_cqe(cq, cq->produced)->op_own, opcode << 4 | format | owner);
	cq->produced += count;
}

/* A RESIZE_CQ entry in the old buffer shows software where to stop copying. */
u8 cq_modify(struct command *cmd)
{
	struct cq *cq = xa_load(&cqs, cmd->id);

	if (!cq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (MLX5_GET(modify_cq_in, cmd->in, op_mod) != MLX5_CQ_OPMOD_RESIZE)
		return MLX5_CMD_STAT_OK;
	publish_cqes(cq, MLX5_CQE_RESIZE_CQ, 0, 1);
	set_buffer(cq, cmd, MLX5_ADDR_OF(modify_cq_in, cmd->in, cq_context),
		   MLX5_ADDR_OF(modify_cq_in, cmd->in, pas));
	return MLX5_CMD_STAT_OK;
}

static struct mlx5_cqe64 *fill_cqe(struct cq *cq, const struct completion_entry *entry)
{
	struct mlx5_cqe64 *cqe = get_cqe(cq, cq->produced);
	struct mlx5_err_cqe *error = (void *)cqe;

	memset(cqe, 0, offsetof(struct mlx5_cqe64, op_own));
	cqe->srqn = cpu_to_be32(QPC(entry->qp, user_index));
	cqe->sop_drop_qpn = cpu_to_be32(entry->wqe_opcode << 24 | entry->qp->queue.id);
	cqe->wqe_counter = cpu_to_be16(entry->wqe_counter);
	if (entry->syndrome) {
		error->syndrome = entry->syndrome;
		error->vendor_err_synd = entry->vendor_syndrome;
		return cqe;
	}
	cqe->byte_cnt = cpu_to_be32(entry->length);
	cqe->immediate = entry->immediate;
	cqe->flags_rqpn = cpu_to_be32(entry->source_qpn);
	return cqe;
}

/* Returns the CQE's format. */
static u8 scatter_to_cqe(const struct cq *cq, struct mlx5_cqe64 *cqe,
			 const struct completion_entry *entry)
{
	u32 mode = entry->payload ? QPC(entry->qp, cs_res) : 0;

	if (mode && entry->length <= 32) {
		memcpy((void *)cqe, entry->payload, entry->length);
		return FORMAT_DATA_32;
	}
	if (mode == MLX5_QPC_CS_RES_UP_TO_64B && cq->stride == 128 && entry->length <= 64) {
		memcpy(cqe - 1, entry->payload, entry->length);
		return FORMAT_DATA_64;
	}
	return 0;
}

static void write_uncompressed(struct cq *cq, const struct completion_entry *entry)
{
	publish_cqes(cq, entry->opcode, scatter_to_cqe(cq, fill_cqe(cq, entry), entry), 1);
}

/*
 * A session uses one slot for each completion. The first is the title CQE, whose byte_cnt is the
 * number of completions. Arrays of eight mini CQEs are in slots 1, 8, 16 and so on.
 */
static void write_compressed(struct cq *cq)
{
	u32 i;

	fill_cqe(cq, &session.first)->byte_cnt = cpu_to_be32(session.count);
	for (i = 0; i < session.count; i++) {
		u32 slot = round_down(i, MLX5_MINI_CQE_ARRAY_SIZE) ?: 1;
		struct mlx5_mini_cqe8 *array = (void *)get_cqe(cq, cq->produced + slot);

		array[i % MLX5_MINI_CQE_ARRAY_SIZE] =
			(struct mlx5_mini_cqe8){ .byte_cnt = cpu_to_be32(session.lengths[i]) };
	}
	publish_cqes(cq, session.first.opcode, FORMAT_COMPRESSED, session.count);
}

static void end_session(void)
{
	if (session.count == 1)
		write_uncompressed(session.cq, &session.first);
	else if (session.count)
		write_compressed(session.cq);
	session.count = 0;
}

static bool is_compressible(const struct cq *cq, const struct completion_entry *entry)
{
	return cq->compresses && entry->opcode == MLX5_CQE_RESP_SEND &&
	       QPC(entry->qp, rq_type) == MLX5_NON_ZERO_RQ;
}

static void add_to_session(struct cq *cq, const struct completion_entry *entry)
{
	if (session.first.qp != entry->qp || session.count == MAX_SESSION_LENGTH)
		end_session();
	if (!session.count) {
		session.cq = cq;
		session.first = *entry;
		session.first.payload = NULL;
	}
	session.lengths[session.count++] = entry->length;
}

static bool has_free_slot(struct cq *cq)
{
	u32 buffered = session.cq == cq ? session.count : 0;
	u32 used = cq->produced + buffered - ring_read_doorbell(&cq->queue.ring, DOORBELL_CONSUMED);
	union ev_data error = { .cq_err = { .cqn = cpu_to_be32(cq->queue.id),
					    .syndrome = MLX5_CQ_ERROR_SYNDROME_CQ_OVERRUN } };

	if (!cq->overrun && !cq->ignores_overrun && (used & ID_MASK) >= BIT(cq->log_size)) {
		cq->overrun = true;
		eq_broadcast(MLX5_EVENT_TYPE_CQ_ERROR, &error);
	}
	return !cq->overrun;
}

/* Returns false if the completion was lost. */
bool cq_complete(u32 cqn, const struct completion_entry *entry)
{
	struct cq *cq = xa_load(&cqs, cqn);

	if (!cq || !cq->queue.ring.pages || !has_free_slot(cq))
		return false;
	if (is_compressible(cq, entry)) {
		add_to_session(cq, entry);
		return true;
	}
	if (session.cq == cq)
		end_session();
	write_uncompressed(cq, entry);
	if (entry->solicited || entry->syndrome)
		cq->solicited = cq->produced;
	return true;
}

/*
 * Each arm request contains the number of events so far. A new CQ's first request leaves the
 * doorbell record at zero, and is visible only in the UAR, which all CQs of a context share.
 */
static bool needs_event(const struct cq *cq)
{
	u32 arm = ring_read_doorbell(&cq->queue.ring, DOORBELL_ARM);
	u32 newest = arm & MLX5_CQ_DB_REQ_NOT_SOL ? cq->solicited : cq->produced;

	if ((arm >> 28 & 3) != (cq->events & 3) || sign_extend32(newest - arm, 23) <= 0)
		return false;
	return arm || readq(bar + cq->uar * PAGE_SIZE + MLX5_CQ_DOORBELL);
}

void cqs_publish(void)
{
	unsigned long cqn;
	struct cq *cq;

	end_session();
	xa_for_each(&cqs, cqn, cq) {
		if (!cq->produced || !needs_event(cq))
			continue;
		cq->events++;
		eq_post_completion(cq->eqn, cqn);
	}
}
