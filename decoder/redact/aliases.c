// SPDX-License-Identifier: GPL-2.0
#include "aliases.h"

#include <search.h>
#include <stdio.h>

/* Uses the sort order of the model, so that redaction does not reorder the findings. */
static int compare_names(const void *left, const void *right)
{
	const struct qd_alias *a = left, *b = right;

	return qd_compare_numbers(a->privacy, b->privacy) ?:
		       (a->privacy == QD_PRIVATE_HOST ? strverscmp : strcmp)(a->name, b->name);
}

const char *qd_get_alias(struct qd_alias_table *table, enum qd_privacy_class privacy,
			 const char *prefix, const char *name)
{
	struct qd_alias search_key = { privacy, name, prefix, prefix };
	struct qd_alias **found =
		qd_check_allocation(tsearch(&search_key, &table->tree, compare_names));

	if (*found == &search_key) {
		search_key.name = qd_arena_copy(&table->arena, name, strlen(name) + 1);
		*found = qd_arena_copy(&table->arena, &search_key, sizeof(search_key));
		qd_append(&table->list, *found);
	}
	return (*found)->alias;
}

static int compare_prefixes(const void *left, const void *right)
{
	const struct qd_alias *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->prefix, b->prefix) ?: compare_names(a, b);
}

/* Numbers are zero-padded, so that the aliases sort like the names. */
static void assign_numbers(struct qd_alias_table *table, struct qd_alias **group, size_t count)
{
	int width = snprintf(nullptr, 0, "%zu", count);

	for (size_t i = 0; i < count; i++) {
		char *alias = qd_asprintf("%s%0*zu", group[i]->prefix, width, i + 1);

		group[i]->alias = qd_arena_copy(&table->arena, alias, strlen(alias) + 1);
		free(alias);
	}
}

void qd_alias_table_finalize(struct qd_alias_table *table)
{
	struct qd_alias **list = table->list.items;

	qd_sort(&table->list, compare_prefixes);
	for (size_t first = 0, end = 0; first < table->list.count; first = end) {
		while (end < table->list.count && !strcmp(list[end]->prefix, list[first]->prefix))
			end++;
		assign_numbers(table, list + first, end - first);
	}
}

void qd_alias_table_free(struct qd_alias_table *table)
{
	tdestroy(table->tree, qd_free_nothing);
	free(table->list.items);
	qd_arena_free(&table->arena);
}
