// SPDX-License-Identifier: GPL-2.0
#include "command.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <unistd.h>

#include "shared/format/frame.h"

constexpr int OPTIONS_MAX = 32;
constexpr int FIRST_LONG_ONLY_KEY = 256;
constexpr double INTERVAL_MIN = 0.1;
constexpr int INTERVAL_MAX = 60;

#define COMMAND(name) &qd_##name##_command,
static const struct qd_command *const commands[] = { QD_COMMANDS(COMMAND) };

static const struct qd_command *command;
static struct qd_args args;
static bool help, version;

static const struct {
	unsigned int required_flag; /* a QD_ACCEPTS_* flag, or 0 for every command */
	struct qd_option option;
} shared_options[] = {
	{ QD_ACCEPTS_FILTERS, { "host", 0, "NAME", "only this host", .text = &args.filter.host } },
	{ QD_ACCEPTS_FILTERS,
	  { "device", 'd', "NAME", "only this device", .text = &args.filter.device } },
	{ QD_ACCEPTS_FILTERS,
	  { "pid", 'p', "PID", "only this process", .number = &args.filter.pid } },
	{ QD_ACCEPTS_FILTERS,
	  { "job", 0, "JOB", "only the processes of this job", .text = &args.filter.job } },
	{ QD_ACCEPTS_FILTERS,
	  { "cgroup", 0, "PATH", "only the processes in this cgroup or below it",
	    .text = &args.filter.cgroup } },
	{ QD_ACCEPTS_FILTERS,
	  { "qpn", 'q', "QPN", "only this QP and what it uses (17, or 0x11)",
	    .number = &args.filter.qpn } },
	{ QD_ACCEPTS_JSON,
	  { "json", 'j', nullptr, "print JSON, with nothing summarized or omitted",
	    .flag = &args.json } },
	{ QD_ACCEPTS_HTML,
	  { "html", 0, nullptr, "print an HTML page with the verdict, rings and tables",
	    .flag = &args.html } },
	{ 0, { "help", 'h', nullptr, "print this help", .flag = &help } },
	{ 0, { "version", 'V', nullptr, "print the version", .flag = &version } },
};

/* The current command's options, and their getopt_long() form. */
struct option_table {
	const struct qd_option *items[OPTIONS_MAX];
	size_t count;
	struct option long_options[OPTIONS_MAX + 1];
	char short_options[2 * OPTIONS_MAX + 2];
};

static void add_option(struct option_table *options, const struct qd_option *option)
{
	char *short_options = strchr(options->short_options, 0);

	options->long_options[options->count] = (struct option){
		.name = option->name,
		.has_arg = option->flag ? no_argument : required_argument,
		.val = option->letter ?: FIRST_LONG_ONLY_KEY + (int)options->count,
	};
	options->items[options->count++] = option;
	short_options[0] = option->letter;
	short_options[1] = option->letter && !option->flag ? ':' : 0;
}

static void build_option_table(struct option_table *options)
{
	*options = (struct option_table){ .short_options = ":" };
	for (const struct qd_option *option = command->options; option && option->name; option++)
		add_option(options, option);
	for (size_t i = 0; i < ARRAY_SIZE(shared_options); i++)
		if (!shared_options[i].required_flag ||
		    shared_options[i].required_flag & command->shared_options)
			add_option(options, &shared_options[i].option);
}

enum qd_exit qd_usage_error(const char *format, ...)
{
	char text[512];
	va_list format_args;

	va_start(format_args, format);
	vsnprintf(text, sizeof(text), format, format_args);
	va_end(format_args);
	qd_print_error("%s", text);
	qd_print_hint("See: rdma-qdump %s --help", command->name);
	return QD_EXIT_ERROR;
}

/* Decimal or hex, never octal: other tools pad QP numbers with zeroes. */
static bool parse_number(const char *text, struct qd_optional_u32 *number)
{
	char *end;
	u64 value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	*number = (struct qd_optional_u32){ .value = value, .has_value = true };
	return isdigit((u8)*text) && !*end && value <= UINT32_MAX;
}

