#include "feature/outside/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "base/status.h"
#include "base/text.h"
#include "feature/commands/commands.h"
#include "feature/gateway/gateway.h"
#include "feature/outside/outside.h"
#include "feature/outside/probe.h"
#include "helper/helper.h"
#include "ns/descendants.h"
#include "probe/resolve.h"

enum {
	/* One that starts the browser itself runs for as long as that does. */
	BROWSER_PATIENCE_MS = 1000,
	STATUS_NOT_OPENED = 4, /* As xdg-open has it. */
};

static const struct message_rule messages_from_judge[] = {
	{.type = OUTSIDE_STREAM, .phases = PHASE_ASKING, .fd = FD_ALWAYS},
	{.type = OUTSIDE_RUN, .phases = PHASE_ANSWERED, .fd = FD_ALWAYS},
	{.type = OUTSIDE_OPEN, .phases = PHASE_ANSWERED, .fd = FD_ALWAYS},
	{.type = OUTSIDE_REFUSED, .phases = PHASE_ANSWERED},
	{.type = OUTSIDE_INSIDE, .phases = PHASE_ANSWERED},
	{0},
};

struct runner {
	struct arena arena;
	const struct plan *plan;
	int client, launcher, judge;
	pid_t judges_pid; /* 0 once it has been reaped. */
	int streams[OUTSIDE_STREAM_COUNT];
	text_list words;
};

static int serve_as_judge(void *self, int socket, struct error *err)
{
	const struct runner *runner = self;

	return outside_judge(&(struct outside_rules){.outside = outside_plan(runner->plan),
						     .commands = &guard_plan(runner->plan)->rules,
						     .mounts = &runner->plan->spec.mounts},
			     runner->client, socket, err);
}

static int start_judge(struct runner *runner, struct error *err)
{
	runner->judges_pid = helper_start(&(struct helper_job){.role = ROLE_JUDGE,
							       .serve = serve_as_judge,
							       .argument = runner,
							       .kept = &runner->client,
							       .kept_count = 1},
					  &runner->judge, err);
	return runner->judges_pid < 0 ? runner->judges_pid : 0;
}

static int hear_verdict(struct runner *runner, struct message *verdict, struct error *err)
{
	size_t size = 0;

	for (int i = 0; i < OUTSIDE_STREAM_COUNT; i++) {
		TRY(message_receive(runner->judge, messages_from_judge, PHASE_ASKING, verdict,
				    err));
		runner->streams[i] = fd_take(&verdict->fd);
	}
	TRY(message_receive(runner->judge, messages_from_judge, PHASE_ANSWERED, verdict, err));
	if (verdict->fd < 0)
		return 0;

	const char *bytes = fd_read_all(&runner->arena, verdict->fd, OUTSIDE_LARGEST_CALL, &size);

	runner->words = text_split_nuls(&runner->arena, bytes ? bytes : "", bytes ? size : 0);
	return runner->words.count < 2 ? error_set(err, EPROTO, "cannot read the arguments") : 0;
}

/* Nothing happens outside before the launcher has heard of it. */
static int ask_launcher(const struct runner *runner, int type, int value, const char *subject,
			const char *rule, struct error *err)
{
	struct outside_use use = {.keeps_directory = *runner->words.items[WORD_DIRECTORY]};

	snprintf(use.subject, sizeof(use.subject), "%s", subject);
	snprintf(use.rule, sizeof(use.rule), "%s", rule);
	message_send_data(runner->launcher, type, value, &use, sizeof(use));
	return message_expect(runner->launcher, OUTSIDE_PROCEED, NULL, err);
}

/* A grant may have made more of the host writable since the launch. */
static int spawn(struct runner *runner, const char *program, const char *const *words,
		 const int streams[OUTSIDE_STREAM_COUNT], pid_t *child, struct error *err)
{
	const struct host_path found = resolve_path(&runner->arena, program);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;

	if (outside_is_writable(&runner->arena, runner->plan, &found))
		return error_set(err, EPERM, "the sandbox can now change %s, so that is not run",
				 program);
	secrets_restore(gateway_plan(runner->plan));
	setenv("PATH", outside_search_path(&runner->arena, runner->plan, getenv("PATH")), 1);
	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; streams && fd < OUTSIDE_STREAM_COUNT; fd++)
		posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
	posix_spawn_file_actions_addclosefrom_np(&actions, OUTSIDE_STREAM_COUNT);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
						      POSIX_SPAWN_SETSID);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	const int code =
		posix_spawn(child, program, &actions, &attributes, (char *const *)words, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (code == 0)
		return 0;
	error_set(err, code, "cannot run %s outside: %s", program, strerror(code));
	return error_classify(err, ERROR_EXEC);
}

/* The sandbox may have put a link on the way since it looked. */
static int enter_directory(const char *directory, struct error *err)
{
	AUTO_CLOSE int fd = fd_open_exact(directory, O_PATH | O_DIRECTORY);

	if (fd < 0 || fchdir(fd) < 0)
		return error_errno(err, "cannot enter %s outside", directory);
	setenv("PWD", directory, 1);
	return 0;
}

