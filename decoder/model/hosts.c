// SPDX-License-Identifier: GPL-2.0
#include "hosts.h"

#include "adapter_counters.h"
#include "build.h"
#include "node.h"
#include "util/message.h"

/* These bound the time that merging takes on crafted input. No real host reaches them. */
static constexpr size_t MAX_MERGED_DEVS = 4096; /* devices are matched by linear search */
static constexpr int MAX_SUPPLEMENTS = 64; /* tables are sorted after each one */
static constexpr size_t MAX_PORTS = 256; /* QPs with one number are searched linearly */

/* How much of a host a dump covers, in increasing order. */
enum scope {
	SCOPE_SUPPLEMENT,
	SCOPE_SOME_OBJECTS,
	SCOPE_ONE_DEVICE,
	SCOPE_HOST
};

static enum scope get_scope(const struct qd_sample *dump)
{
	if (dump->header.supplement)
		return SCOPE_SUPPLEMENT;
	if (dump->header.partial)
		return SCOPE_SOME_OBJECTS;
	return dump->header.one_device ? SCOPE_ONE_DEVICE : SCOPE_HOST;
}

static size_t count_objects(const struct qd_sample *dump)
{
	const struct qd_dev *dev;
	size_t count = 0;

	qd_for_each(dev, &dump->devs)
		for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
			count += dev->tables[type].count;
	return count;
}

static int compare_identities(const struct qd_sample *a, const struct qd_sample *b)
{
	return strcmp(a->header.boot_id ?: "", b->header.boot_id ?: "") ?:
		       qd_compare_numbers(a->header.uptime_ns, b->header.uptime_ns) ?:
		       qd_compare_numbers(get_scope(b), get_scope(a))		    ?:
		       qd_compare_numbers(a->header.time_ns, b->header.time_ns);
}

/* Of two copies of a dump, the less damaged or more complete one sorts first. */
static int compare_dumps(const void *left, const void *right)
{
	const struct qd_sample *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_identities(a, b)								?:
		       qd_compare_numbers(qd_is_damaged(&a->damage), qd_is_damaged(&b->damage)) ?:
		       qd_compare_numbers(count_objects(b), count_objects(a));
}

static int compare_hosts(const void *left, const void *right)
{
	const struct qd_host *a = *(void *const *)left, *b = *(void *const *)right;

	return strverscmp(qd_get_host_name(a), qd_get_host_name(b)) ?:
		       qd_compare_numbers(a->newest->header.time_ns, b->newest->header.time_ns);
}

/* Returns the slot in @dev's table that holds the counterpart of @object, or nullptr. */
static void **find_object_slot(const struct qd_dev *dev, const union qd_record *object)
{
	enum qd_record_type type = qd_get_record_type(object);
	qd_record_list candidates = qd_find_objects(dev, type, object->object.id);

	for (size_t i = 0; i < candidates.count && i < MAX_PORTS; i++) {
		const union qd_record *other = candidates.items[i];

		if (candidates.count == 1 || type != QD_REC_QP || other->qp.port == object->qp.port)
			return &candidates.items[i];
	}
	return nullptr;
}

static void *unshare_object(struct qd_model *model, void **slot)
{
	const struct qd_record_node *node = qd_get_record_node(*slot);

	if (node->is_shared) {
		*slot = qd_copy_record(model, qd_find_schema(node->type), *slot);
		qd_link_node(qd_get_record_node(*slot), qd_get_next_node(node));
	}
	return *slot;
}

/*
 * Fields of @from replace those of @to. Its attached records are linked first, so lookups prefer
 * them.
 */
static void merge_object(void *to, void *from)
{
	struct qd_record_node *node = qd_get_record_node(to), *last = qd_get_record_node(from);

	qd_record_merge(qd_find_schema(node->type), to, from);
	while (last->next)
		last = qd_get_next_node(last);
	qd_link_node(last, qd_get_next_node(node));
	qd_link_node(node, qd_get_next_node(qd_get_record_node(from)));
	if (node->type == QD_REC_QP)
		qd_check_adapter_counters(to);
}

/* Leaves in @from only the objects that @to does not have. */
static void merge_objects(struct qd_model *model, struct qd_dev *to, qd_record_list *from)
{
	size_t count = 0;
	void *object;

	qd_for_each(object, from) {
		void **existing = find_object_slot(to, object);

		if (existing)
			merge_object(unshare_object(model, existing), object);
		else
			from->items[count++] = object;
	}
	from->count = count;
}

/* Ports are listed in order, starting at 1, or at 0 on a switch. */
static struct qd_port *find_port(const qd_record_list *ports, u32 number)
{
	for (size_t i = number ? number - 1 : 0; i <= number && i < ports->count; i++)
		if (((struct qd_port *)ports->items[i])->port == number)
			return ports->items[i];
	return nullptr;
}

/* Leaves in @from only the ports that @to does not have. */
static void merge_ports(qd_record_list *to, qd_record_list *from)
{
	struct qd_port *port;
	size_t count = 0;

	qd_for_each(port, from) {
		struct qd_port *existing = find_port(to, port->port);

		if (existing)
			qd_record_merge(&qd_port_schema, existing, port);
		else
			from->items[count++] = port;
	}
	from->count = count;
}

static int compare_gid_indexes(const struct qd_port_gid *a, const struct qd_port_gid *b)
{
	return qd_compare_numbers(a->port, b->port) ?:
						      qd_compare_numbers(a->gid_index, b->gid_index);
}

