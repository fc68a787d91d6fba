// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"

#include "core_fields.h"

const char *qd_get_function_name(struct qd_symbol_cache *cache, qd_addr_t function)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(cache->entries) && cache->entries[i].function != function)
		i++;
	if (i == ARRAY_SIZE(cache->entries)) {
		i = cache->next++ % ARRAY_SIZE(cache->entries);
		cache->entries[i].function = function;
		qd_target_get_symbol(function, cache->entries[i].name);
	}
	return cache->entries[i].name[0] ? cache->entries[i].name : NULL;
}

/* A struct ib_cqe may be a module's static data, as some of RTRS's are. */
const char *qd_get_cqe_handler_name(struct qd_symbol_cache *cache, qd_addr_t cqe)
{
	uintptr_t handler;

	if (!qd_target_read_static(&handler,
				   qd_get_field_address(qd_core_fields, cqe, CORE_CQE_DONE),
				   sizeof(handler)))
		return NULL;
	return qd_get_function_name(cache, handler);
}
