#include "tool/serve/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/looks.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/socket.h"
#include "base/text.h"
#include "plan/planner.h"
#include "policy/flags.h"
#include "run/launcher.h"
#include "tool/serve/rpc.h"

enum {
	/* Checking more would take about as long as making the sandbox. */
	MOST_LOOKS = 1000
};

static struct {
	struct arena arena;
	int server;
	bool may_wait, has_greeted;
	text_list looks;
	struct sandbox_traits traits;
} worker;

int worker_check_options(const struct policy *policy, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	POLICY_EACH_WITH(setting, policy, serving == SERVING_REFUSED) {
		error_set(err, EINVAL, "%s: fortify serve cannot take that",
			  policy_describe(&arena, setting));
		error_remedy(err, "leave it out, or use fortify exec");
		return error_classify(err, ERROR_USAGE);
	}
	return 0;
}

bool worker_may_wait(const struct policy *policy)
{
	POLICY_EACH_WITH(setting, policy, serving == SERVING_ON_DEMAND)
		return false;
	return true;
}

static void send_words(enum worker_message type, const text_list *words)
{
	message_give_fd(worker.server, type, 0, fd_from_words(words));
}

static void pass_event_on(const char *line)
{
	send_words(WORKER_EVENT, &(text_list){.items = &line, .count = 1});
}

static void announce(const void *listener, const struct plan *plan)
{
	LIST_EACH(warning, plan->warnings)
		events_message(&(struct events){.take = pass_event_on}, RUN_WARNING, *warning);
}

static bool is_private(const struct mount_op *op)
{
	return mount_is_rescued(op) || (op->kind == MOUNT_TMPFS && !op->read_only);
}

/* Without namespaces, each sandbox has them at a path of its own. */
static text_list list_private_files(struct arena *arena, const struct plan *plan)
{
	const mount_list *ops = &plan->spec.mounts;
	text_list places = {0};
	text_list targets = {0};
	text_list words = {0};

	LIST_EACH(op, *ops)
		if (is_private(op))
			LIST_ADD(arena, places, op->target);

	const char *top =
		plan->engine == ENGINE_LANDLOCK && places.count > 0 ? places.items[0] : "/";

	LIST_ADD(arena, words, top);
	LIST_EACH(op, *ops)
		if (op->kind != MOUNT_DIRECTORY && op->kind != MOUNT_PIN &&
		    path_beneath(op->target, top))
			LIST_ADD(arena, targets, op->target);
	text_sort(&targets);
	/* The deepest first: an exclusion holds for all that follows it, and a share may hold a
	 * place. */
	while (targets.count > 0) {
		const char *target = targets.items[--targets.count];
		const char *name = path_join(arena, ".", path_beneath(target, top));
		bool is_inside = false;

		if (text_find(&places, target))
			LIST_ADD(arena, words, name);
		LIST_EACH(place, places)
			is_inside |= path_beneath(target, *place) && !text_equal(target, *place);
		if (is_inside)
			LIST_ADD(arena, words,
				 arena_format(arena, "--exclude=%s", pattern_escape(arena, name)));
	}
	return words;
}

static void greet(const struct launcher *launcher)
{
	const struct plan *plan = launcher->plan;
	struct sandbox_traits *traits = &worker.traits;
	const text_list private_files = list_private_files(&worker.arena, plan);
	text_list looks = {0};

	text_sort(&worker.looks);
	LIST_EACH(look, worker.looks)
		if (looks.count == 0 || !text_equal(*look, looks.items[looks.count - 1]))
			LIST_ADD(&worker.arena, looks, *look);
	if (worker.may_wait && looks.count <= MOST_LOOKS)
		send_words(WORKER_LOOKS, &looks);
	send_words(WORKER_PRIVATE, &private_files);
	traits->has_other_uid = plan->ids.method != IDS_CALLER;
	LIST_EACH(op, plan->spec.mounts)
		traits->has_overlays |= mount_is_scratch(op) || op->kind == MOUNT_IMAGE;
	message_send_data(worker.server, WORKER_READY, 0, traits, sizeof(*traits));
	worker.has_greeted = true;
}

/* Init may have said why the command has ended, and is heard first. */
static int hear_server(void *self, struct error *err)
{
	struct launcher *launcher = self;
	AUTO_MESSAGE struct message message = {.fd = -1};
	struct error ignored;

	if (message_is_waiting(launcher->sandbox.socket))
		return 0;
	if (message_receive(worker.server, messages_of_worker, PHASE_TO_WORKER, &message,
			    &ignored) < 0)
		message.type = WORKER_END;
	if (message.type == WORKER_ENTER)
		message_send_fd(launcher->job.socket, INIT_ENTER, 0, message.fd);
	if (message.type == WORKER_SYNC)
		message_send(worker.server, WORKER_SYNC, 0);
	if (message.type != WORKER_END)
		return 0;
	launcher->job.has_exited = launcher->was_ended = true;
	launcher->job.wait_status = message.value;
	return LOOP_END;
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	if (!worker.has_greeted)
		greet(launcher);
	loop_watch(loop, worker.server, POLLIN, hear_server, launcher);
}

static int plan_without_command(struct planner *planner)
{
	planner->plan->spec.command.is_absent = true;
	return 0;
}

/* What it reads from here on, such as the store, is no part of the plan. */
static int stop_recording(struct launch *launch, const struct plan *plan, struct error *err)
{
	looks_record(NULL, NULL);
	return 0;
}

static bool record_again(struct launch *launch, const struct plan *plan,
			 const struct error *failure)
{
	looks_record(&worker.arena, &worker.looks);
	return false;
}

static const struct feature hosted_feature = {
	.enter = stop_recording,
	.give_way = record_again,
	.plan[PLAN_WHOLE] = plan_without_command,
	.watch = watch,
};

