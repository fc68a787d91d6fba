// SPDX-License-Identifier: GPL-2.0
/*
 * The module's snapshot code and readers in user space, on a constructed memory image. The image's
 * structs have the layout of a stock kernel, from its BTF.
 */
// libs: -lbpf
// seconds: 5
#include <bpf/btf.h>
#include <glob.h>
#include <infiniband/mlx5dv.h>
#include <kselftest_harness.h>
#include <limits.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "lib/btf_files.h"
#include "lib/check.h"
#include "lib/memory_image.h"
#include "shared/drivers/readers.h"
#include "shared/snapshot/ring_chunk.h"
#include "shared/snapshot/snapshot.h"

#define MODULE_DIRECTORY "lib/modules/*/kernel/drivers/infiniband/"

constexpr u32 QPN = 0x47;
constexpr u32 PEER_QPN = 0x48;
constexpr u32 CQN = 5;
constexpr u32 LKEY = 0x1234;
constexpr u64 BUFFER_ADDRESS = 0x7f0000001000;

/* The harness runs each case in a new process, so these start zeroed. */
static struct test_btf vmlinux, driver;
static struct btf *libbpf_vmlinux;
static struct qd_field_location fields[128];
static struct qd_rdma_device device;
static struct qd_snapshot snapshot;
static struct qd_reset_mark reset_mark;
static bool has_reset_mark;

static struct btf *load_btf(struct test_btf *result, const char *kernel, const char *pattern)
{
	char path[PATH_MAX];
	const void *data;
	struct btf *btf;
	glob_t files;
	u32 size;

	snprintf(path, sizeof(path), "%s/kernels/%s/%s", getenv("QD_CACHE"), kernel, pattern);
	CHECK_ZERO(glob(path, 0, nullptr, &files));
	btf = CHECK_TRUE(btf__parse_elf_split(files.gl_pathv[0], libbpf_vmlinux));
	data = btf__raw_data(btf, &size);
	CHECK_ZERO(test_btf_parse(result, libbpf_vmlinux ? &vmlinux.btf : nullptr, data, size));
	globfree(&files);
	return btf;
}

static struct qd_btf_field find_member(const char *type, const char *path)
{
	struct qd_btf_field field;

	CHECK_ZERO(qd_btf_find_field(&driver.btf, qd_btf_find_struct(&driver.btf, type), path,
				     &field));
	return field;
}

static u32 get_struct_size(const char *type)
{
	return find_member(type, "").size;
}

static qd_addr_t create_struct(const char *type)
{
	return image_alloc(get_struct_size(type));
}

static void set_member(qd_addr_t address, const char *type, const char *path, u64 value)
{
	struct qd_btf_field field = find_member(type, path);
	__le64 bytes = cpu_to_le64(value);

	CHECK_ZERO(field.bits);
	memcpy(image_get_bytes(address + field.offset, field.size), &bytes, field.size);
}

static void check_no_mismatch(const char *field)
{
	if (field)
		errx(1, "field %s does not match the BTF", field);
}

/* Each driver's struct for the core's ib_NAME is @prefix_NAME. */
static void create_device(const char *kernel, u32 driver_id, const char *module, const char *prefix)
{
	struct qd_struct_sizes sizes;
	char name[32];

	libbpf_vmlinux = load_btf(&vmlinux, kernel, "boot/vmlinux");
	btf__free(load_btf(&driver, kernel, module));
	check_no_mismatch(qd_locate_core_fields(&driver.btf));
	for (enum qd_core_struct i = 0; i < QD_CORE_STRUCT_COUNT; i++) {
		snprintf(name, sizeof(name), "%s%s", prefix, qd_get_core_struct_name(i) + 2);
		sizes.of[i].core = get_struct_size(qd_get_core_struct_name(i));
		sizes.of[i].driver = i == QD_CORE_DEVICE ? QD_SIZE_NOT_REGISTERED :
							   get_struct_size(name);
	}
	device = (struct qd_rdma_device){
		.address = image_alloc(16 * IMAGE_PAGE_SIZE),
		.key = 1,
		.driver = qd_find_reader(driver_id),
		.fields = fields,
	};
	check_no_mismatch(qd_locate_fields(&device.driver->fields, &driver.btf, &sizes, fields));
}

static bool read_reset_mark(const struct qd_snapshot *, struct qd_reset_mark *mark)
{
	*mark = reset_mark;
	return has_reset_mark;
}

