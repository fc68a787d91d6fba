/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a device by name, for test modules. Newer kernels do not export such a function. */
#ifndef TEST_GET_DEVICE_H
#define TEST_GET_DEVICE_H

#include <rdma/ib_verbs.h>

static const char *search_name;
static struct ib_device *found_device;

static inline int get_device_if_name_matches(struct ib_device *ib)
{
	if (!strcmp(ib->name, search_name) && ib_device_try_get(ib))
		found_device = ib;
	return 0;
}

/* Returns NULL, or a device that the caller must release with ib_device_put(). */
static inline struct ib_device *test_get_device(const char *name)
{
	static struct ib_client client = { .name = KBUILD_MODNAME,
					   .add = get_device_if_name_matches };

	search_name = name;
	if (!ib_register_client(&client))
		ib_unregister_client(&client);
	return found_device;
}

#endif