static int add_profile(struct policy *policy, const char *text, struct error *err)
{
	AUTO_JSON cJSON *object = NULL;

	TRY(json_parse(text, strlen(text), &object, err));
	return flags_add_profile(policy, object, err) < 0 ? error_classify(err, ERROR_USAGE) : 0;
}

int64_t worker_ceiling(const struct setting *limit)
{
	const bool counts_zero = limit && (limit->option == &option_table[OPTION_OUTPUT_SIZE] ||
					   limit->option == &option_table[OPTION_GRACE]);

	return limit && (limit->number || counts_zero) ? limit->number : INT64_MAX;
}

void worker_lower_rlimits(struct command_limits *limits, const struct command_limits *most)
{
	for (size_t i = 0; i < COUNT_OF(limits->rlimits); i++)
		if (most->rlimits[i].is_set && (!limits->rlimits[i].is_set ||
						limits->rlimits[i].value > most->rlimits[i].value))
			limits->rlimits[i] = most->rlimits[i];
}

/* A request may lower a limit of the server's, but not lift it. */
static int keep_ceilings(struct policy *policy, const struct setting *ceilings, struct error *err)
{
	OPTION_EACH_WITH(id, is_ceiling) {
		if (ceilings[id].option &&
		    worker_ceiling(policy_get(policy, id)) > worker_ceiling(&ceilings[id]))
			TRY(policy_add_setting(policy, ceilings[id], err));
	}
	return 0;
}

/* Their clocks must not run while the sandbox waits. */
static void move_limits_to_commands(struct policy *policy)
{
	struct sandbox_traits *traits = &worker.traits;

	traits->limits = plan_command_limits(policy);
	traits->limits.grace_ms = worker_ceiling(policy_get(policy, OPTION_GRACE));
	traits->output_size = worker_ceiling(policy_get(policy, OPTION_OUTPUT_SIZE));
	OPTION_EACH_WITH(id, serving == SERVING_EACH_COMMAND)
		policy_turn_off(policy, id);
	/* The guest is one more. */
	POLICY_EACH(setting, policy, OPTION_PIDS)
		setting->number++;
	traits->counts_processes = policy_get(policy, OPTION_PIDS);
	traits->reports = !worker.may_wait;
	POLICY_EACH_WITH(setting, policy, serving == SERVING_AHEAD_WITH_NEWS)
		traits->reports = true;
}

static int prepare_policy(struct policy *policy, const char *profile, struct error *err)
{
	const struct command_limits servers = plan_command_limits(policy);
	struct setting ceilings[OPTION_COUNT] = {0};

	/* A long grace would lift the timeout. */
	if (servers.timeout_ms && !policy_get(policy, OPTION_GRACE))
		TRY(policy_add(policy, OPTION_GRACE,
			       arena_format(&policy->arena, "%dms", DEFAULT_GRACE_MS), NULL, err));
	OPTION_EACH_WITH(id, is_ceiling)
		if (policy_get(policy, id))
			ceilings[id] = *policy_get(policy, id);
	if (!text_equal(profile, "{}"))
		TRY(add_profile(policy, profile, err));
	TRY(keep_ceilings(policy, ceilings, err));
	TRY(worker_check_options(policy, err));
	policy->extra_feature = &hosted_feature;
	worker.may_wait = worker_may_wait(policy);
	move_limits_to_commands(policy);
	worker_lower_rlimits(&worker.traits.limits, &servers);
	return 0;
}

static int work(struct policy *policy, struct error *err)
{
	const struct run_request request = {.policy = policy,
					    .take_event = pass_event_on,
					    .softest = RUN_ASKED,
					    .announce = announce};
	int file = -1;

	TRY(message_expect(worker.server, WORKER_PROFILE, &file, err));

	const char *profile = fd_read_all(&worker.arena, file, RPC_LONGEST_LINE, &(size_t){0});

	signal(SIGCHLD, SIG_DFL);
	if (!profile || setsid() < 0 || fd_close_others(&worker.server, 1) < 0)
		return error_errno(err, "cannot start a launcher");
	looks_record(&worker.arena, &worker.looks);
	TRY(prepare_policy(policy, profile, err));
	return run_policy(&request, &(struct run_outcome){0}, err);
}

static void fork_workers(struct policy *policy, int server)
{
	struct error err;

	while (message_expect(server, WORKER_SOCKET, &worker.server, &err) == 0) {
		const pid_t child = fork();

		if (child < 0)
			error_errno(&err, "cannot start a launcher");
		if (child < 0 || (child == 0 && work(policy, &err) < 0))
			message_send_failure(worker.server, &err);
		if (child == 0)
			_exit(0);
		close(worker.server);
	}
}

int worker_start_forker(struct policy *policy, struct error *err)
{
	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;
	const pid_t child = null < 0 || socket_pair(&ours, &theirs) < 0 ? -1 : fork();

	if (child != 0)
		return child < 0 ? error_errno(err, "cannot start the server") : fd_take(&ours);
	/* The end of the server's input, or of its output, must not depend on us. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	signal(SIGPIPE, SIG_DFL);
	if (fd_close_others(&theirs, 1) == 0)
		fork_workers(policy, theirs);
	/* With SIGCHLD ignored, this returns when all have exited. */
	close(theirs);
	wait(NULL);
	_exit(0);
}

int worker_start(int forker, int ours, int theirs, const char *profile, struct error *err)
{
	if (message_give_fd(ours, WORKER_PROFILE, 0, fd_from_bytes(profile, strlen(profile))) < 0 ||
	    message_send_fd(forker, WORKER_SOCKET, 0, theirs) < 0)
		return error_errno(err, "cannot start a launcher");
	return 0;
}
