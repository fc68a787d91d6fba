// SPDX-License-Identifier: GPL-2.0
/* Reading dumps into a model: intact, damaged, and several at once. */
#include <kselftest_harness.h>

#include "lib/cluster.h"
#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "util/clock.h"

FIXTURE(input)
{
	FILE *out;
	char *bytes;
	size_t len;
	struct qd_model model;
};

FIXTURE_SETUP(input)
{
	self->out = open_memstream(&self->bytes, &self->len);
	/* input.sh tests the reader's messages. */
	stderr = fopen("/dev/null", "w");
}

FIXTURE_TEARDOWN(input)
{
	fclose(self->out);
	free(self->bytes);
	qd_model_free(&self->model);
}

static enum qd_input_status read_prefix(FIXTURE_DATA(input) * self, size_t len)
{
	enum qd_input_status status;

	qd_model_free(&self->model);
	status = qd_read_dump_bytes(&self->model, (struct qd_blob){ (u8 *)self->bytes, len },
				    "input");
	qd_model_finish(&self->model);
	return status;
}

static enum qd_input_status read_all(FIXTURE_DATA(input) * self)
{
	fflush(self->out);
	return read_prefix(self, self->len);
}

static const struct qd_sample *get_newest_sample(FIXTURE_DATA(input) * self)
{
	return self->model.hosts.items[0]->newest;
}

static const struct qd_queue *get_first_rq(FIXTURE_DATA(input) * self)
{
	return qd_find_queue(qd_find_object(get_newest_sample(self)->devs.items[0], QD_REC_QP,
					    TEST_FIRST_QPN),
			     QD_RING_RQ);
}