enum qd_exit qd_parse_interval(const char *text, unsigned int *interval_ms)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= INTERVAL_MIN && seconds <= INTERVAL_MAX))
		return qd_usage_error("--interval takes seconds from %g to %d, not '%s'",
				      INTERVAL_MIN, INTERVAL_MAX, text);
	*interval_ms = seconds * 1000;
	return QD_EXIT_OK;
}

static enum qd_exit set_option(const struct qd_option *option)
{
	if (option->flag)
		*option->flag = true;
	else if (option->text)
		*option->text = optarg;
	else if (!parse_number(optarg, option->number))
		return qd_usage_error("--%s takes a number, not '%s'", option->name, optarg);
	return QD_EXIT_OK;
}

static enum qd_exit handle_option(const struct option_table *options, int key, const char *argument)
{
	for (size_t i = 0; i < options->count; i++)
		if (options->long_options[i].val == key)
			return set_option(options->items[i]);
	if (key == ':')
		return qd_usage_error("%s needs a value", argument);
	if (optopt && strncmp(argument, "--", 2))
		return qd_usage_error("%s has no option -%c", command->name, optopt);
	return qd_usage_error("%s has no option %s", command->name, argument);
}

static void print_options(const struct option_table *options)
{
	puts("\nOptions:");
	for (size_t i = 0; i < options->count; i++) {
		const struct qd_option *option = options->items[i];
		int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

		width += printf("--%s %s", option->name, option->argument ?: "");
		printf("%*s %s\n", max_t(int, 25 - width, 0), "", option->help);
	}
}

static void print_commands(void)
{
	puts("Usage: rdma-qdump [COMMAND] [OPTION...] [FILE...]\n\n"
	     "Inspect the RDMA queues of a hung application, live or in a saved dump.\n\n"
	     "Commands, each with its own --help:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s %s%s\n", commands[i]->name, commands[i]->summary,
		       i ? "" : " (the default)");
}

static void print_help(const struct option_table *options, bool has_command)
{
	if (has_command)
		printf("Usage: rdma-qdump %s [OPTION...]%s%s\n\n%c%s.\n", command->name,
		       *command->operands ? " " : "", command->operands,
		       toupper(command->summary[0]), command->summary + 1);
	else
		print_commands();
	if (command->describe)
		command->describe(stdout);
	print_options(options);
	printf("\nExamples:\n%s", command->examples);
	puts("\nExit status: 0 success, 1 'why' has findings, 2 error, 3 damaged input partly decoded.");
}

static const struct qd_command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return nullptr;
}

/*
 * Returns the index in @argv of the command name, or 0 if there is none. It is the first argument
 * that is neither an option of the default command nor an option's value.
 */
static int find_command_index(int argc, char **argv)
{
	struct option_table options;
	int key, index;

	build_option_table(&options);
	options.short_options[0] = '+';
	opterr = 0;
	do {
		key = getopt_long(argc, argv, options.short_options, options.long_options, nullptr);
	} while (key != -1);
	index = optind < argc && find_command(argv[optind]) ? optind : 0;
	optind = 0;
	return index;
}

enum qd_exit qd_run_command(int argc, char **argv)
{
	struct option_table options;
	int command_index, key;

	command = commands[0];
	command_index = find_command_index(argc, argv);
	if (command_index)
		command = find_command(argv[command_index]);
	build_option_table(&options);
	while ((key = getopt_long(argc, argv, options.short_options, options.long_options,
				  nullptr)) != -1)
		if (handle_option(&options, key, argv[optind - 1]))
			return QD_EXIT_ERROR;
	args.operands = argv + min_t(int, optind + !!command_index, argc);
	if (help)
		print_help(&options, command_index);
	else if (version)
		printf("rdma-qdump %s (dump format %d)\n", QD_VERSION, QD_FORMAT_VERSION);
	else if (args.html && args.json)
		return qd_usage_error("choose one of --html and --json");
	else if (args.html && isatty(STDOUT_FILENO))
		return qd_usage_error("--html writes an HTML page: add > report.html");
	else
		return command->run(&args);
	return QD_EXIT_OK;
}
