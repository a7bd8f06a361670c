#include "run/join.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "plan/join_terms.h"
#include "run/detach.h"
#include "run/enter.h"
#include "run/remote.h"

enum {
	MOST_COMPANIONS = 100 /* They come last, and each uses up one of the sandbox's grants. */
};

struct joiner {
	struct launch *launch;
	const char *id; /* The running sandbox's. */
	int64_t started_at;
};

/* What describes the sandbox stays as it is. What describes this launch comes from this caller. */
static text_list own_variables(struct arena *arena, const struct policy *policy,
			       const struct plan *plan)
{
	text_list own =
		text_split(arena, "TERM COLORTERM XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID", " ");

	text_list changes = {0};

	POLICY_EACH(setting, policy, OPTION_ENV)
		if (!strpbrk(setting->text, "=*?["))
			LIST_ADD(arena, own, setting->text);
	text_sort(&own);
	LIST_EACH(name, own)
		LIST_ADD(arena, changes, *name);
	LIST_EACH(variable, plan->variables)
		if (text_search(&own, variable->name) || variable->is_asked)
			LIST_ADD(arena, changes,
				 arena_format(arena, "%s=%s", variable->name, variable->value));
	return changes;
}

static int grant_arguments(struct report *report, const struct plan *plan, const char *id,
			   struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	int companions = 0;

	LIST_EACH(shared, plan->arguments) {
		const struct setting setting = {
			.option = &option_table[shared->writes ? OPTION_RW : OPTION_RO],
			.text = shared->argument->path};
		const char *warning = NULL;

		if (shared->argument->is_companion && ++companions > MOST_COMPANIONS) {
			report_say(
				report, RUN_WARNING,
				arena_format(
					&arena,
					"--share-args: a running sandbox gets only the first %d files that belong to the arguments",
					MOST_COMPANIONS));
			break;
		}
		if (remote_grant(&arena, id, &setting, &warning, err) < 0 &&
		    !shared->argument->is_companion)
			return error_context(err, "--share-args");
		if (warning)
			report_say(report, RUN_WARNING, warning);
	}
	return 0;
}

static void announce_start(void *context)
{
	struct joiner *joiner = context;
	struct launch *launch = joiner->launch;

	joiner->started_at = clock_milliseconds();
	events_started(&launch->report.events, joiner->id, ENGINE_NAMESPACES);
	if (launch->caller >= 0)
		detach_succeed(&launch->caller, joiner->id, STDOUT_FILENO);
}

/* A detached command must not hold its caller's standard error. */
static int visit(struct joiner *joiner, const struct visit *visit, int socket, int answer,
		 struct error *err)
{
	struct launch *launch = joiner->launch;
	AUTO_CLOSE int errors = launch->caller >= 0 ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) : -1;

	report_drain(&launch->report, false);
	if (errors >= 0)
		dup2(STDOUT_FILENO, STDERR_FILENO);

	const int result = enter_visit(visit, socket, answer, launch->outcome, err);

	if (errors >= 0 && !joiner->started_at)
		dup2(errors, STDERR_FILENO);
	launch->outcome->wall_ms = clock_milliseconds() - joiner->started_at;
	return result;
}

/* From the answer on, the sandbox waits for our guest, and so lasts through the grants. */
static int join(struct joiner *joiner, const struct plan *plan, struct error *err)
{
	const struct policy *policy = joiner->launch->report.request->policy;
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int socket = -1;
	const text_list terms = terms_of(&arena, policy, &joiner->launch->facts);

	const int answer = remote_join(&arena, plan->name, &terms, &joiner->id, &socket, err);

	TRY(answer);
	if (plan->spec.command.kept_fds.count > 0) {
		error_set(err, ENOTSUP,
			  "--join: a descriptor cannot be passed into the running sandbox %s",
			  plan->name);
		return error_remedy(err, "leave out --keep-fd and --wayland-mode fd");
	}
	TRY(grant_arguments(&joiner->launch->report, plan, joiner->id, err));
	return visit(joiner,
		     &(struct visit){.command = plan->spec.command.words,
				     .variables = own_variables(&arena, policy, plan),
				     .directory = plan->spec.command.directory,
				     .wants_usage = plan->spec.reports_usage,
				     .policy = policy,
				     .on_start = announce_start,
				     .context = joiner},
		     fd_take(&socket), answer, err);
}

static bool means_gone(const struct error *err)
{
	return err->kind == ERROR_GENERAL &&
	       (err->code == ESRCH || err->code == EPIPE || err->code == ECONNRESET ||
		err->code == ECONNREFUSED || err->code == ETIMEDOUT);
}

int join_running(struct launch *launch, const struct plan *plan, struct error *err)
{
	struct joiner joiner = {.launch = launch};

	if (join(&joiner, plan, err) == 0)
		return 1;
	return !joiner.started_at && (means_gone(err) || (!joiner.id && err->code == ENOENT))
		       ? 0
		       : -err->code;
}
