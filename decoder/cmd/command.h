/* SPDX-License-Identifier: GPL-2.0 */
/* Command-line parsing. To add a command, define a struct qd_command and list it in QD_COMMANDS. */
#ifndef QD_CMD_COMMAND_H
#define QD_CMD_COMMAND_H

#include <stdio.h>

#include "model/filter.h"
#include "util/message.h"

/* The first is the default. */
/* clang-format off */
#define QD_COMMANDS(C) \
	C(show) \
	C(why) \
	C(capture) \
	C(redact) \
	C(watch) \
	C(explain)
/* clang-format on */

/* Exactly one of @flag, @text and @number is set, and receives the option's value. */
struct qd_option {
	const char *name;
	char letter; /* or 0 */
	const char *argument; /* the value's name in --help; nullptr for a flag */
	const char *help;
	bool *flag;
	const char **text;
	struct qd_optional_u32 *number;
};

/* The shared options that a command accepts. */
enum qd_shared_options : unsigned int {
	QD_ACCEPTS_JSON = 1,
	QD_ACCEPTS_FILTERS = 2,
	QD_ACCEPTS_HTML = 4,
};

struct qd_args {
	bool json;
	bool html;
	struct qd_filter filter;
	char **operands; /* terminated by nullptr */
};

struct qd_command {
	const char *name;
	const char *operands; /* for the usage line */
	const char *summary; /* for the list of commands */
	const char *examples; /* lines, each indented by two spaces */
	void (*describe)(FILE *out); /* prints help after the summary; optional */
	unsigned int shared_options;
	const struct qd_option *options; /* terminated by a null name; optional */
	/* Need not check writes to stdout: main() reports a write error. */
	enum qd_exit (*run)(struct qd_args *args);
};

#define QD_DECLARE_COMMAND(name) extern const struct qd_command qd_##name##_command;
QD_COMMANDS(QD_DECLARE_COMMAND)

/* Parses @argv and runs the selected command. */
enum qd_exit qd_run_command(int argc, char **argv);

/* Parses the value of --interval, in seconds, into *@interval_ms. */
[[nodiscard]] enum qd_exit qd_parse_interval(const char *text, unsigned int *interval_ms);

/* Prints the error and a hint about the current command's --help. Returns QD_EXIT_ERROR. */
[[gnu::format(printf, 1, 2)]] enum qd_exit qd_usage_error(const char *format, ...);

#endif
