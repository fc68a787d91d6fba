/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. The HAVE_ macros come from the probes file. */
#ifndef QD_COMPAT_COMPAT_H
#define QD_COMPAT_COMPAT_H

#include <linux/device.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/version.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

/* Private to the RDMA core. live/restrack.c checks it against BTF. */
struct rdma_restrack_root {
	struct xarray xa;
	u32 next_id;
};

/* Whether a destroy calls the driver, which frees the rings, before it removes the restrack entry. */
#ifdef HAVE_RESTRACK_BEGIN_DEL
#define QD_RESTRACK_DEL_AFTER_FREE false
#else
#define QD_RESTRACK_DEL_AFTER_FREE true
#endif

#ifdef HAVE_CLASS_INTERFACE_ARG
#define QD_CLASS_CALLBACK(name, dev) name(struct device *dev, struct class_interface *interface)
#else
#define QD_CLASS_CALLBACK(name, dev) name(struct device *dev)
#endif

static inline void qd_inode_init_times(struct inode *inode)
{
#ifdef HAVE_SIMPLE_INODE_INIT_TS
	simple_inode_init_ts(inode);
#else
	inode->i_atime = current_time(inode);
	inode->i_mtime = inode->i_atime;
	inode->i_ctime = inode->i_atime;
#endif
}

#ifdef HAVE_REVALIDATE_NAME
#define QD_REVALIDATE(name, child, flags)                                              \
	name(struct inode *parent, const struct qstr *component, struct dentry *child, \
	     unsigned int flags)
#else
#define QD_REVALIDATE(name, child, flags) name(struct dentry *child, unsigned int flags)
#endif

static inline void qd_set_dentry_operations(struct super_block *sb,
					    const struct dentry_operations *operations)
{
#ifdef HAVE_SET_DEFAULT_D_OP
	set_default_d_op(sb, operations);
#else
	sb->s_d_op = operations;
#endif
}

/*
 * Whether an automount must return its mount with a second reference. No header or symbol shows it.
 * A backport makes this test fail safely: an extra reference leaks a mount, a missing one is a BUG().
 */
#define QD_AUTOMOUNT_TWO_REFERENCES (LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0))

/* The fs_struct that has the host's root. Newer kernels give kernel threads an empty root. */
#ifdef HAVE_USERSPACE_INIT_FS
#define qd_host_fs userspace_init_fs
#else
#define qd_host_fs (init_task.fs)
#endif

#ifdef HAVE_SYSTEM_DFL_WQ
#define qd_unbound_wq system_dfl_wq
#else
#define qd_unbound_wq system_unbound_wq
#endif

/* The event handler of the QP's user, which newer kernels wrap in one of the core's. */
#ifdef HAVE_QP_REGISTERED_HANDLER
#define qd_qp_event_handler(qp) ((qp)->registered_event_handler)
#else
#define qd_qp_event_handler(qp) ((qp)->event_handler)
#endif

/* Some architectures load modules into a separate range, for which is_vmalloc_addr() is false. */
#ifdef MODULES_VADDR
#define qd_is_module_addr(address) \
	((unsigned long)(address) >= MODULES_VADDR && (unsigned long)(address) < MODULES_END)
#else
#define qd_is_module_addr(address) false
#endif

#ifdef CONFIG_CGROUPS
#define qd_in_frozen_cgroup(task) ((task)->frozen)
#else
#define qd_in_frozen_cgroup(task) false
#endif

#endif
