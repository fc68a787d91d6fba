// SPDX-License-Identifier: GPL-2.0
/*
 * Reads debugfs files in a loop, and fails on any sign that the module read freed or unrelated
 * memory: allocator poison, payload, a corrupt dump, or an entry that churn did not post there.
 */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/churn.h"
#include "lib/verbs.h"
#include "read/dump/read.h"

static const char usage[] = "usage: race_reader PATH\n"
			    "Reads all files under PATH until SIGTERM, at least once.";

/* POISON_FREE, POISON_INUSE, SLUB_RED_INACTIVE, SLUB_RED_ACTIVE and PAGE_POISON. */
static const u32 poison_values[] = { 0x6b6b6b6b, 0x5a5a5a5a, 0xbbbbbbbb, 0xcccccccc, 0xaaaaaaaa };

static struct {
	unsigned long files, objects, entries, in_destroy, replaced;
} counts;

static volatile sig_atomic_t stopped;
static QD_VECTOR(u8) buffer;
static const char *path;

[[noreturn, gnu::format(printf, 1, 2)]] static void fail(const char *format, ...)
{
	va_list arguments;

	printf("%s: ", path);
	va_start(arguments, format);
	vprintf(format, arguments);
	putchar('\n');
	exit(1);
}

/* Skips wr_id and channel, which can be hashes and so can equal a poison value by chance. */
static void check_record(const struct qd_schema *schema, const void *record)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		if (field->size < sizeof(u32) || !qd_is_integer_type(field->value_type) ||
		    field->value_type == &qd_value_type_wr_id || !strcmp(field->name, "channel"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(poison_values); i++)
			if ((u32)qd_field_get(field, record) == poison_values[i])
				fail("poison in %s.%s", schema->name, field->name);
	}
}

static void check_churn_entry(const struct qd_object *object, const struct qd_entry *entry)
{
	bool is_completion = entry->schema == &qd_cqe_schema;
	u32 qpn = qd_get_record_type(object) == QD_REC_QP ? object->id : 0;

	if (is_completion)
		qpn = entry->head.wr_id & 0xffffff;
	if (qd_has(&entry->head, wr_id) && entry->head.wr_id != make_churn_wr_id(object->pid, qpn))
		fail("object %u of pid %u has wr_id %#llx", object->id, object->pid,
		     entry->head.wr_id);
	for (u32 i = 0; i < entry->sge_count; i++)
		if (entry->sge[i].length != CHURN_BYTES)
			fail("object %u has an SGE of %u bytes", object->id, entry->sge[i].length);
}

static void check_entries(const struct qd_object *object, const struct qd_queue *queue,
			  struct qd_blob entries)
{
	struct qd_entry entry;

	qd_for_each_entry(&entry, queue, entries) {
		counts.entries++;
		check_record(entry.schema, &entry.head);
		if (memmem(entry.raw, entry.raw_len, PAYLOAD, 4))
			fail("payload in an entry of object %u", object->id);
		if (object->pid && object->comm && !strcmp(object->comm, CHURN_COMM))
			check_churn_entry(object, &entry);
	}
}

static void check_object(const struct qd_object *object)
{
	counts.objects++;
	counts.in_destroy += object->in_destroy;
	check_record(qd_find_schema(qd_get_record_type(object)), object);
	for (int kind = QD_RING_SQ; kind <= QD_RING_SRQ; kind++) {
		const struct qd_queue *queue = qd_find_queue(object, kind);

		if (!queue)
			continue;
		counts.replaced += queue->ring.unavailable == QD_REPLACED_DURING_READ;
		check_record(&qd_ring_schema, &queue->ring);
		check_entries(object, queue, qd_get_live_entries(queue));
		check_entries(object, queue, qd_get_history_entries(queue));
	}
}

static void check_dump(void)
{
	struct qd_model model = { 0 };
	const struct qd_object *object;
	const struct qd_dev *dev;

	if (qd_read_dump_bytes(&model, (struct qd_blob){ buffer.items, buffer.count }, path))
		fail("the dump is corrupt or truncated");
	qd_model_finish(&model);
	qd_for_each(dev, &model.hosts.items[0]->newest->devs)
		for (int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
			qd_for_each(object, &dev->tables[type])
				check_object(object);
	qd_model_free(&model);
}

static void check_text(void)
{
	char hex[20], decimal[20];

	qd_append(&buffer, 0);
	for (size_t i = 0; i < ARRAY_SIZE(poison_values); i++) {
		snprintf(hex, sizeof(hex), "0x%x", poison_values[i]);
		snprintf(decimal, sizeof(decimal), "=%u", poison_values[i]);
		if (strstr((char *)buffer.items, hex) || strstr((char *)buffer.items, decimal))
			fail("poison in:\n%s", buffer.items);
	}
}

/* Returns false if the object or device was removed. Any other read error is a failure. */
static bool read_file(void)
{
	int fd = open(path, O_RDONLY);
	ssize_t len = -1;

	for (buffer.count = 0; fd >= 0; buffer.count += len) {
		qd_reserve(&buffer, 1 << 16);
		len = read(fd, buffer.items + buffer.count, 1 << 16);
		if (len <= 0)
			break;
	}
	if (len && errno != ENOENT && errno != ENODEV)
		fail("%m");
	close(fd);
	return !len;
}

static int check_file(const char *name, const struct stat *, int type, struct FTW *walk)
{
	path = name;
	if (type != FTW_F || !read_file())
		return 0;
	counts.files++;
	if (!strcmp(name + walk->base, "dump"))
		check_dump();
	else
		check_text();
	return 0;
}

static void handle_sigterm(int)
{
	stopped = 1;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "%s", usage);
	signal(SIGTERM, handle_sigterm);
	do
		nftw(argv[1], check_file, 8, 0);
	while (!stopped);
	printf("# files=%lu objects=%lu entries=%lu in_destroy=%lu replaced=%lu\n", counts.files,
	       counts.objects, counts.entries, counts.in_destroy, counts.replaced);
	return !counts.files;
}
