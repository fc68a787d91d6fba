// SPDX-License-Identifier: GPL-2.0
/* Starts hang scenarios and healthy controls, and prints the diagnosis expected for each. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <jansson.h>

#include "lib/scenario.h"
#include "lib/daemon.h"

constexpr uint16_t TCP_PORT = 7471;
constexpr unsigned int MAX_SIGTERM_HANDLERS = 16;

static const char usage[] =
	"usage: stage [-d DEVICE] [-l ADDRESS | -c ADDRESS] SCENARIO|CAUSE|GROUP...\n"
	"  -l  run the receivers only, and listen at this host's ADDRESS\n"
	"  -c  run the senders only, against a stage -l with the same scenarios\n"
	"Groups: peer, work, owner, stack, healthy, pause, iwarp, iwarp-traffic,\n"
	"and link, which needs two hosts.\n"
	"Returns when all are ready, and prints a line of JSON for each. To stop them, send SIGTERM\n"
	"to the process given as \"leader\".";

static const struct group {
	const char *name;
	const struct scenario *scenarios;
} groups[] = {
	{ "peer", peer_scenarios },
	{ "work", work_scenarios },
	{ "owner", owner_scenarios },
	{ "healthy", healthy_scenarios },
	{ "pause", pause_scenarios },
	{ "stack", stack_scenarios },
	{ "link", link_scenarios },
	{ "iwarp", iwarp_scenarios },
	{ "iwarp-traffic", iwarp_traffic_scenarios },
	{},
};

static const char *device;
static enum role roles = ANY_ROLE;
static struct sockaddr_in listen_address = { .sin_family = AF_INET };
static int listener, report_pipe[2], process_count;
static int sigterm_pids[MAX_SIGTERM_HANDLERS];
static unsigned int sigterm_pid_count;

static void run_process(const struct scenario *scenario, enum role role, int peer_fd)
{
	struct test_process self = { .scenario = scenario,
				     .is_sender = role == SENDER,
				     .peer_fd = peer_fd,
				     .report_fd = report_pipe[1],
				     .id.pid = getpid() };

	CHECK_TRUE(freopen("/dev/null", "w", stdout));
	program_invocation_short_name = (char *)scenario->name;
	CHECK_ZERO(prctl(PR_SET_NAME, scenario->name));
	CHECK_ZERO(gethostname(self.id.hostname, sizeof(self.id.hostname)));
	self.adapter = adapter_open(device);
	scenario->run(&self);
	report_ready(&self);
	sleep_forever();
}

/* The child closes @remote_fd, or it would not get EOF when its peer exits. */
static void start_process(const struct scenario *scenario, enum role role, int local_fd,
			  int remote_fd)
{
	int pid = fork_with_pdeathsig();

	if (!pid) {
		close(remote_fd);
		close(listener);
		run_process(scenario, role, local_fd);
	}
	close(local_fd);
	process_count++;
	if (scenario->handles_sigterm) {
		CHECK_TRUE(sigterm_pid_count < MAX_SIGTERM_HANDLERS);
		sigterm_pids[sigterm_pid_count++] = pid;
	}
}

static void set_option(int socket, int level, int option)
{
	CHECK_ZERO(setsockopt(socket, level, option, &(int){ 1 }, sizeof(int)));
}

static int start_listening(void)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	set_option(fd, SOL_SOCKET, SO_REUSEADDR);
	CHECK_ZERO(bind(fd, (struct sockaddr *)&listen_address, sizeof(listen_address)));
	CHECK_ZERO(listen(fd, SOMAXCONN));
	return fd;
}

/*
 * Both hosts start the scenarios in the same order, and the Nth connection belongs to the Nth
 * scenario. The barrier keeps a connection with a delayed ACK from being accepted out of order.
 */
static int connect_to_other_host(void)
{
	int fd = roles == RECEIVER ? accept(listener, nullptr, nullptr) :
				     socket(AF_INET, SOCK_STREAM, 0);

	if (roles == SENDER)
		WAIT_UNTIL(
			!connect(fd, (struct sockaddr *)&listen_address, sizeof(listen_address)));
	set_option(fd, IPPROTO_TCP, TCP_NODELAY);
	wait_at_barrier(&(struct test_process){ .peer_fd = fd });
	return fd;
}