static size_t count_objects(const struct qd_model *model)
{
	const struct qd_host *host;
	const struct qd_dev *dev;
	size_t count = 0;

	qd_for_each(host, &model->hosts)
		qd_for_each(dev, &host->newest->devs)
			for (int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
				count += dev->tables[type].count;
	return count;
}

/* Counts the complete object frames in the first @len bytes that do not contain @damaged_offset. */
static size_t count_intact_objects(FIXTURE_DATA(input) * self, size_t len, size_t damaged_offset)
{
	struct qd_frame frame;
	size_t count = 0;
	int size;

	for (size_t offset = 0;
	     (size = qd_frame_parse((u8 *)self->bytes + offset, len - offset, &frame)) > 0;
	     offset += size)
		count += qd_is_object_type(frame.type) &&
			 (damaged_offset < offset || damaged_offset >= offset + size);
	return count;
}

TEST_F(input, objects_are_found_by_id_key_and_pid)
{
	const struct qd_dev *dev;
	const struct qd_qp *qp;

	test_write_host(self->out, &(struct test_cluster){ .hosts = 1, .qps = 250 }, 0, 0);
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	dev = qd_find_dev(get_newest_sample(self), "rxe0");
	ASSERT_TRUE(dev && qd_is_sample_complete(get_newest_sample(self)));
	for (u32 i = 0; i < 250; i++) {
		qp = qd_find_object(dev, QD_REC_QP, TEST_FIRST_QPN + i);
		ASSERT_EQ(TEST_FIRST_QPN + i, qp->lqpn);
		ASSERT_EQ(i, ((const struct qd_cq *)qd_find_referenced_object(dev, QD_REC_CQ, qp,
									      send_cqn))
				     ->cqn);
		ASSERT_EQ(i, qd_find_mr_by_lkey(dev, (i + 1) << 8)->mrn);
		ASSERT_EQ(i, qd_find_mr_by_rkey(dev, (i + 1) << 8)->mrn);
		ASSERT_EQ(qp->comm, qd_find_owner(get_newest_sample(self), qp->pid)->comm);
	}
	EXPECT_EQ(NULL, qd_find_object(dev, QD_REC_QP, TEST_FIRST_QPN + 250));
	EXPECT_EQ(NULL, qd_find_referenced_object(dev, QD_REC_SRQ, qp, srqn));
	EXPECT_EQ(NULL, qd_find_mr_by_lkey(dev, 0x101));
	EXPECT_EQ(NULL, qd_find_owner(get_newest_sample(self), 1));
}

static const struct test_cluster long_ring_cluster = {
	.hosts = 1,
	.qps = 1,
	.busy = true,
	.sends = 150,
	.receives = 200,
	.history = 70,
};

TEST_F(input, the_pieces_of_a_long_ring_are_joined)
{
	const struct qd_queue *queue;
	struct qd_entry entry;
	u64 wr_id = 0;

	test_write_host(self->out, &long_ring_cluster, 0, 0);
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	queue = get_first_rq(self);
	EXPECT_FALSE(queue->ring.unavailable);
	qd_for_each_entry(&entry, queue, qd_get_history_entries(queue))
		ASSERT_EQ(++wr_id, entry.wqe.wr_id);
	ASSERT_EQ(70, wr_id);
	qd_for_each_entry(&entry, queue, qd_get_live_entries(queue))
		ASSERT_EQ(++wr_id, entry.wqe.wr_id);
	EXPECT_EQ(270, wr_id);
}

TEST_F(input, a_ring_with_a_missing_piece_is_marked_lost)
{
	test_write_host(self->out, &long_ring_cluster, 0, 0);
	fflush(self->out);
	for (size_t offset = 0; offset < self->len; offset += 101) {
		self->bytes[offset] ^= 1;
		ASSERT_EQ(QD_INPUT_DAMAGED, read_all(self));
		self->bytes[offset] ^= 1;
		if (get_first_rq(self))
			ASSERT_EQ(get_first_rq(self)->live_count +
						  get_first_rq(self)->history_count <
					  270,
				  get_first_rq(self)->ring.unavailable == QD_LOST_FROM_DUMP);
	}
}

static const struct test_cluster small_cluster = { .hosts = 2, .qps = 2, .receives = 1 };

TEST_F(input, truncation_is_reported_and_earlier_frames_decode)
{
	test_write_host(self->out, &small_cluster, 0, 0);
	fflush(self->out);
	for (size_t len = 1; len < self->len; len++) {
		ASSERT_EQ(QD_INPUT_DAMAGED, read_prefix(self, len));
		ASSERT_EQ(count_intact_objects(self, len, SIZE_MAX), count_objects(&self->model));
	}
}

TEST_F(input, a_bit_flip_is_reported_and_loses_one_frame)
{
	test_write_host(self->out, &small_cluster, 0, 0);
	fflush(self->out);
	for (size_t bit = 0; bit < 8 * self->len; bit++) {
		size_t expected_count = count_intact_objects(self, self->len, bit / 8);

		self->bytes[bit / 8] ^= 1 << bit % 8;
		ASSERT_EQ(QD_INPUT_DAMAGED, read_all(self));
		self->bytes[bit / 8] ^= 1 << bit % 8;
		ASSERT_EQ(expected_count, count_objects(&self->model));
		ASSERT_FALSE(qd_is_sample_complete(get_newest_sample(self)));
	}
}

/* Verifying every one of these headers would take a CRC over 64 GB. */
TEST_F(input, false_sync_words_take_linear_time)
{
	struct qd_frame_header header = { .length = cpu_to_le32(250000) };

	memcpy(header.sync, QD_FRAME_SYNC, sizeof(header.sync));
	for (int i = 0; i < 256 << 10; i++)
		fwrite(&header, sizeof(header), 1, self->out);
	test_write_host(self->out, &small_cluster, 0, 0);
	ASSERT_EQ(QD_INPUT_DAMAGED, read_all(self));
	EXPECT_EQ(6, count_objects(&self->model));
}

TEST_F(input, dumps_are_sorted_and_deduplicated)
{
	static const u32 order[][2] = {
		{ 1, 1 }, { 0, 2 }, { 0, 0 }, { 1, 0 }, { 0, 2 }, { 0, 1 }
	};
	const struct qd_host *host;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		test_write_host(self->out, &small_cluster, order[i][0], order[i][1]);
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	ASSERT_EQ(2, self->model.hosts.count);
	host = self->model.hosts.items[0];
	EXPECT_STREQ("node0", host->name);
	ASSERT_EQ(3, host->samples.count);
	for (size_t i = 0; i < 3; i++)
		EXPECT_EQ((100 + i) * QD_NSEC_PER_SEC, host->samples.items[i]->header.uptime_ns);
	EXPECT_EQ(host->samples.items[2], host->newest);
}

static const void *find_object_in_sample(FIXTURE_DATA(input) * self, size_t sample,
					 enum qd_record_type type, u32 id)
{
	return qd_find_object(self->model.hosts.items[0]->samples.items[sample]->devs.items[0],
			      type, id);
}

TEST_F(input, samples_share_only_identical_objects)
{
	struct test_cluster cluster = small_cluster;
	const struct qd_qp *qps[4];

	test_write_host(self->out, &cluster, 0, 0);
	test_write_host(self->out, &cluster, 1, 0);
	test_write_host(self->out, &cluster, 0, 1);
	cluster.receives++;
	test_write_host(self->out, &cluster, 0, 2);
	cluster.comm = "other";
	test_write_host(self->out, &cluster, 0, 3);
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++) {
		qps[i] = find_object_in_sample(self, i, QD_REC_QP, TEST_FIRST_QPN);
		EXPECT_EQ(small_cluster.receives + (i >= 2),
			  qd_find_queue(qps[i], QD_RING_RQ)->live_count);
		EXPECT_STREQ(i < 3 ? "app" : "other", qps[i]->comm);
	}
	EXPECT_EQ(qps[0], qps[1]);
	EXPECT_EQ(find_object_in_sample(self, 0, QD_REC_MR, 0),
		  find_object_in_sample(self, 2, QD_REC_MR, 0));
}

