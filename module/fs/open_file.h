/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of an open file. It holds only copies, with no lock or reference, so a process that
 * stops reading blocks nothing.
 */
#ifndef QD_FS_OPEN_FILE_H
#define QD_FS_OPEN_FILE_H

#include <linux/fs.h>

#include "live/snapshots.h"

/* The device, object or ring that a file describes. Members that do not apply are 0. */
struct qd_file_target {
	u16 device;
	enum qd_record_type type;
	enum qd_ring_kind ring;
	u32 id;
};

struct qd_open_file {
	const struct qd_file_ops *ops;
	struct qd_file_target target;
	loff_t index; /* of the current item, from 0 */
	int status; /* the last result of ops->advance() */
	bool started;

	/* The members below are zeroed on rewind. */
	struct qd_snapshot snapshot;
	const struct qd_ring_chunk *chunk; /* set if the current item continues a ring */
	u64 state[]; /* ops->state_size bytes of private state */
};

/* A file is a sequence of items, as in seq_file. */
struct qd_file_ops {
	/*
	 * Copies the next item. Returns 1, 0 at the end of the file, or a negative errno. NULL if
	 * the file has a single item.
	 */
	int (*advance)(struct qd_open_file *file);
	/* Formats the current item. Called again with a larger @buf after an overflow. */
	void (*emit)(struct qd_open_file *file, struct qd_buf *buf);
	size_t state_size;
	bool large_buffer;
};

int qd_open_file_create(struct file *vfs_file, const struct qd_file_ops *ops,
			struct qd_file_target target);
int qd_open_file_release(struct inode *inode, struct file *vfs_file);

/*
 * Copies the next object of file->snapshot.type in order of id, or the first one if @first is set.
 * Returns the result of qd_take_snapshot().
 */
int qd_snapshot_next_object(struct qd_open_file *file, bool first);

#endif