static void start_scenario(const struct scenario *scenario)
{
	int sockets[2];

	if (roles != ANY_ROLE) {
		start_process(scenario, roles, connect_to_other_host(), -1);
		return;
	}
	CHECK_ZERO(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	start_process(scenario, SENDER, sockets[0], sockets[1]);
	start_process(scenario, RECEIVER, sockets[1], -1);
}

static void start_matching_scenarios(const char *name)
{
	int previous_count = process_count;

	for (const struct group *group = groups; group->name; group++) {
		for (const struct scenario *scenario = group->scenarios; scenario->name;
		     scenario++) {
			if (!strcmp(name, scenario->name) || !strcmp(name, group->name) ||
			    !strcmp(name, scenario->cause ?: ""))
				start_scenario(scenario);
		}
	}
	if (process_count == previous_count)
		errx(2, "unknown scenario, cause or group: %s", name);
}

/* Omits the pid of a destroyed QP, and the lqpn of a process without a QP. */
static json_t *describe_endpoint(const struct endpoint_id *endpoint_id)
{
	return json_pack("{ss so* so*}", "hostname", endpoint_id->hostname, "pid",
			 endpoint_id->is_destroyed ? nullptr : json_integer(endpoint_id->pid),
			 "lqpn", endpoint_id->lqpn ? json_integer(endpoint_id->lqpn) : nullptr);
}

/* A finding may name any element of the returned array. */
static json_t *describe_roles(const struct ready_report *report, enum role role_mask)
{
	return json_pack("[o* o*]",
			 role_mask & SENDER ? describe_endpoint(&report->sender) : nullptr,
			 role_mask & RECEIVER ? describe_endpoint(&report->receiver) : nullptr);
}

static void print_report(const struct ready_report *report)
{
	const struct scenario *scenario = report->scenario;
	json_t *line = json_pack("{ss ss? ss* si}", "scenario", scenario->name, "cause",
				 scenario->cause, "blocked_in", scenario->blocked_in, "leader",
				 getpid());

	json_object_set_new(line, "waiting", describe_roles(report, scenario->waiting));
	json_object_set_new(line, "at_fault", describe_roles(report, scenario->at_fault));
	json_object_set_new(line, "parties", describe_roles(report, ANY_ROLE));
	CHECK_ZERO(json_dumpf(line, stdout, JSON_COMPACT));
	putchar('\n');
	fflush(stdout);
	json_decref(line);
}

static void collect_reports(void)
{
	struct ready_report report;

	close(report_pipe[1]);
	while (process_count--) {
		if (read(report_pipe[0], &report, sizeof(report)) != sizeof(report))
			errx(1, "a scenario exited before it was ready");
		if (report.is_sender || roles == RECEIVER)
			print_report(&report);
	}
}

static void parse_options(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "d:l:c:")) != -1) {
		if (option == 'd')
			device = optarg;
		else if (option != '?' && inet_aton(optarg, &listen_address.sin_addr))
			roles = option == 'l' ? RECEIVER : SENDER;
		else
			errx(2, "%s", usage);
	}
	if (optind == argc)
		errx(2, "%s", usage);
	listen_address.sin_port = htons(TCP_PORT);
}

/* The other children get SIGKILL from PR_SET_PDEATHSIG when this process exits. */
static void stop_sigterm_handlers(void)
{
	for (unsigned int i = 0; i < sigterm_pid_count; i++)
		CHECK_ZERO(kill(sigterm_pids[i], SIGTERM));
	for (unsigned int i = 0; i < sigterm_pid_count; i++)
		CHECK_TRUE(waitpid(sigterm_pids[i], nullptr, 0) > 0);
}

int main(int argc, char **argv)
{
	sigset_t signals;

	parse_options(argc, argv);
	daemonize();
	/* The children inherit the mask, and can poll for SIGTERM with sigpending(). */
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	CHECK_ZERO(sigprocmask(SIG_BLOCK, &signals, nullptr));
	CHECK_ZERO(pipe(report_pipe));
	listener = roles == RECEIVER ? start_listening() : -1;
	while (optind < argc)
		start_matching_scenarios(argv[optind++]);
	close(listener);
	collect_reports();
	notify_ready();
	CHECK_ZERO(sigwait(&signals, &(int){ 0 }));
	stop_sigterm_handlers();
	return 0;
}