/* Returns the wait status. The child is not reaped before, so its group's number stays its own. */
static int follow(const struct runner *runner, pid_t child, struct error *err)
{
	AUTO_CLOSE int process = pidfd_open(child, 0);
	struct pollfd polled[] = {{.fd = process, .events = POLLIN},
				  {.fd = runner->launcher, .events = POLLIN},
				  {.fd = runner->judge, .events = POLLIN}};
	int number = 0;

	for (;;) {
		if (process < 0 || TEMP_FAILURE_RETRY(poll(polled, COUNT_OF(polled), -1)) < 0)
			return error_errno(err, "cannot wait for the program outside");
		if (polled[0].revents)
			return process_await(child, -1);
		if (polled[1].revents)
			return error_set(err, EPIPE, "the sandbox has ended");
		TRY(message_expect_value(runner->judge, OUTSIDE_SIGNAL, &number, err));
		/* Its group is an orphan, which SIGTSTP would not stop. */
		kill(-child, number == SIGTSTP ? SIGSTOP : number);
	}
}

static int run_command(struct runner *runner, int number, struct error *err)
{
	const struct outside_plan *outside = outside_plan(runner->plan);
	const text_list line = {.items = runner->words.items + WORD_PROGRAM,
				.count = runner->words.count - WORD_PROGRAM};
	const char *directory = runner->words.items[WORD_DIRECTORY];
	pid_t child = 0;

	if ((size_t)number >= outside->commands.count)
		return error_set(err, EPROTO, "there is no such rule");

	const struct outside_command *command = &outside->commands.items[number];

	line.items[0] = command->rule.program;
	TRY(enter_directory(*directory ? directory : "/", err));
	TRY(descendants_adopt(err));
	TRY(ask_launcher(runner, OUTSIDE_RUN, 0, text_quote_all(&runner->arena, &line),
			 command->rule.origin, err));
	/* SIGKILL would leave the program behind. The launcher's socket tells of its death too. */
	prctl(PR_SET_PDEATHSIG, 0);
	message_send(runner->client, OUTSIDE_BEGUN, 0);
	TRY(spawn(runner, command->path, line.items, runner->streams, &child, err));
	for (int i = 0; i < OUTSIDE_STREAM_COUNT; i++)
		fd_close(&runner->streams[i]);

	const int status = follow(runner, child, err);

	descendants_end();
	runner->judges_pid = 0;
	return status;
}

static int start_browser(struct runner *runner, const char *url, struct error *err)
{
	const struct outside_plan *outside = outside_plan(runner->plan);
	pid_t child = 0;

	if (!outside->browser)
		return error_set(err, ENOENT, "neither $BROWSER nor xdg-open is found outside");
	TRY(enter_directory("/", err));
	TRY(spawn(runner, outside->browser, (const char *[]){outside->browser_name, url, NULL},
		  NULL, &child, err));

	const int status = process_await(child, BROWSER_PATIENCE_MS);

	return status <= 0 ? 0
			   : error_set(err, EIO, "%s %s", outside->browser,
				       program_describe_end(&runner->arena, status));
}

static int open_url(struct runner *runner, int port, struct error *err)
{
	const char *url = runner->words.items[0];

	if (ask_launcher(runner, OUTSIDE_OPEN, port, url, runner->words.items[1], err) < 0)
		return W_EXITCODE(STATUS_NOT_OPENED, 0);
	if (start_browser(runner, url, err) < 0) {
		message_send_failure(runner->launcher, err);
		return W_EXITCODE(STATUS_NOT_OPENED, 0);
	}
	return 0;
}

/* Returns the wait status for the client. */
static int obey(struct runner *runner, const struct message *verdict, struct error *err)
{
	if (verdict->type == OUTSIDE_RUN)
		return run_command(runner, verdict->value, err);
	if (verdict->type == OUTSIDE_OPEN)
		return open_url(runner, verdict->value, err);
	message_send_data(runner->launcher, OUTSIDE_REFUSED, 0, verdict->data,
			  sizeof(struct refusal));
	return W_EXITCODE(STATUS_NOT_OPENED, 0);
}

static int serve(void *self, int launcher, struct error *err)
{
	struct runner *runner = self;
	struct message verdict = {0};
	int result = fd_fill_standard(0, err);

	runner->launcher = launcher;
	if (result == 0)
		result = start_judge(runner, err);
	if (result == 0)
		result = hear_verdict(runner, &verdict, err);
	if (result == 0 && verdict.type != OUTSIDE_INSIDE)
		result = obey(runner, &verdict, err);
	if (result < 0)
		message_send_failure(runner->client, err);
	else
		message_send(runner->client,
			     verdict.type == OUTSIDE_INSIDE ? OUTSIDE_INSIDE : OUTSIDE_ENDED,
			     result);
	process_kill(runner->judges_pid, -1);
	return 0;
}

int outside_runner_start(const struct plan *plan, int client, struct helpers *runners, int *socket,
			 struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct gateway_plan *gateway = gateway_plan(plan);
	struct runner runner = {.plan = plan, .client = client, .judge = -1};
	LIST(int) kept = {0};

	LIST_ADD(&arena, kept, client);
	for (size_t i = 0; gateway->facts && i < gateway->facts->secrets.count; i++)
		if (gateway->facts->secrets.items[i].stand_in)
			LIST_ADD(&arena, kept, gateway->facts->secrets.items[i].file);
	return helper_start(&(struct helper_job){.role = ROLE_RUNNER,
						 .serve = serve,
						 .argument = &runner,
						 .kept = kept.items,
						 .kept_count = kept.count,
						 .group = runners},
			    socket, err);
}
