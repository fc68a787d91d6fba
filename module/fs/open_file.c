// SPDX-License-Identifier: GPL-2.0
/* Adapts struct qd_file_ops to seq_file. */
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "live/layout.h"
#include "open_file.h"

/* seq_file's default buffer of one page would cost a read() for every few objects. */
#define LARGE_BUFFER_SIZE SZ_64K

static size_t get_allocation_size(const struct qd_file_ops *ops)
{
	return sizeof(struct qd_open_file) + ops->state_size;
}

static void *get_current_item(struct qd_open_file *file)
{
	return file->status > 0 ? file : ERR_PTR(file->status);
}

static void advance_file(struct qd_open_file *file)
{
	cond_resched();
	if (fatal_signal_pending(current))
		file->status = -EINTR;
	else if (file->ops->advance)
		file->status = file->ops->advance(file);
	else
		file->status = !file->index;
}

static void rewind_file(struct qd_open_file *file)
{
	qd_snapshot_free_cache(&file->snapshot);
	if (file->started)
		memset(&file->snapshot, 0,
		       get_allocation_size(file->ops) - offsetof(struct qd_open_file, snapshot));
	file->started = true;
	file->index = 0;
	file->snapshot.device_key = file->target.device;
	file->snapshot.type = file->target.type;
	advance_file(file);
}

/* seq_file passes only two values of *@pos: the one at which it stopped, or 0. */
static void *file_seq_start(struct seq_file *seq, loff_t *pos)
{
	struct qd_open_file *file = seq->private;

	if (!*pos && (!file->started || file->index || file->status <= 0))
		rewind_file(file);
	return get_current_item(file);
}

static void *file_seq_next(struct seq_file *seq, void *item, loff_t *pos)
{
	struct qd_open_file *file = item;

	file->index = ++*pos;
	advance_file(file);
	return get_current_item(file);
}

static void file_seq_stop(struct seq_file *seq, void *item)
{
}

static int file_seq_show(struct seq_file *seq, void *item)
{
	struct qd_open_file *file = item;
	char *data;
	size_t size = seq_get_buf(seq, &data);
	/* Leave one byte unused: seq_file treats a full buffer as an overflow. */
	struct qd_buf buf = qd_buf_wrap(data, size ? size - 1 : 0);

	file->ops->emit(file, &buf);
	seq_commit(seq, buf.overflowed ? -1 : buf.len);
	return 0;
}

static const struct seq_operations file_seq_ops = {
	.start = file_seq_start,
	.next = file_seq_next,
	.stop = file_seq_stop,
	.show = file_seq_show,
};

int qd_open_file_create(struct file *vfs_file, const struct qd_file_ops *ops,
			struct qd_file_target target)
{
	struct qd_open_file *file = kvzalloc(get_allocation_size(ops), GFP_KERNEL_ACCOUNT);
	struct seq_file *seq;

	if (!file || seq_open(vfs_file, &file_seq_ops)) {
		kvfree(file);
		return -ENOMEM;
	}
	file->ops = ops;
	file->target = target;
	seq = vfs_file->private_data;
	seq->private = file;
	if (ops->large_buffer)
		seq->buf = kvmalloc(LARGE_BUFFER_SIZE, GFP_KERNEL_ACCOUNT);
	if (seq->buf)
		seq->size = LARGE_BUFFER_SIZE;
	qd_resolve_layouts();
	return 0;
}

int qd_open_file_release(struct inode *inode, struct file *vfs_file)
{
	const struct seq_file *seq = vfs_file->private_data;

	qd_snapshot_free_cache(&((struct qd_open_file *)seq->private)->snapshot);
	kvfree(seq->private);
	return seq_release(inode, vfs_file);
}

int qd_snapshot_next_object(struct qd_open_file *file, bool first)
{
	struct qd_snapshot *snapshot = &file->snapshot;

	if (!first && snapshot->id == U32_MAX)
		return -ENOENT;
	return qd_take_snapshot(snapshot, first ? 0 : snapshot->id + 1, U32_MAX);
}