/* Leaves in @from only the GIDs that @to does not have. Dumps list them by port and index. */
static void merge_gids(qd_record_list *to, qd_record_list *from)
{
	size_t count = 0, index = 0;
	struct qd_port_gid *gid;

	qd_for_each(gid, from) {
		while (index < to->count && compare_gid_indexes(to->items[index], gid) < 0)
			index++;
		if (index < to->count && !compare_gid_indexes(to->items[index], gid))
			qd_record_merge(&qd_port_gid_schema, to->items[index], gid);
		else
			from->items[count++] = gid;
	}
	from->count = count;
}

static void append_tables(qd_record_list *to, const qd_record_list *from)
{
	void *record;

	for (size_t type = 0; type < QD_RECORD_TYPES; type++)
		qd_for_each(record, &from[type])
			qd_append(&to[type], record);
	qd_sort_tables(to);
}

static void merge_dev(struct qd_model *model, struct qd_sample *sample, struct qd_dev *from)
{
	struct qd_dev *to = nullptr;

	if (sample->devs.count < MAX_MERGED_DEVS)
		to = (struct qd_dev *)qd_find_dev(sample, from->info.name);
	to = to ?: qd_add_dev(model, sample);
	qd_record_merge(&qd_device_schema, &to->info, &from->info);
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		merge_objects(model, to, &from->tables[type]);
	merge_ports(&to->tables[QD_REC_PORT], &from->tables[QD_REC_PORT]);
	merge_gids(&to->tables[QD_REC_PORT_GID], &from->tables[QD_REC_PORT_GID]);
	append_tables(to->tables, from->tables);
}

static void merge_dump(struct qd_model *model, struct qd_sample *sample, struct qd_sample *from)
{
	struct qd_dev *dev;

	qd_for_each(dev, &from->devs)
		merge_dev(model, sample, dev);
	append_tables(sample->tables, from->tables);
	if (from->header.supplement)
		return;
	sample->damage.bytes += from->damage.bytes;
	sample->damage.frames += from->damage.frames;
	sample->damage.records += from->damage.records;
	sample->damage.end_missing |= from->damage.end_missing;
}

/* A supplement extends the preceding @sample, as does the dump of one device that @sample lacks. */
static bool extends_sample(const struct qd_sample *dump, const struct qd_sample *sample)
{
	if (get_scope(dump) == SCOPE_SUPPLEMENT)
		return true;
	return get_scope(dump) == get_scope(sample) && get_scope(dump) != SCOPE_HOST &&
	       dump->devs.count == 1 && sample->devs.count < MAX_MERGED_DEVS &&
	       !qd_find_dev(sample, dump->devs.items[0]->info.name);
}

static void add_to_host(struct qd_model *model, struct qd_host *host, struct qd_sample *dump)
{
	struct qd_sample *last = nullptr;

	if (host->samples.count)
		last = host->samples.items[host->samples.count - 1];
	if (last && extends_sample(dump, last)) {
		merge_dump(model, last, dump);
		return;
	}
	if (last && get_scope(last) == SCOPE_SUPPLEMENT) {
		merge_dump(model, dump, last);
		host->samples.count--;
	}
	dump->host = host;
	qd_append(&host->samples, dump);
	if (host->newest && get_scope(dump) < get_scope(host->newest))
		return;
	host->newest = dump;
	host->name = dump->header.hostname;
}

/* @supplement_count is the number of consecutive supplements so far. */
static bool exceeds_supplement_limit(struct qd_model *model, const struct qd_sample *dump,
				     size_t *supplement_count)
{
	*supplement_count = dump->header.supplement ? *supplement_count + 1 : 0;
	if (*supplement_count == MAX_SUPPLEMENTS + 1) {
		qd_print_error("%s: a sample has more than the limit of %d supplements",
			       dump->source, MAX_SUPPLEMENTS);
		model->damaged = true;
	}
	return *supplement_count > MAX_SUPPLEMENTS;
}

/* Ranks and jobs are collected once for two samples. */
static void inherit_jobs(const struct qd_host *host)
{
	struct qd_owner *owner;

	for (size_t i = 1; i < host->samples.count; i++) {
		qd_for_each(owner, &host->samples.items[i]->tables[QD_REC_OWNER]) {
			const struct qd_owner *previous =
				qd_find_owner(host->samples.items[i - 1], owner->pid);

			if (!previous || previous->start_ns != owner->start_ns)
				continue;
			if (qd_has(previous, rank) && !qd_has(owner, rank))
				qd_set(owner, rank, previous->rank);
			if (previous->job && !owner->job)
				qd_set(owner, job, previous->job);
		}
	}
}

void qd_model_finish(struct qd_model *model)
{
	struct qd_sample *dump, *previous = nullptr;
	struct qd_host *host = nullptr;
	size_t supplement_count = 0;

	qd_sort(&model->dumps, compare_dumps);
	qd_for_each(dump, &model->dumps) {
		const char *boot_id = dump->header.boot_id;

		if (!boot_id || !previous || boot_id != previous->header.boot_id) {
			host = qd_arena_alloc(&model->arena, sizeof(*host));
			qd_append(&model->hosts, host);
			supplement_count = 0;
		} else if (!compare_identities(dump, previous) ||
			   exceeds_supplement_limit(model, dump, &supplement_count)) {
			continue;
		}
		qd_sort_dump(dump);
		add_to_host(model, host, dump);
		previous = dump;
	}
	qd_for_each(host, &model->hosts)
		inherit_jobs(host);
	qd_sort(&model->hosts, compare_hosts);
}