static const struct qd_ring_chunk *read_first_ring(enum qd_record_type type)
{
	static struct qd_object_source source;

	source = image_source;
	source.read_reset_mark = read_reset_mark;
	snapshot.type = type;
	snapshot.flags = QD_SNAPSHOT_ALL_ENTRIES;
	qd_snapshot_attach(&snapshot, &source, &device);
	CHECK_ZERO(qd_snapshot_read_object(&snapshot, 0, UINT32_MAX));
	return &snapshot.chunks[0];
}

static const struct qd_ring_chunk *read_send_queue(void)
{
	return read_first_ring(QD_REC_QP);
}

constexpr u32 RXE_SLOT_COUNT = 256;
constexpr u32 RXE_LOG_STRIDE = 8;

static qd_addr_t create_rxe_queue(u32 consumer, u32 count)
{
	size_t size = sizeof(struct rxe_queue_buf) + (RXE_SLOT_COUNT << RXE_LOG_STRIDE);
	qd_addr_t queue = create_struct("rxe_queue"), buffer = image_alloc(size);
	struct rxe_queue_buf *header = image_get_bytes(buffer, size);

	set_member(queue, "rxe_queue", "buf", buffer);
	set_member(queue, "rxe_queue", "buf_size", size);
	set_member(queue, "rxe_queue", "log2_elem_size", RXE_LOG_STRIDE);
	set_member(queue, "rxe_queue", "index_mask", RXE_SLOT_COUNT - 1);
	set_member(queue, "rxe_queue", "index", consumer);
	header->producer_index = (consumer + count) % RXE_SLOT_COUNT;
	for (u32 i = 0; i < count; i++) {
		struct rxe_send_wqe *wqe =
			(void *)header->data + ((consumer + i) % RXE_SLOT_COUNT << RXE_LOG_STRIDE);

		wqe->wr.wr_id = 1000 + i;
		wqe->wr.opcode = IBV_WR_SEND;
		wqe->dma.length = 64;
		wqe->dma.num_sge = 1;
		wqe->dma.sge[0] = (struct rxe_sge){ BUFFER_ADDRESS, 64, LKEY };
	}
	return queue;
}

/* Its SQ holds @send_count sends, which wrap after the second. */
static qd_addr_t create_rxe_qp(const char *kernel, u32 send_count)
{
	qd_addr_t qp;

	create_device(kernel, RDMA_DRIVER_RXE, MODULE_DIRECTORY "sw/rxe/rdma_rxe.ko", "rxe");
	qp = create_struct("rxe_qp");
	set_member(qp, "rxe_qp", "ibqp.qp_type", IBV_QPT_RC);
	set_member(qp, "rxe_qp", "attr.qp_state", IBV_QPS_RTS);
	set_member(qp, "rxe_qp", "attr.dest_qp_num", PEER_QPN);
	set_member(qp, "rxe_qp", "attr.path_mtu", IBV_MTU_1024);
	set_member(qp, "rxe_qp", "sq.queue", create_rxe_queue(RXE_SLOT_COUNT - 2, send_count));
	image_add_object(QD_REC_QP, QPN, qp + find_member("rxe_qp", "ibqp").offset);
	return qp;
}

/* Returns a struct ib_umem of two pages that are neither adjacent nor in order. */
static qd_addr_t create_umem(qd_addr_t pages[2])
{
	qd_addr_t umem = create_struct("ib_umem"), sg_list = image_alloc(IMAGE_PAGE_SIZE);

	pages[1] = image_alloc(2 * IMAGE_PAGE_SIZE);
	pages[0] = image_alloc(IMAGE_PAGE_SIZE);
	for (int i = 0; i < 2; i++) {
		qd_addr_t sg = sg_list + i * get_struct_size("scatterlist");

		set_member(sg, "scatterlist", "page_link", image_get_page(pages[i]));
		set_member(sg, "scatterlist", "length", IMAGE_PAGE_SIZE);
	}
	set_member(umem, "ib_umem", "ibdev", device.address);
	set_member(umem, "ib_umem", "address", BUFFER_ADDRESS);
	set_member(umem, "ib_umem", "length", 2 * IMAGE_PAGE_SIZE);
	set_member(umem, "ib_umem", "sgt_append.sgt.sgl", sg_list);
	set_member(umem, "ib_umem", "sgt_append.sgt.orig_nents", 2);
	return umem;
}

constexpr u32 MLX5_SLOT_COUNT = 128;
constexpr u32 MLX5_SLOTS_PER_PAGE = 64;

