/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The contents of all dumps that were read: hosts, their samples, each sample's devices, and a
 * table of records for each type. Records neither move nor change between qd_model_finish() and
 * qd_model_free().
 *
 * Any field may be absent: test it with qd_has(). An absent string is nullptr. Equal strings in one
 * model have the same address, and an object that is identical in two samples may too.
 */
#ifndef QD_MODEL_MODEL_H
#define QD_MODEL_MODEL_H

#include "shared/format/entry.h"
#include "util/alloc.h"

/* QD_RECORD_TYPES is the highest record type plus 1. */
#define QD_RECORD_BOUND(number, NAME, name) char name[(number) + 1];
union qd_record_bounds {
	QD_RECORDS(QD_RECORD_BOUND)
};
constexpr size_t QD_RECORD_TYPES = sizeof(union qd_record_bounds);

/*
 * Pointers to records of one type: objects sorted by id, owners by pid, events by seq, and
 * others in dump order.
 *
 *	const struct qd_qp *qp;
 *
 *	qd_for_each(qp, &dev->tables[QD_REC_QP])
 */
typedef QD_VECTOR(void *) qd_record_list;

/* A ring and its entries, which stay encoded until qd_parse_next_entry() decodes one. */
struct qd_queue {
	union {
		/* ring.unavailable is QD_LOST_FROM_DUMP if some entries were lost. */
		struct qd_ring ring;

		/* Overlays ring.object and ring.piece, which are needed only while reading. */
		struct {
			u8 ring_bytes[offsetof(struct qd_ring, object)];
			u32 live_count; /* in the dump; the ring held ring.outstanding */
			u32 history_count;
			u32 live_len;
		};
	};
	u32 history_len;
	u8 entries[];
};

static_assert(offsetof(struct qd_ring_index, object) + 2 == sizeof(struct qd_ring_index),
	      "object and piece must be a ring's last fields");

struct qd_mr_key {
	u32 key;
	const struct qd_mr *mr;
};

typedef QD_VECTOR(struct qd_mr_key) qd_mr_keys;

/* A device's MRs by key, built on the first lookup. */
struct qd_key_index {
	qd_mr_keys lkeys, rkeys;
	bool built;
};

struct qd_dev {
	struct qd_device info;
	const struct qd_sample *sample;
	qd_record_list tables[QD_RECORD_TYPES]; /* the records of this device's frames */
	struct qd_key_index *keys;
};

/* What is missing from a damaged dump. */
struct qd_damage {
	u64 bytes; /* outside any valid frame */
	u64 frames; /* missing, by their sequence numbers */
	u64 records; /* malformed, in valid frames */
	bool header_missing;
	bool end_missing; /* an unknown number of further frames is missing */
};

/* A host at one time: a dump with its supplements, or one dump for each device. */
struct qd_sample {
	struct qd_header header;
	struct qd_end end;
	struct qd_damage damage;
	const char *source; /* the file's name */
	const struct qd_host *host;

	QD_VECTOR(struct qd_dev *) devs;
	qd_record_list tables[QD_RECORD_TYPES]; /* owners, and the records of frames of device 0 */
};

/* One boot of one machine. */
struct qd_host {
	const char *name; /* nullptr if the dump's header was lost */
	const struct qd_sample *newest; /* among the samples of the widest scope */

	QD_VECTOR(struct qd_sample *) samples; /* oldest first; at least one */
};

/* Initialize to zero, and fill with the functions of read/dump/read.h. */
struct qd_model {
	QD_VECTOR(struct qd_host *) hosts; /* by name */
	bool damaged; /* some input was damaged, which has been reported */
	bool skip_driver_structs; /* set before reading to omit the drivers' structs */

	/* Used only while building the model. */
	QD_VECTOR(struct qd_sample *) dumps;
	struct qd_arena arena;
	void *latest_dumps; /* tsearch() tree of each boot's latest dump */
	void *strings; /* tsearch() tree of the interned strings */
	const char *last_string;
	const struct qd_sample *first_redacted_dump;
};

void qd_model_free(struct qd_model *model);

/* Never nullptr. The names are not escaped. */
const char *qd_get_host_name(const struct qd_host *host);
const char *qd_get_dev_name(const struct qd_dev *dev);

bool qd_is_damaged(const struct qd_damage *damage);

/* Whether @sample lists every object that existed on its devices. */
bool qd_is_sample_complete(const struct qd_sample *sample);

/* Each lookup returns nullptr if nothing matches. */
const struct qd_dev *qd_find_dev(const struct qd_sample *sample, const char *name);
const struct qd_owner *qd_find_owner(const struct qd_sample *sample, u32 pid);
const void *qd_find_object(const struct qd_dev *dev, enum qd_record_type type, u32 id);
const struct qd_mr *qd_find_mr_by_lkey(const struct qd_dev *dev, u32 lkey);
const struct qd_mr *qd_find_mr_by_rkey(const struct qd_dev *dev, u32 rkey);

/* Returns a slice of the index: the MRs that may have @rkey of another capture. See memory_key.h. */
qd_mr_keys qd_find_rkeys_by_fingerprint(const struct qd_dev *dev, u32 rkey);

/* Returns a slice of the table. SMI and GSI QPs have the same @id on each port. */
qd_record_list qd_find_objects(const struct qd_dev *dev, enum qd_record_type type, u32 id);

/* Example: qd_find_referenced_object(dev, QD_REC_CQ, qp, send_cqn). */
#define qd_find_referenced_object(dev, type, record, field) \
	(qd_has(record, field) ? qd_find_object(dev, type, (record)->field) : nullptr)

/* @record must point into a model, not at a copy. */
enum qd_record_type qd_get_record_type(const void *record);
bool qd_is_attached(const void *record); /* to the object of its frame */

/* Return the next record in @record's frame, or the next of @type. Both skip owners. */
const void *qd_get_next_record(const void *record);
const void *qd_find_attached(const void *record, enum qd_record_type type);

/* Returns a ring of a QP, CQ or SRQ, or nullptr if the dump has none or @object is nullptr. */
const struct qd_queue *qd_find_queue(const void *object, enum qd_ring_kind kind);

/*
 * A queue's encoded entries, oldest first. Empty if @queue is nullptr.
 *
 *	struct qd_entry entry;
 *
 *	qd_for_each_entry(&entry, queue, qd_get_live_entries(queue))
 */
struct qd_blob qd_get_live_entries(const struct qd_queue *queue);
struct qd_blob qd_get_history_entries(const struct qd_queue *queue);

#define qd_for_each_entry(entry, queue, entries) \
	for (struct qd_blob rest_ = (entries);   \
	     rest_.len && qd_parse_next_entry(&rest_, &(queue)->ring, entry) > 0;)

#endif
