#include "run/sidecar.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/process.h"
#include "base/program.h"
#include "base/socket.h"
#include "base/text.h"
#include "probe/probe.h"

/* A sidecar's places in the poll set. */
enum {
	OUTPUT,
	INIT,
	POLL_COUNT,
};

enum {
	READY_PATIENCE_MS = 10000,
	FINISH_PATIENCE_MS = 500,
	OUTPUT_PATIENCE_MS = 5000,
	MOST_RECORDS_A_TURN = 64,
};

static const struct plan_sidecar *order_of(const struct sidecars *sidecars,
					   const struct sidecar *sidecar)
{
	return &sidecars->plan->sidecars[sidecar - sidecars->each];
}

static const struct sidecar_hooks *hooks_of(const struct sidecar *sidecar)
{
	static const struct sidecar_hooks none;
	const struct sidecar_hooks *hooks = order_of(sidecar->all, sidecar)->hooks;

	return hooks ? hooks : &none;
}

/* No command will run, so a lazy sidecar is waited for too, and nothing is printed. */
static bool is_a_trial(const struct sidecars *sidecars)
{
	return sidecars->report->request->set_up_only;
}

static void tell(const struct sidecars *sidecars, enum run_voice voice, const char *text)
{
	if (sidecars->starter > 0)
		log_send_text(sidecars->starter, voice == RUN_WARNING ? LOG_WARNING : LOG_LINE, 0,
			      text);
	else
		report_say(sidecars->report, voice, text);
}

/* *VIEW becomes the caller's. */
static int take_views(struct sidecar *sidecar, const struct plan *own, int *view, struct error *err)
{
	LIST_EACH(op, own->spec.mounts)
		for (size_t i = 0; op->kind == MOUNT_EXPORT && i < op->tmpfs.view_count; i++)
			TRY(message_expect(sidecar->sandbox.socket, INIT_EXPORT,
					   *view > 0 ? &sidecar->spare_view : view, err));
	return 0;
}

