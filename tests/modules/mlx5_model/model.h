/* SPDX-License-Identifier: GPL-2.0 */
/* The model runs in one thread, so it needs no locks. main.c lists the controls. */
#ifndef MLX5_MODEL_H
#define MLX5_MODEL_H

#include <linux/mlx5/driver.h>
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>
#include <linux/sizes.h>
#include <linux/xarray.h>

#define BAR_SIZE SZ_16M
#define FIRST_UAR 16 /* the pages before it hold the initial segment and the MSI-X table */
#define ID_MASK 0xffffff

struct controls {
	bool stall, hang, resource_dump, payload, dc;
	unsigned int stall_qpn, fail_qpn, syndrome, vendor_syndrome, fatal_qpn, lid, commands;
};

extern struct controls controls;

/* A firmware command. Its handler returns an MLX5_CMD_STAT_*. */
struct command {
	void *in, *out;
	u32 in_size;
	u32 id; /* the object's number, if the command has one */
};

/* A queue in the host's memory, and its doorbell record. */
struct ring {
	u64 *pages;
	u32 page_count, page_shift;
	u64 start;
	__be32 *doorbell;
};

/* A range of a DEVX umem. */
struct umem_range {
	u32 id;
	u64 offset, size;
};

/* A list of data segments, which may be inline in a send WQE. */
struct segment_list {
	const void *start;
	u32 size;
};

/* The first member of every queue type. */
struct queue {
	u32 id;
	struct ring ring;
};

struct qp {
	struct queue queue;
	u32 context[MLX5_ST_SZ_DW(qpc)];
	u32 state;
	u16 sq_next, rq_next;
	unsigned long retry_until;
};

#define QPC(qp, field) MLX5_GET(qpc, (qp)->context, field)
#define QPC_SET(qp, field, value) MLX5_SET(qpc, (qp)->context, field, value)

struct completion_entry {
	const struct qp *qp;
	u8 opcode, wqe_opcode, syndrome, vendor_syndrome;
	u16 wqe_counter;
	u32 length, source_qpn;
	__be32 immediate;
	bool solicited;
	const void *payload; /* to scatter to the CQE, if it fits */
};

/* pci.c */
extern void __iomem *bar;
int function_create(void);
void function_enable_binding(void);
void function_remove(void);
void function_release(void);
void function_raise_interrupt(u32 vector);

/* cmdq.c */
void cmdq_reset(void);
bool cmdq_process_commands(void);

/* firmware.c, dump.c */
u8 firmware_execute(struct command *cmd);
u32 allocate_object_id(void);
void firmware_release(void);
void write_resource_dump(void *reg);

/* ring.c */
void ring_map(struct ring *ring, const struct command *cmd, const __be64 *pages, u32 log_page_size,
	      u32 page_offset);
void ring_map_mtts(struct ring *ring, const struct command *cmd, const __be64 *mtts, u32 page_shift,
		   u64 start);
void *ring_get_address(const struct ring *ring, u64 offset);
u32 ring_read_doorbell(const struct ring *ring, int word);
void *queue_create(struct xarray *table, size_t size, u32 id, struct command *cmd);
u8 queue_destroy(struct xarray *table, u32 id);
void queues_destroy(struct xarray *table);

/* umem.c. The kernel's mlx5_ifc.h has most DEVX fields as reserved, so callers use byte offsets. */
extern struct xarray umems;
u8 umem_create(struct command *cmd);
void ring_map_umems(struct ring *ring, struct umem_range buffer, u32 doorbell_id,
		    u64 doorbell_offset);

/* mkey.c */
enum copy_direction {
	FROM_HOST,
	TO_HOST
};

extern struct xarray mkeys;
u8 mkey_create(struct command *cmd);
void mkey_copy(u32 key, u64 address, void *buffer, u32 length, enum copy_direction direction);
u32 get_segment_size(const void *segment);
void copy_segments(struct segment_list list, void *buffer, u32 length,
		   enum copy_direction direction);

/* eq.c */
extern struct xarray eqs;
u8 eq_create(struct command *cmd);
bool eq_has_subscriber(u8 type);
void eq_broadcast(u8 type, const union ev_data *data);
void eq_post_completion(u32 eqn, u32 cqn);

/* cq.c */
extern struct xarray cqs;
u8 cq_create(struct command *cmd);
u8 cq_modify(struct command *cmd);
bool cq_complete(u32 cqn, const struct completion_entry *entry);
void cqs_publish(void);

/* srq.c */
extern struct xarray srqs;
u8 srq_create(struct command *cmd);
u8 srq_query(struct command *cmd);
int srq_consume_wqe(u32 srqn);
struct segment_list srq_get_segments(u32 srqn, u32 index);

/* qp.c */
extern struct xarray qps;
u8 qp_create(struct command *cmd);
u8 dct_create(struct command *cmd);
u8 dct_drain(struct command *cmd);
u32 qp_get_rq_bytes(const struct qp *qp);
u8 qp_modify(struct command *cmd);
u8 qp_query(struct command *cmd);
void qp_set_error_state(struct qp *qp);
void qp_raise_fatal_error(struct qp *qp);

/* work.c */
bool qps_process_work(void);

#endif
