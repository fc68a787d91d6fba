// SPDX-License-Identifier: GPL-2.0
/* Finds objects in a struct device_output, and compares them with expected values. */
#include "device_output.h"

#include <stdio.h>
#include <string.h>

constexpr unsigned int MAX_PRINTED_DIFFERENCES = 10;
constexpr size_t TEXT_SIZE = 256;

struct comparison {
	bool is_text;
	char path[TEXT_SIZE];
	unsigned int difference_count;
};

/* Returns @value in the notation of the debugfs text files. The result may be in @buffer. */
static const char *format_value(const json_t *value, char buffer[TEXT_SIZE])
{
	const json_t *name;
	char *end = buffer;
	size_t i;

	if (json_is_integer(value)) {
		sprintf(buffer, "%lld", json_integer_value(value));
		return buffer;
	}
	if (json_is_boolean(value))
		return json_is_true(value) ? "yes" : "no";
	if (!json_is_array(value))
		return json_string_value(value) ?: "";
	json_array_foreach(value, i, name)
		end += sprintf(end, "|%s", json_string_value(name));
	return end == buffer ? "none" : buffer + 1;
}

static json_t *find_object(json_t *device, const char *list, const char *key, const char *value)
{
	char buffer[TEXT_SIZE];
	json_t *object;
	size_t i;

	json_array_foreach(json_object_get(device, list), i, object) {
		if (!strcmp(format_value(json_object_get(object, key), buffer), value))
			return object;
	}
	errx(1, "no item in \"%s\" has %s=%s", list, key, value);
}

static struct device_output find_in_both_forms(struct device_output device, const char *list,
					       const char *key, const char *value)
{
	return (struct device_output){ find_object(device.json, list, key, value),
				       find_object(device.text, list, key, value) };
}

struct device_output find_qp(struct device_output device, const struct endpoint *endpoint)
{
	char buffer[TEXT_SIZE];

	sprintf(buffer, "%u", endpoint->local.qpn);
	return find_in_both_forms(device, "qps", "lqpn", buffer);
}

static const char *get_qp_field(struct device_output device, const struct endpoint *endpoint,
				const char *key)
{
	return CHECK_TRUE(json_string_value(get_member(find_qp(device, endpoint), key).text));
}

struct device_output find_send_cq(struct device_output device, const struct endpoint *endpoint)
{
	return find_in_both_forms(device, "cqs", "cqn", get_qp_field(device, endpoint, "send_cqn"));
}

struct device_output find_srq(struct device_output device, const struct endpoint *endpoint)
{
	return find_in_both_forms(device, "srqs", "srqn", get_qp_field(device, endpoint, "srqn"));
}

struct device_output find_mr(struct device_output device, const struct ibv_mr *mr)
{
	char buffer[TEXT_SIZE];

	sprintf(buffer, "0x%x", mr->lkey);
	return find_in_both_forms(device, "mrs", "lkey", buffer);
}

struct device_output get_member(struct device_output output, const char *key)
{
	return (struct device_output){ json_object_get(output.json, key),
				       json_object_get(output.text, key) };
}

static void report_difference(struct comparison *comparison, const char *actual,
			      const char *expected)
{
	if (comparison->difference_count++ < MAX_PRINTED_DIFFERENCES)
		printf("# %s%s: '%s', expected '%s'\n", comparison->is_text ? "text" : "JSON",
		       comparison->path, actual, expected);
}

/* The text files omit an empty set of flags. */
static void compare_scalars(struct comparison *comparison, json_t *actual, const char *expected)
{
	char buffer[TEXT_SIZE];

	if (comparison->is_text && !actual && !strcmp(expected, "none"))
		return;
	if (strcmp(format_value(actual, buffer), expected))
		report_difference(comparison, format_value(actual, buffer), expected);
}

static void compare_values(struct comparison *comparison, json_t *actual, json_t *expected)
{
	char *end = strchr(comparison->path, '\0');
	const char *key;
	json_t *item;
	size_t i;

	if (json_is_string(expected))
		compare_scalars(comparison, actual, json_string_value(expected));
	if (json_is_array(expected) && !json_is_array(actual))
		report_difference(comparison, "not a list", "a list");
	if (json_is_array(expected) && json_array_size(actual) > json_array_size(expected))
		report_difference(comparison, "a longer list", "no extra items");
	json_array_foreach(expected, i, item) {
		sprintf(end, "[%zu]", i);
		compare_values(comparison, json_array_get(actual, i), item);
	}
	json_object_foreach(expected, key, item) {
		sprintf(end, ".%s", key);
		compare_values(comparison, json_object_get(actual, key), item);
	}
	*end = '\0';
}

bool matches_expected(struct device_output output, json_t *expected)
{
	struct comparison json = { .is_text = false }, text = { .is_text = true };

	compare_values(&json, CHECK_TRUE(output.json), CHECK_TRUE(expected));
	compare_values(&text, CHECK_TRUE(output.text), expected);
	fflush(stdout);
	return !json.difference_count && !text.difference_count;
}