static int start(struct sidecars *sidecars, unsigned int role, int *view, struct error *err)
{
	const struct plan_sidecar *order = &sidecars->plan->sidecars[role];
	struct sidecar *sidecar = &sidecars->each[role];
	struct init_request init = {.flags = COMMAND_LEADS_GROUP, .replaces_input = true};
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan own = {0};
	AUTO_CLOSE int ready = -1;
	AUTO_CLOSE int output = -1;
	AUTO_CLOSE int server =
		role > 0 && order->is_client ? fd_take(&sidecars->each[role - 1].spare_view) : -1;

	*sidecar = (struct sidecar){
		.all = sidecars,
		.name = order->name,
		.sandbox = SANDBOX_NONE,
		.ready = -1,
		.spare_view = -1,
		.output = {.pipe = -1, .socket = -1, .launcher = sidecars->launcher}};
	if (!is_a_trial(sidecars))
		sidecar->output.parse = hooks_of(sidecar)->parse;
	if (socket_pair(&sidecar->ready, &ready) < 0 ||
	    fd_pipe(&sidecar->output.pipe, &output) < 0 ||
	    fcntl(sidecar->output.pipe, F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, "cannot start %s", order->name);
	LIST_EACH(setting, order->options)
		TRY(policy_add_setting(&policy, *setting, err));
	TRY(probe_facts(&policy, &facts, err));
	facts.sandbox_id = sidecars->plan->id;
	facts.root.why_unmapped = "the host's servers go by the caller's UID";
	TRY(plan_build_sidecar(sidecars->plan, role, &policy, &facts, ready, &own, err));
	init.output = output;
	if (role > 0 && order->is_client)
		init.imports.fds[role - 1] = server;
	TRY(spawn_sandbox(&(struct spawn_request){.plan = &own, .init = init}, &sidecar->sandbox,
			  err));
	if (hooks_of(sidecar)->start)
		TRY(hooks_of(sidecar)->start(sidecars->launcher, sidecar, output, err));
	return take_views(sidecar, &own, view, err);
}

int sidecars_start(struct sidecars *sidecars, struct mount_imports *imports, struct error *err)
{
	for (unsigned int role = 0; role < MOST_IMPORTS; role++)
		if (sidecars->plan->sidecars[role].program &&
		    sidecars->plan->sidecars[role].is_deferred == (sidecars->starter > 0))
			TRY(start(sidecars, role, &imports->fds[role], err));
	return 0;
}

static void keep_last_words(struct sidecar *sidecar, const char *line)
{
	char *words = sidecar->last_words;

	while (strlen(words) + strlen(line) + 2 > sizeof(sidecar->last_words)) {
		const char *rest = strchr(words, '\n') + 1;

		memmove(words, rest, strlen(rest) + 1);
	}
	stpcpy(stpcpy(words + strlen(words), line), "\n");
}

static void say(struct sidecars *sidecars, const struct sidecar *sidecar, const char *line)
{
	AUTO_ARENA struct arena arena = {0};

	tell(sidecars, RUN_ASKED,
	     arena_format(&arena, "%s: %s", order_of(sidecars, sidecar)->service, line));
}

static void hear_line(struct sidecars *sidecars, struct sidecar *sidecar, const char *line)
{
	const struct plan_sidecar *order = order_of(sidecars, sidecar);

	if (text_equal(line, order->ready_line))
		sidecar->is_ready = true;
	else if (order->is_quiet || is_a_trial(sidecars))
		keep_last_words(sidecar, line);
	else
		say(sidecars, sidecar, line);
}

static void hear_record(struct sidecars *sidecars, struct sidecar *sidecar, struct message *message)
{
	if (message->type == LOG_LINE || message->type == LOG_WARNING)
		message->data[LOG_LINE_SIZE - 1] = '\0';
	if (message->type == LOG_LINE)
		hear_line(sidecars, sidecar, message->data);
	else if (message->type == LOG_WARNING)
		tell(sidecars, RUN_WARNING, message->data);
	else if (message->type == LOG_REFUSAL)
		report_refusal(sidecars->report, refusal_from(message));
	else if (hooks_of(sidecar)->take)
		hooks_of(sidecar)->take(sidecars->launcher, message);
}

static void lose_output(struct sidecars *sidecars, struct sidecar *sidecar, const char *reason)
{
	AUTO_ARENA struct arena arena = {0};

	log_reader_close(&sidecar->output);
	tell(sidecars, RUN_WARNING,
	     arena_format(&arena, "the rest of the log of %s is lost: %s", sidecar->name, reason));
}

static void hear_output(struct sidecars *sidecars, struct sidecar *sidecar)
{
	struct message message;
	struct error err;
	int result = 0;

	for (int i = 0; i < MOST_RECORDS_A_TURN &&
			(result = log_reader_next(&sidecar->output, &message, &err)) > 0;
	     i++)
		hear_record(sidecars, sidecar, &message);
	if (result < 0)
		lose_output(sidecars, sidecar, result == -EPIPE ? "its reader has died" : err.text);
}

/* Returns its init's wait status. */
static int destroy(struct sidecars *sidecars, struct sidecar *sidecar)
{
	const int status = spawn_destroy(&sidecar->sandbox, SPAWN_PATIENCE_MS);
	const int64_t deadline = clock_milliseconds() + OUTPUT_PATIENCE_MS;
	struct pollfd polled = {.events = POLLIN};
	struct error err;

	if (log_reader_finish(&sidecar->output, &err) < 0)
		lose_output(sidecars, sidecar, err.text);
	while ((polled.fd = log_reader_fd(&sidecar->output)) >= 0) {
		if (clock_until(deadline) == 0 || poll(&polled, 1, clock_until(deadline)) == 0)
			lose_output(sidecars, sidecar, "its reader does not finish");
		hear_output(sidecars, sidecar);
	}
	return status;
}

static void say_last_words(struct sidecars *sidecars, const struct sidecar *sidecar)
{
	AUTO_ARENA struct arena arena = {0};
	text_list lines = text_split(&arena, sidecar->last_words, "\n");

	LIST_EACH(line, lines)
		say(sidecars, sidecar, *line);
}

/* Call this when its init has something to say. */
static const char *describe_end(struct arena *arena, struct sidecars *sidecars,
				struct sidecar *sidecar)
{
	struct message message;
	struct error ignored;

	message_receive(sidecar->sandbox.socket, messages_from_init, PHASE_RUNNING, &message,
			&ignored);

	const int status = destroy(sidecars, sidecar);

	if (message.type == INIT_STOPPED)
		return "was stopped";
	return program_describe_end(arena, message.type == INIT_EXITED ? message.value : status);
}

static void watch(const struct sidecar *sidecar, struct pollfd polled[POLL_COUNT])
{
	polled[OUTPUT] = (struct pollfd){.fd = sidecar->name ? log_reader_fd(&sidecar->output) : -1,
					 .events = POLLIN};
	polled[INIT] = (struct pollfd){.fd = sidecar->name ? sidecar->sandbox.socket : -1,
				       .events = POLLIN};
}

/* A client's sandbox has been built meanwhile, and waits for its server. */
static int await_start(const struct sidecar *sidecar, bool is_client, struct error *err)
{
	if (is_client) {
		TRY(message_expect(sidecar->sandbox.socket, INIT_BUILT, NULL, err));
		message_send(sidecar->sandbox.socket, INIT_PROCEED, 0);
	}
	return message_expect(sidecar->sandbox.socket, INIT_STARTED, NULL, err);
}

static int await_ready(struct sidecars *sidecars, struct sidecar *sidecar, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const int64_t deadline = clock_milliseconds() + READY_PATIENCE_MS;
	struct pollfd polled[POLL_COUNT + 2] = {
		[POLL_COUNT] = {.fd = sidecar->ready, .events = POLLIN},
		[POLL_COUNT + 1] = {.fd = sidecars->starter ?: -1, .events = POLLIN}};

	if (await_start(sidecar, order_of(sidecars, sidecar)->is_client, err) < 0) {
		error_context(err, sidecar->name);
		return error_classify(err, ERROR_GENERAL);
	}
	sidecar->is_ready |= order_of(sidecars, sidecar)->is_lazy && !is_a_trial(sidecars);
	while (!sidecar->is_ready && recv(sidecar->ready, (char[1]){0}, 1, MSG_DONTWAIT) != 1) {
		if (polled[POLL_COUNT].revents & POLLHUP)
			polled[POLL_COUNT].fd = -1;
		watch(sidecar, polled);
		if (clock_until(deadline) == 0 ||
		    poll(polled, COUNT_OF(polled), clock_until(deadline)) == 0)
			return error_set(err, ETIMEDOUT, "%s is not ready after %d seconds",
					 sidecar->name, READY_PATIENCE_MS / 1000);
		if (polled[POLL_COUNT + 1].revents)
			return error_set(err, ECANCELED, "the sandbox has ended");
		if (polled[OUTPUT].revents)
			hear_output(sidecars, sidecar);
		if (polled[INIT].revents)
			return error_set(err, EPIPE, "%s %s before it was ready", sidecar->name,
					 describe_end(&arena, sidecars, sidecar));
	}
	return 0;
}

static const char *first_alert(const struct sidecar *sidecar)
{
	const char *mark = hooks_of(sidecar)->alert;
	const char *alert = mark ? strstr(sidecar->last_words, mark) : NULL;

	return alert ? alert : sidecar->last_words;
}

int sidecars_await_ready(struct sidecars *sidecars, struct error *err)
{
	for (struct sidecar *each = sidecars->each; each < sidecars->each + MOST_IMPORTS; each++) {
		if (!each->name || await_ready(sidecars, each, err) == 0)
			continue;
		destroy(sidecars, each);
		say_last_words(sidecars, each);
		if (is_a_trial(sidecars) && *each->last_words)
			error_remedy(err, "it said: %.*s", (int)strcspn(first_alert(each), "\n"),
				     first_alert(each));
		return -err->code;
	}
	return 0;
}

static void report_end(struct sidecars *sidecars, struct sidecar *sidecar)
{
	AUTO_ARENA struct arena arena = {0};
	const struct plan_sidecar *order = order_of(sidecars, sidecar);
	const char *end = describe_end(&arena, sidecars, sidecar);

	/* A client exits when its server does, which is news enough. */
	if (order->is_client && text_after(end, "exited"))
		return;
	tell(sidecars, RUN_WARNING,
	     arena_format(&arena, "%s %s; the command has lost its %s", sidecar->name, end,
			  order->service));
}

static int attend_to_output(void *self, struct error *err)
{
	struct sidecar *sidecar = self;

	hear_output(sidecar->all, sidecar);
	return 0;
}

static int attend_to_init(void *self, struct error *err)
{
	struct sidecar *sidecar = self;

	report_end(sidecar->all, sidecar);
	return 0;
}

void sidecars_watch(struct sidecars *sidecars, struct loop *loop)
{
	for (struct sidecar *each = sidecars->each; each < sidecars->each + MOST_IMPORTS; each++) {
		if (!each->name)
			continue;
		loop_watch(loop, log_reader_fd(&each->output), POLLIN, attend_to_output, each);
		loop_watch(loop, each->sandbox.socket, POLLIN, attend_to_init, each);
	}
}

static void let_finish(const struct sidecar *sidecar)
{
	if (sidecar->is_ready &&
	    message_send(sidecar->sandbox.socket, INIT_SIGNAL, hooks_of(sidecar)->stop_signal) == 0)
		poll(&(struct pollfd){.fd = sidecar->sandbox.socket, .events = POLLIN}, 1,
		     FINISH_PATIENCE_MS);
}

void sidecars_stop(struct sidecars *sidecars)
{
	for (size_t i = MOST_IMPORTS; i-- > 0;) {
		struct sidecar *sidecar = &sidecars->each[i];

		if (!sidecar->name)
			continue;
		if (hooks_of(sidecar)->stop_signal)
			let_finish(sidecar);
		destroy(sidecars, sidecar);
		fd_close(&sidecar->ready);
		fd_close(&sidecar->spare_view);
	}
}
