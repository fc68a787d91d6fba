/* SPDX-License-Identifier: GPL-2.0 */
/* The names of kernel functions, which the output gives in place of their addresses. */
#ifndef QD_SHARED_SNAPSHOT_SYMBOLS_H
#define QD_SHARED_SNAPSHOT_SYMBOLS_H

#include "shared/target.h"

/* The latest lookups. A ring has few distinct handlers, and many entries for each. */
struct qd_symbol_cache {
	struct {
		qd_addr_t function;
		char name[QD_SYMBOL_MAX];
	} entries[8];
	unsigned int next;
};

/* Returns NULL unless a symbol starts at @function. The name is valid until the next call. */
const char *qd_get_function_name(struct qd_symbol_cache *cache, qd_addr_t function);

/* The same for the done() handler of the struct ib_cqe at @cqe, which may have been freed. */
const char *qd_get_cqe_handler_name(struct qd_symbol_cache *cache, qd_addr_t cqe);

#endif
