// SPDX-License-Identifier: GPL-2.0
/*
 * The tree as a file system. Ordinary debugfs nodes would cost kilobytes per object, and would have
 * to be updated on every create and destroy. Here an inode has no private data: i_ino encodes its
 * struct qd_fs_node.
 */
#include <linux/fs_context.h>
#include <linux/namei.h>
#include <linux/security.h>
#include <linux/seq_file.h>

#include "compat/compat.h"
#include "filesystem.h"
#include "tree.h"

#define QD_FS_MAGIC 0x71646d70 /* "qdmp" */
#define DOT_ENTRY_COUNT 2

static_assert(sizeof_field(struct inode, i_ino) == sizeof(u64), "i_ino must have 64 bits");

static u64 encode_inode_number(struct qd_fs_node node)
{
	return (u64)node.id << 32 | (u32)node.device << 16 | node.row << 1 | 1;
}

static struct qd_fs_node get_inode_node(const struct inode *inode)
{
	u64 number = inode->i_ino;

	return (struct qd_fs_node){ .id = number >> 32,
				    .device = number >> 16,
				    .row = number >> 1 };
}

/* Applies debugfs's lockdown check, and requires CAP_NET_ADMIN in the initial user namespace. */
static int check_access(void)
{
	int err = security_locked_down(LOCKDOWN_DEBUGFS);

	if (err)
		return err;
	return capable(CAP_NET_ADMIN) ? 0 : -EACCES;
}

static int file_open(struct inode *inode, struct file *file)
{
	struct qd_fs_node node = get_inode_node(inode);

	return check_access() ?:
				qd_open_file_create(file, qd_get_node_file_ops(node),
						    qd_get_node_target(node));
}

static const struct file_operations file_operations = {
	.owner = THIS_MODULE,
	.open = file_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = qd_open_file_release,
};

static int directory_iterate(struct file *file, struct dir_context *context)
{
	struct qd_fs_node parent = get_inode_node(file_inode(file)), child;
	char name[QD_FS_NAME_MAX];
	u64 position;

	if (!dir_emit_dots(file, context))
		return 0;
	position = context->pos - DOT_ENTRY_COUNT;
	while (qd_find_next_child(parent, &position, &child, name)) {
		context->pos = position + DOT_ENTRY_COUNT;
		if (!dir_emit(context, name, strlen(name), encode_inode_number(child),
			      qd_get_node_file_ops(child) ? DT_REG : DT_DIR))
			break;
		context->pos = ++position + DOT_ENTRY_COUNT;
		cond_resched();
	}
	return 0;
}

static const struct file_operations directory_operations = {
	.owner = THIS_MODULE,
	.read = generic_read_dir,
	.iterate_shared = directory_iterate,
	.llseek = default_llseek,
};

static const struct inode_operations directory_inode_operations;

static struct inode *create_inode(struct super_block *sb, struct qd_fs_node node)
{
	struct inode *inode = new_inode(sb);

	if (!inode)
		return NULL;
	inode->i_ino = encode_inode_number(node);
	qd_inode_init_times(inode);
	if (qd_get_node_file_ops(node)) {
		inode->i_mode = S_IFREG | 0400;
		inode->i_fop = &file_operations;
	} else {
		inode->i_mode = S_IFDIR | 0500;
		inode->i_fop = &directory_operations;
		inode->i_op = &directory_inode_operations;
	}
	return inode;
}

static struct dentry *directory_lookup(struct inode *directory, struct dentry *dentry,
				       unsigned int flags)
{
	struct qd_fs_node child;
	struct inode *inode;

	if (!qd_lookup_child(get_inode_node(directory), dentry->d_name.name, &child))
		return ERR_PTR(-ENOENT);
	inode = create_inode(directory->i_sb, child);
	return inode ? d_splice_alias(inode, dentry) : ERR_PTR(-ENOMEM);
}

static const struct inode_operations directory_inode_operations = {
	.lookup = directory_lookup,
};

static int QD_REVALIDATE(revalidate_dentry, dentry, flags)
{
	if (flags & LOOKUP_RCU)
		return -ECHILD;
	return d_inode(dentry) &&
	       qd_is_node_valid(get_inode_node(d_inode(dentry)), dentry->d_name.name);
}

/* Dentries are not cached, so an idle tree uses no memory. */
static int always_delete(const struct dentry *dentry)
{
	return 1;
}

static const struct dentry_operations dentry_operations = {
	.d_revalidate = revalidate_dentry,
	.d_delete = always_delete,
};

static const struct super_operations super_operations = {
	.statfs = simple_statfs,
};

static int fill_super(struct super_block *sb, struct fs_context *context)
{
	sb->s_magic = QD_FS_MAGIC;
	sb->s_flags |= SB_RDONLY;
	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_op = &super_operations;
	qd_set_dentry_operations(sb, &dentry_operations);
	sb->s_root = d_make_root(create_inode(sb, QD_FS_ROOT_NODE));
	return sb->s_root ? 0 : -ENOMEM;
}

static int get_tree(struct fs_context *context)
{
	return get_tree_nodev(context, fill_super);
}

static int reconfigure_readonly(struct fs_context *context)
{
	context->sb_flags |= SB_RDONLY;
	return 0;
}

static const struct fs_context_operations context_operations = {
	.get_tree = get_tree,
	.reconfigure = reconfigure_readonly,
};

static int init_context(struct fs_context *context)
{
	context->ops = &context_operations;
	return 0;
}

struct file_system_type qd_fs_type = {
	.owner = THIS_MODULE,
	.name = KBUILD_MODNAME,
	.init_fs_context = init_context,
	.kill_sb = kill_anon_super,
};
