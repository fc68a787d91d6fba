// SPDX-License-Identifier: GPL-2.0
/*
 * Automounts the tree on its debugfs directory on first access, as tracefs does. A mount holds a
 * module reference, so an unused mount expires.
 */
#include <linux/debugfs.h>
#include <linux/fs_context.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "filesystem.h"
#include "mount.h"

/* mark_mounts_for_expiry() marks an unused mount on one call and unmounts it on the next. */
#define EXPIRY_INTERVAL (HZ / 2)

static struct dentry *mount_point;
static LIST_HEAD(mounts);

static void expire_mounts(struct work_struct *work)
{
	mark_mounts_for_expiry(&mounts);
	if (!list_empty(&mounts))
		schedule_delayed_work(to_delayed_work(work), EXPIRY_INTERVAL);
}

static DECLARE_DELAYED_WORK(expiry_work, expire_mounts);

static struct vfsmount *create_mount(struct dentry *dentry)
{
	struct fs_context *context = fs_context_for_submount(&qd_fs_type, dentry);
	struct vfsmount *mount;

	if (IS_ERR(context))
		return ERR_CAST(context);
	mount = fc_mount(context);
	put_fs_context(context);
	if (IS_ERR(mount))
		return mount;
	if (QD_AUTOMOUNT_TWO_REFERENCES)
		mntget(mount); /* prevents expiry until the caller has attached it */
	mnt_set_expiry(mount, &mounts);
	schedule_delayed_work(&expiry_work, EXPIRY_INTERVAL);
	return mount;
}

static struct vfsmount *automount_tree(struct dentry *dentry, void *data)
{
	struct vfsmount *mount;

	if (!try_module_get(THIS_MODULE))
		return ERR_PTR(-ENOENT);
	mount = create_mount(dentry);
	module_put(THIS_MODULE);
	return mount;
}

int __init qd_mount_init(void)
{
	mount_point = debugfs_create_automount(KBUILD_MODNAME, NULL, automount_tree, NULL);
	return PTR_ERR_OR_ZERO(mount_point);
}

void qd_mount_exit(void)
{
	debugfs_remove(mount_point);
	/*
	 * debugfs_remove() does not wait for a task that is entering or leaving automount_tree().
	 */
	synchronize_rcu_tasks();
	cancel_delayed_work_sync(&expiry_work);
	/* Dentries and inodes are freed after a grace period. */
	rcu_barrier();
}
