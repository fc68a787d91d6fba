// SPDX-License-Identifier: GPL-2.0
#include "page.h"

#include "page_data.h"

/* clang-format off */
static const char page_html[] = {
#embed "page/page.html" suffix(, 0)
};

static const char page_css[] = {
#embed "page/page.css" suffix(, 0)
};

static const char dom_js[] = {
#embed "page/dom.js" suffix(, 0)
};

static const char rings_js[] = {
#embed "page/rings.js" suffix(, 0)
};

static const char graph_js[] = {
#embed "page/graph.js" suffix(, 0)
};

static const char tables_js[] = {
#embed "page/tables.js" suffix(, 0)
};

static const char verdict_js[] = {
#embed "page/verdict.js" suffix(, 0)
};

static const char page_js[] = {
#embed "page/page.js" suffix(, 0)
};

static const struct {
	const char *placeholder;
	const char *text;
} assets[] = {
	{ "{{page.css}}", page_css },
	{ "{{dom.js}}", dom_js },
	{ "{{rings.js}}", rings_js },
	{ "{{graph.js}}", graph_js },
	{ "{{tables.js}}", tables_js },
	{ "{{verdict.js}}", verdict_js },
	{ "{{page.js}}", page_js },
};

/* clang-format on */

/* The only placeholder in page.html that names no asset is {{data}}. */
static void expand_placeholder(const char *placeholder, const struct qd_show_context *show,
			       const struct qd_report *report)
{
	for (size_t i = 0; i < ARRAY_SIZE(assets); i++) {
		if (!strncmp(placeholder, assets[i].placeholder, strlen(assets[i].placeholder))) {
			fputs(assets[i].text, show->out);
			return;
		}
	}
	qd_print_page_data(show, report);
}

void qd_print_html_page(const struct qd_show_context *show, const struct qd_report *report)
{
	const char *remaining = page_html, *placeholder;

	while ((placeholder = strstr(remaining, "{{"))) {
		fwrite(remaining, 1, placeholder - remaining, show->out);
		expand_placeholder(placeholder, show, report);
		remaining = strstr(placeholder, "}}") + strlen("}}");
	}
	fputs(remaining, show->out);
}
