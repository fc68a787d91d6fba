// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "btf_file.h"
#include "compat/compat.h"

#define BTF_DIRECTORY "/sys/kernel/btf/"
#define MAX_BTF_SIZE SZ_64M

/* Relative to the host's root, because a container may have mounted anything there. */
static struct file *open_btf(const char *module)
{
	char name[sizeof(BTF_DIRECTORY) + MODULE_NAME_LEN];
	struct file *file;
	struct path root;

	snprintf(name, sizeof(name), BTF_DIRECTORY "%s", module);
	get_fs_root(qd_host_fs, &root);
	file = file_open_root(&root, name, O_RDONLY, 0);
	path_put(&root);
	return file;
}

static int read_contents(struct qd_btf_file *btf, struct file *file)
{
	loff_t size = i_size_read(file_inode(file)), position = 0;

	if (size <= 0 || size > MAX_BTF_SIZE)
		return -EINVAL;
	btf->size = size;
	btf->data = kvmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!btf->data)
		return -ENOMEM;
	while (position < size) {
		ssize_t count = kernel_read(file, btf->data + position, size - position, &position);

		if (count <= 0)
			return count ?: -EIO;
	}
	return 0;
}

/* Not with kernel_read_file(): the IPE security module warns about any id that it does not know. */
int qd_read_btf_file(struct qd_btf_file *btf, const char *module)
{
	struct file *file = open_btf(module);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	err = read_contents(btf, file);
	filp_close(file, NULL);
	return err;
}

int qd_parse_btf_file(struct qd_btf_file *file, const struct qd_btf *base)
{
	file->index = kvmalloc_array(qd_btf_get_index_len(file->size), sizeof(*file->index),
				     GFP_KERNEL | __GFP_NOWARN);
	if (!file->index)
		return -ENOMEM;
	return qd_btf_parse(&file->btf, base, file->data, file->size, file->index);
}

void qd_free_btf_file(struct qd_btf_file *file)
{
	kvfree(file->data);
	kvfree(file->index);
	*file = (struct qd_btf_file){};
}
