// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: make_extreme_dumps SHAPE COUNT        a dump with COUNT records of one kind
 *        make_extreme_dumps numbers SEED FILE  a copy with some numbers set to their limits
 *        make_extreme_dumps names TEXT FILE    a copy with TEXT appended to each string
 *
 * Every frame of the output is valid.
 */
#include <err.h>

#include "lib/dump_mutation.h"
#include "lib/dump_writer.h"
#include "lib/leaks.h"
#include "util/alloc.h"

static struct test_dump *begin_dump(u32 index, bool supplement)
{
	struct qd_header header = test_make_header("node0", supplement ? 0 : index * 1000000000ULL);
	struct qd_device device = { 0 };
	struct test_dump *dump;

	qd_set(&header, time_ns, index);
	qd_set(&header, supplement, supplement);
	dump = test_dump_begin(stdout, &header);
	qd_set(&device, name, "rxe0");
	test_dump_begin_frame(dump, &qd_device_schema, &device);
	return dump;
}

/* Starts a new frame only when the current one is almost full. */
static void add_packed_record(struct test_dump *dump, const struct qd_schema *schema,
			      const void *record)
{
	(dump->buf.len > QD_FRAME_MAX - 1024 ? test_dump_begin_frame :
					       test_dump_add_record)(dump, schema, record);
}

/* Adds a QP with a send in RNR retry to the QP @peer on the same device. */
static void add_qp(struct test_dump *dump, u32 lqpn, u32 peer)
{
	struct qd_ring ring = { 0 };
	struct qd_wqe send = { 0 };
	struct qd_qp qp = { 0 };

	qd_set(&send, live, true);
	qd_set(&send, opcode, QD_WR_SEND);
	qd_set(&send, flags, QD_SEND_SIGNALED);
	qd_set(&qp, lqpn, lqpn);
	qd_set(&qp, pid, 1 + lqpn);
	qd_set(&qp, port, 1);
	qd_set(&qp, type, QD_QPT_RC);
	qd_set(&qp, state, QD_QPS_RTS);
	qd_set(&qp, rqpn, peer);
	qd_set(&qp, sgid, ((struct qd_gid){ { 0xfe, 0x80, [15] = 1 } }));
	qd_set(&qp, dgid, qp.sgid);
	qd_set(&qp, waits_for, QD_WAIT_RNR);
	test_dump_begin_frame(dump, &qd_qp_schema, &qp);
	qd_set(&ring, size, 15);
	for (int kind = QD_RING_SQ; kind <= QD_RING_RQ; kind++) {
		qd_set(&ring, kind, kind);
		qd_set(&ring, outstanding, kind == QD_RING_SQ);
		test_dump_add_record(dump, &qd_ring_schema, &ring);
		if (kind == QD_RING_SQ)
			test_dump_add_record(dump, &qd_wqe_schema, &send);
	}
}

static void write_two_samples(u32 count, void (*add_item)(struct test_dump *dump, u32 i))
{
	for (u32 sample = 0; sample < 2; sample++) {
		struct test_dump *dump = begin_dump(sample, false);

		for (u32 i = 0; i < count; i++)
			add_item(dump, i);
		test_dump_end(dump);
	}
}

static void add_empty_object(struct test_dump *dump, u32 i)
{
	add_packed_record(dump, &qd_qp_schema, &(struct qd_qp){ 0 });
}

static void add_empty_event(struct test_dump *dump, u32 i)
{
	add_packed_record(dump, &qd_event_schema, &(struct qd_event){ 0 });
}

static void add_duplicate_qp(struct test_dump *dump, u32 i)
{
	add_qp(dump, 17, 17);
}

static void add_chained_qp(struct test_dump *dump, u32 i)
{
	add_qp(dump, 16 + i, 17 + i);
}

static void add_device(struct test_dump *dump, u32 i)
{
	struct qd_device info = { 0 };
	char name[16];

	sprintf(name, "rxe%u", i + 1);
	qd_set(&info, name, name);
	test_dump_begin_frame(dump, &qd_device_schema, &info);
	add_qp(dump, 17, 17);
}

static void add_entry(struct test_dump *dump, u32 i)
{
	struct qd_ring ring = { 0 };
	struct qd_wqe wqe = { 0 };

	if (!i)
		test_dump_begin_frame(dump, &qd_qp_schema, &(struct qd_qp){ 0 });
	qd_set(&ring, kind, QD_RING_SQ);
	qd_set(&ring, outstanding, 1);
	qd_set(&ring, more, true);
	qd_set(&ring, piece, i / 10000);
	if (i % 10000 == 0)
		(i ? test_dump_begin_frame : test_dump_add_record)(dump, &qd_ring_schema, &ring);
	qd_set(&wqe, live, true);
	test_dump_add_record(dump, &qd_wqe_schema, &wqe);
}

static void write_many_dumps(u32 count, bool supplements)
{
	for (u32 i = 0; i < count; i++) {
		struct test_dump *dump = begin_dump(i, supplements && i);
		struct qd_owner owner = { 0 };

		qd_set(&owner, pid, count - i);
		test_dump_add_record(dump, &qd_owner_schema, &owner);
		add_qp(dump, 16 + count - i, 17);
		test_dump_end(dump);
	}
}

static const struct {
	const char *name;
	void (*add_item)(struct test_dump *dump, u32 i);
} shapes[] = {
	{ "objects", add_empty_object },   { "events", add_empty_event },
	{ "namesakes", add_duplicate_qp }, { "chain", add_chained_qp },
	{ "devices", add_device },	   { "entries", add_entry },
};

static void write_shape(const char *name, u32 count)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		if (!strcmp(name, shapes[i].name))
			return write_two_samples(count, shapes[i].add_item);
	if (strcmp(name, "samples") && strcmp(name, "supplements"))
		errx(2, "unknown shape: %s", name);
	write_many_dumps(count, !strcmp(name, "supplements"));
}

static void write_copy(const char *kind, const char *argument, const char *path)
{
	struct file_contents file = read_file_contents(path);
	struct qd_blob dump = { (u8 *)file.data, file.len };

	if (!file.data)
		err(2, "%s", path);
	if (!strcmp(kind, "names"))
		test_extend_names(dump, stdout, argument, true);
	else
		test_write_extreme_values(dump, stdout, atoi(argument));
	free(file.data);
}

int main(int argc, char **argv)
{
	if (argc == 3)
		write_shape(argv[1], atoi(argv[2]));
	else if (argc == 4)
		write_copy(argv[1], argv[2], argv[3]);
	else
		errx(2,
		     "usage: make_extreme_dumps SHAPE COUNT | numbers SEED FILE | names TEXT FILE");
	return 0;
}
