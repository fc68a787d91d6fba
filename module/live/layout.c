// SPDX-License-Identifier: GPL-2.0
/* BTF takes megabytes, so it is read once for all layouts that need it, and then freed. */
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "driver_structs.h"
#include "layout.h"

static struct qd_module_layout *const *core_layouts __ro_after_init;
static LIST_HEAD(driver_layouts);
static DEFINE_MUTEX(layouts_lock);

const struct qd_module_layout *qd_get_core_layout(unsigned int index)
{
	return core_layouts[index];
}

static int load_vmlinux(struct qd_btf_file *vmlinux)
{
	int err;

	if (vmlinux->data)
		return 0;
	err = qd_read_btf_file(vmlinux, QD_BUILT_IN) ?: qd_parse_btf_file(vmlinux, NULL);
	if (err)
		qd_free_btf_file(vmlinux);
	return err;
}

static void fill_layout(struct qd_module_layout *layout, const struct qd_btf *btf)
{
	if (layout->table)
		layout->mismatched_field =
			qd_locate_fields(layout->table, btf, &layout->sizes, layout->fields);
	if (layout->sizes.of[QD_CORE_QP].driver)
		qd_resolve_driver_structs(&layout->structs, btf, &layout->sizes);
}

/* The module's file is read before vmlinux, because it is often missing, which is quick to find. */
static int load_layout(struct qd_module_layout *layout, struct qd_btf_file *vmlinux)
{
	bool built_in = !strcmp(layout->module, QD_BUILT_IN);
	struct qd_btf_file module = {};
	int err = built_in ? 0 : qd_read_btf_file(&module, layout->module);

	if (!err)
		err = load_vmlinux(vmlinux);
	if (!err && !built_in)
		err = qd_parse_btf_file(&module, &vmlinux->btf);
	if (!err)
		fill_layout(layout, built_in ? &vmlinux->btf : &module.btf);
	qd_free_btf_file(&module);
	return err;
}

static void resolve_layout(struct qd_module_layout *layout, struct qd_btf_file *vmlinux)
{
	int err;

	if (layout->resolved)
		return;
	err = load_layout(layout, vmlinux);
	WRITE_ONCE(layout->err, err);
	/* Only invalid BTF is final. After -ENOENT or -ENOMEM, a later attempt may succeed. */
	if (!err || err == -EINVAL)
		smp_store_release(&layout->resolved, true); /* for qd_layout_is_resolved() */
}

void qd_resolve_layouts(void)
{
	struct qd_btf_file vmlinux = {};
	struct qd_module_layout *layout;

	if (mutex_lock_killable(&layouts_lock))
		return;
	for (size_t i = 0; core_layouts[i]; i++)
		resolve_layout(core_layouts[i], &vmlinux);
	list_for_each_entry(layout, &driver_layouts, link)
		resolve_layout(layout, &vmlinux);
	mutex_unlock(&layouts_lock);
	qd_free_btf_file(&vmlinux);
}

/* Runs before the first open of a file, which may happen when memory is short. */
static void resolve_in_background(struct work_struct *work)
{
	qd_resolve_layouts();
}

static DECLARE_WORK(resolve_work, resolve_in_background);

static struct qd_struct_sizes get_struct_sizes(const struct ib_device_ops *ops)
{
	return (struct qd_struct_sizes){ {
		[QD_CORE_DEVICE] = { sizeof(struct ib_device), QD_SIZE_NOT_REGISTERED },
		[QD_CORE_QP] = { sizeof(struct ib_qp), ops->size_ib_qp },
		[QD_CORE_CQ] = { sizeof(struct ib_cq), ops->size_ib_cq },
		[QD_CORE_SRQ] = { sizeof(struct ib_srq), ops->size_ib_srq },
		[QD_CORE_AH] = { sizeof(struct ib_ah), ops->size_ib_ah },
		[QD_CORE_MR] = { sizeof(struct ib_mr), QD_SIZE_NOT_REGISTERED },
	} };
}

static struct qd_module_layout *create_layout(const char *module, const struct ib_device_ops *ops,
					      const struct qd_field_table *table)
{
	size_t fields_size = table ? table->count * sizeof(struct qd_field_location) : 0;
	struct qd_module_layout *layout = kzalloc(sizeof(*layout) + fields_size, GFP_KERNEL);

	if (!layout)
		return NULL;
	strscpy(layout->module, module, sizeof(layout->module));
	layout->table = table;
	layout->fields = (struct qd_field_location *)(layout + 1);
	layout->sizes = get_struct_sizes(ops);
	list_add(&layout->link, &driver_layouts);
	queue_work(qd_unbound_wq, &resolve_work);
	return layout;
}

static struct qd_module_layout *find_layout(const char *module)
{
	struct qd_module_layout *layout;

	list_for_each_entry(layout, &driver_layouts, link)
		if (!strcmp(layout->module, module))
			return layout;
	return NULL;
}

struct qd_module_layout *qd_layout_get(const struct ib_device *ib,
				       const struct qd_field_table *table)
{
	const char *module = ib->ops.owner ? ib->ops.owner->name : QD_BUILT_IN;
	struct qd_module_layout *layout;

	mutex_lock(&layouts_lock);
	layout = ib->ops.owner ? find_layout(module) : NULL;
	if (!layout)
		layout = create_layout(module, &ib->ops, table);
	if (layout)
		layout->user_count++;
	mutex_unlock(&layouts_lock);
	return layout;
}

void qd_layout_put(struct qd_module_layout *layout)
{
	mutex_lock(&layouts_lock);
	if (layout && !--layout->user_count) {
		list_del(&layout->link);
		qd_free_driver_structs(&layout->structs);
		kfree(layout);
	}
	mutex_unlock(&layouts_lock);
}

/*
 * A different build of a core module may be loaded under the same name. Until it is live it has no
 * objects, so nothing reads its fields. A driver's layout is freed with its last device instead.
 */
static int handle_module_event(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	for (size_t i = 0; state != MODULE_STATE_LIVE && core_layouts[i]; i++) {
		if (strcmp(core_layouts[i]->module, module->name))
			continue;
		mutex_lock(&layouts_lock);
		WRITE_ONCE(core_layouts[i]->resolved, false);
		mutex_unlock(&layouts_lock);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = handle_module_event };

void __init qd_layouts_init(struct qd_module_layout *const *layouts)
{
	core_layouts = layouts;
	register_module_notifier(&module_notifier);
}

void qd_layouts_exit(void)
{
	unregister_module_notifier(&module_notifier);
	cancel_work_sync(&resolve_work);
}