static void *get_mlx5_slot(const qd_addr_t pages[2], u32 index)
{
	return image_get_bytes(
		pages[index / MLX5_SLOTS_PER_PAGE] + index % MLX5_SLOTS_PER_PAGE * 64, 64);
}

static __be32 *create_doorbell(qd_addr_t object, const char *type)
{
	qd_addr_t user_page = create_struct("mlx5_ib_user_db_page"), pages[2];

	set_member(user_page, "mlx5_ib_user_db_page", "umem", create_umem(pages));
	set_member(object, type, "db.u.user_page", user_page);
	set_member(object, type, "db.dma", 0xfee00040);
	return image_get_bytes(pages[0] + 0x40, 2 * sizeof(__be32));
}

static struct {
	qd_addr_t address, pages[2];
	__be32 *doorbell;
} mlx5_cq;

/* Writes the CQE of send @counter. It is an error CQE unless @syndrome is 0. */
static void write_mlx5_cqe(u32 position, u16 counter, u8 syndrome)
{
	struct mlx5_err_cqe *cqe = get_mlx5_slot(mlx5_cq.pages, position % MLX5_SLOT_COUNT);

	*cqe = (struct mlx5_err_cqe){
		.syndrome = syndrome,
		.s_wqe_opcode_qpn = htobe32(MLX5_OPCODE_SEND << 24 | QPN),
		.wqe_counter = htobe16(counter),
		.op_own = (syndrome ? MLX5_CQE_REQ_ERR : MLX5_CQE_REQ) << 4 |
			  !!(position & MLX5_SLOT_COUNT),
	};
}

/* The first @completed_count sends have a CQE, and were polled. */
static qd_addr_t create_mlx5_cq(u32 completed_count)
{
	qd_addr_t cq = create_struct("mlx5_ib_cq"), *pages = mlx5_cq.pages;

	set_member(cq, "mlx5_ib_cq", "ibcq.cqe", MLX5_SLOT_COUNT - 1);
	set_member(cq, "mlx5_ib_cq", "ibcq.res.id", CQN);
	set_member(cq, "mlx5_ib_cq", "ibcq.uobject", image_alloc(IMAGE_PAGE_SIZE));
	set_member(cq, "mlx5_ib_cq", "cqe_size", sizeof(struct mlx5_cqe64));
	set_member(cq, "mlx5_ib_cq", "buf.umem", create_umem(pages));
	mlx5_cq.address = cq;
	mlx5_cq.doorbell = create_doorbell(cq, "mlx5_ib_cq");
	*mlx5_cq.doorbell = htobe32(completed_count);
	for (u32 i = 0; i < MLX5_SLOT_COUNT; i++) {
		struct mlx5_cqe64 *cqe = get_mlx5_slot(pages, i);

		cqe->op_own = (i < completed_count ? MLX5_CQE_REQ : MLX5_CQE_INVALID) << 4;
		cqe->sop_drop_qpn = htobe32(MLX5_OPCODE_SEND << 24 | QPN);
		cqe->wqe_counter = htobe16(i);
	}
	image_add_object(QD_REC_CQ, CQN, cq + find_member("mlx5_ib_cq", "ibcq").offset);
	return cq + find_member("mlx5_ib_cq", "ibcq").offset;
}

static void create_mlx5_qp(const char *kernel, u32 posted_count, u32 completed_count)
{
	qd_addr_t qp, pages[2];

	create_device(kernel, RDMA_DRIVER_MLX5, MODULE_DIRECTORY "hw/mlx5/mlx5_ib.ko", "mlx5_ib");
	qp = create_struct("mlx5_ib_qp");
	set_member(qp, "mlx5_ib_qp", "ibqp.qp_type", IBV_QPT_RC);
	set_member(qp, "mlx5_ib_qp", "ibqp.send_cq", create_mlx5_cq(completed_count));
	set_member(qp, "mlx5_ib_qp", "type", IBV_QPT_RC);
	set_member(qp, "mlx5_ib_qp", "state", IBV_QPS_RTS);
	set_member(qp, "mlx5_ib_qp", "trans_qp.base.mqp.qpn", QPN);
	set_member(qp, "mlx5_ib_qp", "trans_qp.base.ubuffer.umem", create_umem(pages));
	set_member(qp, "mlx5_ib_qp", "sq.wqe_cnt", MLX5_SLOT_COUNT);
	create_doorbell(qp, "mlx5_ib_qp")[MLX5_SND_DBR] = htobe32(posted_count);
	for (u32 i = 0; i < posted_count; i++) {
		struct mlx5_wqe_ctrl_seg *control = get_mlx5_slot(pages, i);

		mlx5dv_set_ctrl_seg(control, i, MLX5_OPCODE_SEND, 0, QPN, MLX5_WQE_CTRL_CQ_UPDATE,
				    2, 0, 0);
		mlx5dv_set_data_seg((void *)(control + 1), 100 + i, LKEY, BUFFER_ADDRESS);
	}
	image_add_object(QD_REC_QP, QPN, qp + find_member("mlx5_ib_qp", "ibqp").offset);
}

