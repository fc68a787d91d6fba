// SPDX-License-Identifier: GPL-2.0
/* Every output escapes the names of hosts, devices and processes. */
// seconds: 10
#include <jansson.h>
#include <kselftest_harness.h>
#include <locale.h>

#include "lib/dump_mutation.h"
#include "lib/leaks.h"
#include "lib/outputs.h"
#include "read/dump/read.h"
#include "util/memstream.h"

/* Escapes, 8-bit CSI, right-to-left, invalid UTF-8, markup, quotes, formats, and a newline. */
#define MALICIOUS_NAME \
	"\e[2J\r\a\t\x7f\xc2\x9b\xe2\x80\xae\xff\xed\xa0\x80</script><!--\"'\\%n`$(\nINJECTED"
#define PAGE_DATA_TAG "<script id=\"data\""

FIXTURE(names)
{
	struct qd_model model;
};

FIXTURE_VARIANT(names)
{
	const char *path;
};

#define SAMPLE(driver) \
	FIXTURE_VARIANT_ADD(names, driver){ "tests/fixtures/dumps/0.1.0-" #driver ".qdump" }

SAMPLE(rxe);
SAMPLE(siw);
SAMPLE(mlx5);
SAMPLE(cxgb4);

FIXTURE_SETUP(names)
{
	setlocale(LC_CTYPE, "C.UTF-8");
}

FIXTURE_TEARDOWN(names)
{
	qd_model_free(&self->model);
}

static bool load_with_name_suffix(struct qd_model *model, const char *path, const char *text,
				  bool all_strings)
{
	struct file_contents file = read_file_contents(path);
	struct qd_memstream copy;

	test_extend_names((struct qd_blob){ (u8 *)file.data, file.len }, qd_memstream_open(&copy),
			  text, all_strings);
	qd_read_dump_bytes(model, qd_memstream_close(&copy), path);
	qd_model_finish(model);
	free(copy.text);
	free(file.data);
	return !model->damaged && model->hosts.count == 1;
}

static bool is_valid_json(const char *text, size_t len)
{
	json_t *json = json_loadb(text, len, 0, nullptr);

	json_decref(json);
	return json;
}

/* The data ends at the first '<', which must begin the page's closing script tag. */
static const char *find_injection_in_html(char *page)
{
	const char *data = strchr(strstr(page, PAGE_DATA_TAG), '>') + 1;
	char *end = strchr(data, '<');

	if (!is_valid_json(data, end - data))
		return "markup in the page's data";
	if (memmem(page, data - page, "INJECTED", 8) || strstr(end, "INJECTED"))
		return "a name outside the page's data";
	return "none";
}

static const char *find_injection(struct qd_memstream *output, enum test_output_format format)
{
	if (format == TEST_HTML)
		return find_injection_in_html(output->text);
	for (size_t i = 0; i < output->len; i++)
		if (output->text[i] != '\n' && (output->text[i] < ' ' || output->text[i] > '~'))
			return "a byte that is not printable";
	if (format == TEST_JSON)
		return is_valid_json(output->text, output->len) ? "none" : "invalid JSON";
	return strstr(output->text, "\nINJECTED") ? "an unescaped newline" : "none";
}

/* Returns the number of outputs that contain the name. */
static unsigned int expect_no_injection(struct __test_metadata *_metadata,
					const struct qd_model *model)
{
	unsigned int match_count = 0;

	for (unsigned int index = 0; index < test_count_outputs(); index++) {
		struct qd_memstream output;
		enum test_output_format format = test_print_output(
			qd_memstream_open(&output), model, &(struct qd_filter){ 0 }, index);

		EXPECT_NE(0, qd_memstream_close(&output).len);
		EXPECT_STREQ("none", find_injection(&output, format))
		TH_LOG("in output %u", index);
		match_count += !!strstr(output.text, "INJECTED");
		free(output.text);
	}
	return match_count;
}

TEST_F_TIMEOUT(names, identifying_names_are_escaped, 300)
{
	ASSERT_TRUE(load_with_name_suffix(&self->model, variant->path, MALICIOUS_NAME, false));
	EXPECT_GE(expect_no_injection(_metadata, &self->model), test_count_outputs() - 2);
}

TEST_F_TIMEOUT(names, all_strings_are_escaped, 300)
{
	ASSERT_TRUE(load_with_name_suffix(&self->model, variant->path, MALICIOUS_NAME, true));
	expect_no_injection(_metadata, &self->model);
}

TEST_F_TIMEOUT(names, long_strings_are_escaped, 300)
{
	char text[2000] = "";

	while (strlen(text) + sizeof(MALICIOUS_NAME) < sizeof(text))
		strcat(text, MALICIOUS_NAME);
	ASSERT_TRUE(load_with_name_suffix(&self->model, variant->path, text, true));
	expect_no_injection(_metadata, &self->model);
}

TEST_HARNESS_MAIN