static void write_one_qp(FILE *out, const struct qd_header *header, const char *name, u32 lqpn)
{
	struct test_dump *dump = test_dump_begin(out, header);
	struct qd_device device = {};
	struct qd_qp qp = {};

	qd_set(&device, name, name);
	test_dump_begin_frame(dump, &qd_device_schema, &device);
	qd_set(&qp, lqpn, lqpn);
	qd_set(&qp, state, QD_QPS_ERR);
	test_dump_begin_frame(dump, &qd_qp_schema, &qp);
	test_dump_end(dump);
}

TEST_F(input, a_supplement_extends_the_preceding_sample)
{
	struct qd_header header = test_make_header("node0", 100 * QD_NSEC_PER_SEC + 1);
	const struct qd_sample *first;
	const struct qd_qp *qp;

	qd_set(&header, supplement, true);
	write_one_qp(self->out, &header, "rxe0", TEST_FIRST_QPN);
	test_write_host(self->out, &small_cluster, 0, 1);
	test_write_host(self->out, &small_cluster, 0, 0);
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	ASSERT_EQ(2, self->model.hosts.items[0]->samples.count);
	first = self->model.hosts.items[0]->samples.items[0];
	ASSERT_EQ(2, first->devs.items[0]->tables[QD_REC_QP].count);
	qp = qd_find_object(first->devs.items[0], QD_REC_QP, TEST_FIRST_QPN);
	EXPECT_EQ(QD_QPS_ERR, qp->state);
	EXPECT_EQ(TEST_FIRST_PID, qp->pid);
	EXPECT_EQ(1, qd_find_queue(qp, QD_RING_RQ)->live_count);
	qp = find_object_in_sample(self, 1, QD_REC_QP, TEST_FIRST_QPN);
	EXPECT_EQ(QD_QPS_RTS, qp->state);
}

TEST_F(input, single_device_dumps_merge_into_one_sample)
{
	for (u32 i = 0; i < 4; i++) {
		struct qd_header header = test_make_header("node0", QD_NSEC_PER_SEC + i);

		qd_set(&header, one_device, true);
		write_one_qp(self->out, &header, i % 2 ? "rxe1" : "rxe0", i);
	}
	ASSERT_EQ(QD_INPUT_OK, read_all(self));
	EXPECT_EQ(2, self->model.hosts.items[0]->samples.count);
	EXPECT_NE(NULL, qd_find_object(qd_find_dev(get_newest_sample(self), "rxe0"), QD_REC_QP, 2));
	EXPECT_NE(NULL, qd_find_object(qd_find_dev(get_newest_sample(self), "rxe1"), QD_REC_QP, 3));
}

TEST_F(input, unknown_records_are_skipped_and_newer_formats_rejected)
{
	struct qd_header header = test_make_header("node0", QD_NSEC_PER_SEC);
	struct test_dump *dump = test_dump_begin(self->out, &header);

	qd_put_bytes(&dump->buf, "\xfe\x02\0\x02\x01", 5);
	test_dump_end(dump);
	EXPECT_EQ(QD_INPUT_OK, read_all(self));
	header.format++;
	test_dump_end(test_dump_begin(self->out, &header));
	EXPECT_EQ(QD_INPUT_FAILED, read_all(self));
}

TEST_HARNESS_MAIN