FIXTURE(kernel)
{
	struct qd_entry entry;
};

FIXTURE_VARIANT(kernel)
{
	const char *name;
};

FIXTURE_VARIANT_ADD(kernel, newest){ "6.12" };
FIXTURE_VARIANT_ADD(kernel, oldest){ "old" };

FIXTURE_SETUP(kernel)
{
}

FIXTURE_TEARDOWN(kernel)
{
	qd_snapshot_free_cache(&snapshot);
}

TEST_F(kernel, rxe_ring_is_read_in_chunks_across_its_wrap)
{
	constexpr u32 send_count = QD_CHUNK_MAX_ENTRIES + 5;
	struct qd_ring_chunk *chunk = &snapshot.chunks[0];
	u32 index = 0, chunk_count = 0;

	create_rxe_qp(variant->name, send_count);
	read_send_queue();
	EXPECT_EQ(QPN, snapshot.record.qp.lqpn);
	EXPECT_EQ(QD_QPS_RTS, snapshot.record.qp.state);
	EXPECT_EQ(PEER_QPN, snapshot.record.qp.rqpn);
	EXPECT_EQ(1024, snapshot.record.qp.path_mtu);
	EXPECT_EQ(send_count, chunk->cursor.ring.outstanding);
	for (bool more = true; more; chunk_count++) {
		struct qd_blob entries = qd_get_chunk_entries(chunk);

		for (; qd_parse_next_entry(&entries, &chunk->cursor.ring, &self->entry) > 0;
		     index++) {
			EXPECT_EQ((RXE_SLOT_COUNT - 2 + index) % RXE_SLOT_COUNT,
				  self->entry.wqe.slot);
			EXPECT_EQ(1000 + index, self->entry.wqe.wr_id);
			EXPECT_EQ(QD_WR_SEND, self->entry.wqe.opcode);
			EXPECT_EQ(LKEY, self->entry.sge[0].lkey);
		}
		more = qd_snapshot_find_unfinished_chunk(&snapshot);
		if (more)
			qd_snapshot_continue_chunk(&snapshot, chunk);
	}
	EXPECT_EQ(send_count, index);
	EXPECT_EQ(2, chunk_count);
}

TEST_F(kernel, ring_pointer_outside_the_image_is_unreadable)
{
	set_member(create_rxe_qp(variant->name, 3), "rxe_qp", "sq.queue", 0x6b6b6b6b6b6b6b6b);
	EXPECT_EQ(QD_UNREADABLE, read_send_queue()->cursor.ring.unavailable);
	EXPECT_EQ(QD_QPS_RTS, snapshot.record.qp.state);
}

TEST_F(kernel, destroy_during_the_copy_discards_it)
{
	create_rxe_qp(variant->name, 3);
	image_begin_destroy_after(1);
	EXPECT_EQ(0, qd_get_chunk_entries(read_send_queue()).len);
	EXPECT_TRUE(snapshot.record.qp.in_destroy);
	EXPECT_FALSE(qd_has(&snapshot.record.qp, rqpn));
}

