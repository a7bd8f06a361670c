#include "feature/commands/inspector.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "feature/commands/blame.h"
#include "helper/helper.h"
#include "run/socket_hint.h"

enum {
	PATIENCE_MS = 1000,
	MOST_STALLS_AT_THE_END = 2,
	LARGEST_BACKLOG = 16 << 20,
};

/* Each question has one answer. */
enum inspector_message {
	INSPECT_PATH = 1, /* The data is the path; VALUE is a path_intent. */
	INSPECT_BLAMED,	  /* The data is a struct refusal. */
	INSPECT_BLAMELESS,
};

static const struct message_rule questions[] = {{.type = INSPECT_PATH, .phases = PHASE_ONLY}, {0}};
static const struct message_rule answers[] = {{.type = INSPECT_BLAMED, .phases = PHASE_ONLY},
					      {.type = INSPECT_BLAMELESS, .phases = PHASE_ONLY},
					      {0}};

static int serve(void *self, int socket, struct error *err)
{
	const struct plan *plan = ((const struct inspector *)self)->plan;
	AUTO_ARENA struct arena arena = {0};
	const struct places places = places_around(&arena, plan->home, plan->directory);
	struct message question;
	struct refusal refusal;

	while (message_receive(socket, questions, PHASE_ONLY, &question, err) == 0) {
		const enum path_intent intent = (enum path_intent)question.value;

		if (intent == INTENT_CONNECT
			    ? socket_hint_blame(plan, question.data, &refusal)
			    : blame_path(plan, &places, question.data, intent, &refusal))
			message_send_data(socket, INSPECT_BLAMED, 0, &refusal, sizeof(refusal));
		else
			message_send(socket, INSPECT_BLAMELESS, 0);
	}
	return 0;
}

static int start(struct inspector *inspector)
{
	struct error ignored;
	const pid_t pid = helper_start(&(struct helper_job){.role = ROLE_INSPECTOR,
							    .serve = serve,
							    .argument = inspector,
							    .group = inspector->helpers},
				       &inspector->socket, &ignored);

	if (pid < 0)
		return errno = -pid, -1;
	inspector->pid = pid;
	return 0;
}

static void stop(struct inspector *inspector)
{
	if (inspector->pid) {
		helpers_kill(inspector->helpers, inspector->pid);
		fd_close(&inspector->socket);
	}
	inspector->pid = 0;
	inspector->deadline = 0;
}

static void give_up_on(struct inspector *inspector, const char *path, const char *cause)
{
	AUTO_ARENA struct arena arena = {0};

	report_refusal(
		inspector->report,
		refusal_of(REFUSAL_NOTICE,
			   arena_format(&arena, "--monitor cannot look at %s: %s", path, cause), "",
			   ""));
}

static void ask(struct inspector *inspector)
{
	for (const struct queue_item *path;
	     !inspector->deadline && (path = inspector->paths.first);) {
		if ((inspector->pid || start(inspector) == 0) &&
		    message_send_data(inspector->socket, INSPECT_PATH, path->tag, path->text,
				      strlen(path->text)) == 0) {
			inspector->deadline = clock_milliseconds() + PATIENCE_MS;
			return;
		}
		give_up_on(inspector, path->text, strerror(errno));
		stop(inspector);
		queue_drop_first(&inspector->paths);
	}
}

void inspector_add(struct inspector *inspector, const char *path, enum path_intent intent)
{
	if (inspector->paths.size > LARGEST_BACKLOG)
		give_up_on(inspector, "every path", "too many are waiting");
	else
		queue_add(&inspector->paths, (char)intent, path);
	ask(inspector);
}

static int hear(struct inspector *inspector)
{
	struct message answer;
	struct error ignored;

	TRY(message_receive(inspector->socket, answers, PHASE_ONLY, &answer, &ignored));
	if (answer.type != INSPECT_BLAMED)
		return 0;

	struct refusal refusal = refusal_from(&answer);

	refusal.tells_of_host = true;
	if (plan_monitors(inspector->plan, refusal.kind))
		report_refusal(inspector->report, refusal);
	return 0;
}

static int attend(void *self, struct error *err)
{
	struct inspector *inspector = self;
	const bool has_answered = inspector->deadline && message_is_waiting(inspector->socket);

	if (!inspector->deadline || (!has_answered && clock_until(inspector->deadline) > 0))
		return 0;

	if (!has_answered || hear(inspector) < 0) {
		give_up_on(inspector, inspector->paths.first->text,
			   has_answered ? "a helper process died"
					: "its file system does not answer");
		inspector->stalls++;
		stop(inspector);
	}
	inspector->deadline = 0;
	queue_drop_first(&inspector->paths);
	ask(inspector);
	return 0;
}

void inspector_watch(struct inspector *inspector, struct loop *loop)
{
	loop_watch(loop, inspector->deadline ? inspector->socket : -1, POLLIN, attend, inspector);
	loop_at(loop, inspector->deadline, attend, inspector);
}

void inspector_restart(struct inspector *inspector)
{
	stop(inspector);
	ask(inspector);
}

void inspector_finish(struct inspector *inspector)
{
	for (inspector->stalls = 0;
	     inspector->deadline && inspector->stalls < MOST_STALLS_AT_THE_END;) {
		struct error ignored;

		poll(&(struct pollfd){.fd = inspector->socket, .events = POLLIN}, 1,
		     clock_until(inspector->deadline));
		attend(inspector, &ignored);
	}
	if (inspector->paths.first)
		give_up_on(inspector, "the remaining paths", "a file system does not answer");
	stop(inspector);
	queue_clear(&inspector->paths);
}
