/* The helper that follows the checkout while the command runs, and the launcher's end of it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>

#include "base/fd.h"
#include "base/late_close.h"
#include "feature/checkout/run.h"
#include "helper/helper.h"
#include "repo/git.h"
#include "run/launcher.h"

enum {
	FIRST_LOOK_MS = 50, /* Short commands are over by then. */
	END_PATIENCE_MS = 1000,
	WATCHER_NOTICE = 1,
};

struct watcher {
	pid_t pid; /* 0 until it is started. */
	int socket;
	int changes;			/* Its inotify, whose last close is slow. */
	struct refusal_channel notices; /* Only the helper uses it. */
};

DECLARE_PART(launcher, watcher);

void checkout_notify(struct launcher *launcher, const char *line)
{
	refusal_send(&watcher_to_fill(launcher)->notices, refusal_of(REFUSAL_NOTICE, line, "", ""));
}

static int serve(void *self, int socket, struct error *err)
{
	struct launcher *launcher = self;
	struct checkout *checkout = checkout_to_fill(&launcher->launch->facts);

	watcher_to_fill(launcher)->notices =
		(struct refusal_channel){.socket = socket, .type = WATCHER_NOTICE};
	if (checkout->sought.hear)
		TRY(git_prepare_helper(err));
	checkout->top = fd_open_exact(checkout->run.top, O_PATH | O_DIRECTORY);
	if (checkout->top < 0)
		return error_errno(err, "cannot watch %s", checkout->run.top);
	return checkout_follow(launcher, watcher(launcher)->changes, err);
}

static int start_watcher(void *self, struct error *err)
{
	struct launcher *launcher = self;
	struct watcher *watcher = watcher_to_fill(launcher);
	const struct sandbox *sandbox = &launcher->sandbox;

	watcher->changes = inotify_init1(IN_CLOEXEC);

	const int kept[] = {watcher->changes, sandbox->mount_namespace,
			    sandbox->shim.pid > 0 ? sandbox->shim.control : -1};

	watcher->pid = helper_start(&(struct helper_job){.role = ROLE_WATCHER,
							 .serve = serve,
							 .argument = launcher,
							 .kept = kept,
							 .kept_count = COUNT_OF(kept)},
				    &watcher->socket, err);
	return watcher->pid < 0 ? watcher->pid : 0;
}

static int hear_watcher(void *self, struct error *err)
{
	static const struct message_rule rules[] = {{.type = WATCHER_NOTICE, .phases = PHASE_ONLY},
						    {0}};
	struct launcher *launcher = self;
	struct message message;

	if (message_receive(watcher(launcher)->socket, rules, PHASE_ONLY, &message, err) == 0) {
		report_refusal(launcher->report, refusal_from(&message));
		return 0;
	}
	if (launcher->sandbox.hang_up.revents)
		return 0;
	if (err->code == EPIPE)
		error_set(err, EPIPE, "the process that watches the checkout has died");
	error_classify(err, ERROR_GENERAL);
	return error_remedy(
		err,
		"the sandbox was ended, since a new .env file or hard link would go unnoticed");
}

void checkout_watch(struct launcher *launcher, struct loop *loop)
{
	const struct checkout *watched = checkout(&launcher->launch->facts);

	if (watcher(launcher)->pid > 0)
		loop_watch(loop, watcher(launcher)->socket, POLLIN, hear_watcher, launcher);
	else if (watched->is_running || watched->sought.hear)
		loop_at(loop, launcher->started_at + FIRST_LOOK_MS, start_watcher, launcher);
}

void checkout_stop_watching(struct launcher *launcher)
{
	struct watcher *watcher = watcher_to_fill(launcher);

	if (!watcher->pid)
		return;
	process_kill(watcher->pid, END_PATIENCE_MS);
	late_close(&watcher->changes);
	fd_close_if_set(&watcher->socket);
}
