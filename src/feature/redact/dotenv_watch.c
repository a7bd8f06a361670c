/* Empties the .env files that appear while the command runs. No kernel call says who has made one.
 */
#include <errno.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/checkout/checkout.h"
#include "feature/redact/redact.h"
#include "run/amend.h"
#include "run/launcher.h"

enum {
	FIRST_LOOK_MS = 50, /* Short commands are over by then. */
	WATCHER_NOTICE = 1,
};

struct dotenv_watch {
	pid_t watcher; /* 0 until it is started. */
	int socket;
	struct refusal_channel notices; /* Only the watcher uses it. */
};

DECLARE_PART(launcher, dotenv_watch);

/* For the command too. */
static bool is_out_of_reach(int error)
{
	return error == ENOENT || error == ENOTDIR || error == ELOOP || error == EACCES;
}

static int lay(struct launcher *launcher, const struct mount_op *op, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct helper_order change = helper_order_for(&share_mounter, launcher->plan, NULL);
	const char *path = op->file.original;

	change.spec.mounts = (mount_list){.items = (struct mount_op *)op, .count = 1};
	if (inner_helper_call(&launcher->sandbox, &change, err) < 0)
		return is_out_of_reach(err->code) ? 0 : error_context(err, op->origin);
	refusal_send(
		&dotenv_watch_to_fill(launcher)->notices,
		refusal_of(
			REFUSAL_NOTICE,
			arena_format(&arena,
				     "%s is new, and reads as empty inside; to show it, add %s",
				     text_quote(&arena, path),
				     dotenv_option_to_show(&arena, &launcher->launch->facts, path)),
			"", ""));
	return 0;
}

/* The plan knows which other rules decide on them. The keeper sees to those of the launch. */
static int empty_new(void *self, const text_list *paths, struct error *err)
{
	struct launcher *launcher = self;
	struct facts *facts = &launcher->launch->facts;
	AUTO_PLAN struct plan plan = {0};

	redact_facts_to_fill(facts)->dotenvs = *paths;
	TRY(run_make_plan(&launcher->grants.policy, facts, &plan, err));
	LIST_EACH(op, plan.spec.mounts)
		if (mount_is_copy(op) && text_find(paths, op->file.original) &&
		    !text_find(&redact_facts(facts)->emptied, op->file.original))
			TRY(lay(launcher, op, err));
	return 0;
}

static int serve(void *self, int socket, struct error *err)
{
	struct launcher *launcher = self;
	struct facts *facts = &launcher->launch->facts;

	dotenv_watch_to_fill(launcher)->notices =
		(struct refusal_channel){.socket = socket, .type = WATCHER_NOTICE};
	return checkout_watch_ignored(facts, &redact_facts(facts)->sought, empty_new, launcher,
				      err);
}

static int start_watcher(void *self, struct error *err)
{
	struct launcher *launcher = self;
	struct dotenv_watch *watch = dotenv_watch_to_fill(launcher);
	const struct sandbox *sandbox = &launcher->sandbox;
	const int kept[] = {sandbox->mount_namespace,
			    sandbox->shim.pid > 0 ? sandbox->shim.control : -1};

	watch->watcher = helper_start(&(struct helper_job){.role = ROLE_DOTENVS,
							   .serve = serve,
							   .argument = launcher,
							   .kept = kept,
							   .kept_count = COUNT_OF(kept),
							   .group = &launcher->helpers},
				      &watch->socket, err);
	return watch->watcher < 0 ? watch->watcher : 0;
}

static int hear_watcher(void *self, struct error *err)
{
	static const struct message_rule rules[] = {{.type = WATCHER_NOTICE, .phases = PHASE_ONLY},
						    {0}};
	struct launcher *launcher = self;
	struct message message;

	if (message_receive(dotenv_watch(launcher)->socket, rules, PHASE_ONLY, &message, err) ==
	    0) {
		report_refusal(launcher->report, refusal_from(&message));
		return 0;
	}
	if (launcher->sandbox.hang_up.revents)
		return 0;
	if (err->code == EPIPE)
		error_set(err, EPIPE, "the process that watches for .env files has died");
	error_classify(err, ERROR_GENERAL);
	return error_remedy(err, "the sandbox was ended, since a new .env file would be readable");
}

void dotenvs_watch(struct launcher *launcher, struct loop *loop)
{
	const struct dotenv_watch *watch = dotenv_watch(launcher);

	if (watch->watcher > 0)
		loop_watch(loop, watch->socket, POLLIN, hear_watcher, launcher);
	else if (checkout_is_repository(&launcher->launch->facts) &&
		 redact_facts(&launcher->launch->facts)->dotenv_setting)
		loop_at(loop, launcher->started_at + FIRST_LOOK_MS, start_watcher, launcher);
}

/* Its inotify takes a while to close, which the work at exit need not wait for. */
void dotenvs_stop(struct launcher *launcher)
{
	struct dotenv_watch *watch = dotenv_watch_to_fill(launcher);

	if (watch->watcher > 0)
		helpers_kill(&launcher->helpers, watch->watcher);
	fd_close_if_set(&watch->socket);
}
