// SPDX-License-Identifier: GPL-2.0
/* The `layout` file: the location of each private field in BTF, or why it was not found. */
#include "layout_file.h"
#include "live/devices.h"
#include "shared/format/print.h"

static const char *describe_btf_error(int err)
{
	switch (err) {
	case 0:
		return "not read yet";
	case -ENOENT:
		return "no BTF in /sys/kernel/btf: the module is not loaded, or was built without BTF";
	case -EINVAL:
		return "BTF is invalid, or was built for another kernel";
	case -ENOMEM:
		return "out of memory while reading BTF";
	default:
		return "cannot read BTF";
	}
}

static const char *describe_field_error(int err)
{
	switch (err) {
	case -ENOENT:
		return "no such field, or no struct of the size that the driver registered";
	case -ERANGE:
		return "unexpected size";
	case -ENOTUNIQ:
		return "several structs match";
	default:
		return "invalid BTF";
	}
}

static void put_field(struct qd_buf *buf, const struct qd_field_spec *spec,
		      const struct qd_field_location *location)
{
	char text[40];

	qd_puts(buf, "  ");
	qd_puts(buf, spec->root);
	qd_puts(buf, *spec->path ? ":" : "");
	qd_puts(buf, spec->path);
	if (location->err) {
		qd_puts(buf, spec->optional ? " absent: " : " missing: ");
		qd_puts(buf, describe_field_error(location->err));
	} else {
		snprintf(text, sizeof(text), " offset=%d size=%u", location->offset,
			 location->size);
		qd_puts(buf, text);
	}
	qd_putc(buf, '\n');
}

static const char *describe_struct_error(int err)
{
	switch (err) {
	case -ENOENT:
		return "no struct embeds it, or none of the size that the driver registered";
	case -E2BIG:
		return "too large to show";
	case -ENOMEM:
		return "out of memory";
	default:
		return describe_field_error(err);
	}
}

static void put_driver_struct(struct qd_buf *buf, const struct qd_driver_struct *driver_struct)
{
	qd_puts(buf, "  driver's ");
	qd_puts(buf, driver_struct->core_name);
	if (driver_struct->flat) {
		qd_puts(buf, " size=");
		qd_put_dec(buf, driver_struct->flat->size);
	} else {
		qd_puts(buf, " absent: ");
		qd_puts(buf, describe_struct_error(driver_struct->err));
	}
	qd_putc(buf, '\n');
}

static void put_layout(struct qd_buf *buf, const struct qd_module_layout *layout)
{
	bool is_resolved = qd_layout_is_resolved(layout) && !layout->err;
	const char *mismatched_field =
		READ_ONCE(layout->mismatched_field); /* changed by a reload */

	qd_put_escaped(buf, layout->module);
	qd_puts(buf, ": ");
	if (!is_resolved) {
		qd_puts(buf, describe_btf_error(READ_ONCE(layout->err)));
	} else if (mismatched_field) {
		qd_puts(buf, "not used: BTF mismatch at ");
		qd_puts(buf, mismatched_field);
	} else {
		qd_puts(buf, layout->table ? "ok" : "no reader for this driver's rings");
	}
	qd_putc(buf, '\n');
	for (size_t type = 0; is_resolved && type < ARRAY_SIZE(layout->structs.of); type++)
		if (layout->structs.of[type].core_name)
			put_driver_struct(buf, &layout->structs.of[type]);
	for (unsigned int i = 0; is_resolved && layout->table && i < layout->table->count; i++)
		put_field(buf, &layout->table->specs[i], &layout->fields[i]);
}

static void emit_layouts(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_live_device *dev = qd_lock_device(file->target.device);

	if (!dev)
		return;
	put_layout(buf, dev->layout);
	qd_unlock_device(dev);
	for (unsigned int i = 0; qd_get_core_layout(i); i++)
		put_layout(buf, qd_get_core_layout(i));
}

const struct qd_file_ops qd_layout_file = { .emit = emit_layouts };