TEST_F(kernel, mlx5_ring_is_read_across_pages_and_matched_with_its_cq)
{
	constexpr u32 posted_count = MLX5_SLOTS_PER_PAGE + 2;
	constexpr u32 completed_count = posted_count - 4;
	const struct qd_ring_chunk *chunk;
	struct qd_blob entries;
	u32 index = 0;

	create_mlx5_qp(variant->name, posted_count, completed_count);
	chunk = read_send_queue();
	EXPECT_EQ(CQN, snapshot.record.qp.send_cqn);
	EXPECT_EQ(2 * IMAGE_PAGE_SIZE, snapshot.record.qp.pinned_rings);
	EXPECT_TRUE(qd_is(&chunk->cursor.ring, window, QD_ACCURACY_EXACT));
	EXPECT_EQ(posted_count - completed_count, chunk->cursor.ring.outstanding);
	/* The live entries come first, and then the history. */
	entries = qd_get_chunk_entries(chunk);
	for (; qd_parse_next_entry(&entries, &chunk->cursor.ring, &self->entry) > 0; index++) {
		u32 slot = (completed_count + index) % posted_count;

		EXPECT_EQ(slot, self->entry.wqe.slot);
		EXPECT_EQ(slot >= completed_count, self->entry.wqe.live);
		EXPECT_EQ(100 + slot, self->entry.wqe.length);
		EXPECT_EQ(BUFFER_ADDRESS, self->entry.sge[0].addr);
	}
	EXPECT_EQ(posted_count, index);
}

TEST_F(kernel, mlx5_producer_without_a_consumer_doorbell)
{
	const struct qd_ring *ring = &snapshot.chunks[0].cursor.ring;

	create_mlx5_qp(variant->name, 6, 0);
	set_member(mlx5_cq.address, "mlx5_ib_cq", "create_flags",
		   IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN);
	read_first_ring(QD_REC_CQ);
	EXPECT_TRUE(qd_is(ring, outstanding, 0));
	for (u32 position = 0; position < 5 * MLX5_SLOT_COUNT; position++) {
		write_mlx5_cqe(position, position % 5, 0);
		read_first_ring(QD_REC_CQ);
		ASSERT_EQ(position % (2 * MLX5_SLOT_COUNT) + 1, ring->producer);
		ASSERT_EQ(QD_ACCURACY_UNKNOWN, ring->window);
		ASSERT_FALSE(qd_has(ring, consumer) || qd_has(ring, outstanding));
		/* The CQE index is cached meanwhile, so this skips more than a ring. */
		if (position / 150 % 2)
			continue;
		read_send_queue();
		ASSERT_EQ(5 - position % 5, ring->outstanding);
		ASSERT_TRUE(qd_is(ring, window, QD_ACCURACY_EXACT));
	}
}

static void make_reset_mark(void)
{
	read_send_queue();
	has_reset_mark = CHECK_TRUE(device.driver->make_reset_mark(&snapshot, &reset_mark));
}

static bool has_qp_state(enum qd_qp_state state, u8 source)
{
	qd_snapshot_free_cache(&snapshot);
	read_send_queue();
	return snapshot.record.qp.state == state && snapshot.record.qp.state_source == source;
}

TEST_F(kernel, mlx5_state_is_derived_from_an_error_cqe)
{
	create_mlx5_qp(variant->name, 4, 2);
	EXPECT_TRUE(has_qp_state(QD_QPS_RTS, QD_SOURCE_CACHED));
	write_mlx5_cqe(2, 2, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR);
	EXPECT_TRUE(has_qp_state(QD_QPS_ERR, QD_SOURCE_DERIVED));

	/* Polled, and with no reset mark, it counts only if the last send was flushed. */
	*mlx5_cq.doorbell = htobe32(3);
	EXPECT_TRUE(has_qp_state(QD_QPS_RTS, QD_SOURCE_CACHED));
	EXPECT_TRUE(snapshot.record.qp.stale_error_cqe);
	write_mlx5_cqe(3, 3, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
	*mlx5_cq.doorbell = htobe32(4);
	EXPECT_TRUE(has_qp_state(QD_QPS_ERR, QD_SOURCE_DERIVED));
}

TEST_F(kernel, mlx5_cqes_before_the_reset_mark_are_ignored)
{
	const struct qd_ring *sq = &snapshot.chunks[0].cursor.ring;

	create_mlx5_qp(variant->name, 3, 3);
	write_mlx5_cqe(2, 2, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR);
	make_reset_mark();
	EXPECT_TRUE(has_qp_state(QD_QPS_RTS, QD_SOURCE_CACHED));
	EXPECT_EQ(3, sq->outstanding);

	write_mlx5_cqe(3, 0, 0);
	EXPECT_TRUE(has_qp_state(QD_QPS_RTS, QD_SOURCE_CACHED));
	EXPECT_EQ(2, sq->outstanding);

	write_mlx5_cqe(4, 1, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
	*mlx5_cq.doorbell = htobe32(5);
	EXPECT_TRUE(has_qp_state(QD_QPS_ERR, QD_SOURCE_DERIVED));
}

TEST_HARNESS_MAIN
