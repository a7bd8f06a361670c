/*
 * The helper that follows the checkout while the command runs, and the launcher's end of it. A
 * second one copies files with hard links, so that a new .env file never waits for that.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/late_close.h"
#include "feature/checkout/run.h"
#include "helper/helper.h"
#include "repo/git.h"
#include "run/launcher.h"

enum {
	FIRST_LOOK_MS = 50, /* Short commands are over by then. */
	END_PATIENCE_MS = 1000,
};

enum watcher_message {
	WATCHER_NOTICE = 1,
	WATCHER_LINKS,
};

struct watcher_helper {
	struct launcher *launcher;
	pid_t pid; /* 0 until it is started. */
	int socket;
};

struct watcher {
	struct watcher_helper follower, copier;
	int changes;			/* The follower's inotify, whose last close is slow. */
	struct refusal_channel notices; /* Only the helpers use it. */
};

DECLARE_PART(launcher, watcher);

void checkout_notify(struct launcher *launcher, const char *line)
{
	refusal_send(&watcher_to_fill(launcher)->notices, refusal_of(REFUSAL_NOTICE, line, "", ""));
}

void checkout_ask_for_copies(struct launcher *launcher)
{
	message_send(watcher(launcher)->notices.socket, WATCHER_LINKS, 0);
}

static int settle_in(struct launcher *launcher, int socket, struct error *err)
{
	struct checkout *checkout = checkout_to_fill(&launcher->launch->facts);

	watcher_to_fill(launcher)->notices =
		(struct refusal_channel){.socket = socket, .type = WATCHER_NOTICE};
	checkout->top = fd_open_exact(checkout->run.top, O_PATH | O_DIRECTORY);
	return checkout->top < 0 ? error_errno(err, "cannot watch %s", checkout->run.top) : 0;
}

static int follow(void *self, int socket, struct error *err)
{
	struct launcher *launcher = self;

	if (checkout(&launcher->launch->facts)->sought.hear)
		TRY(git_prepare_helper(err));
	TRY(settle_in(launcher, socket, err));
	return checkout_follow(launcher, watcher(launcher)->changes, err);
}

/* Each byte asks for a look. An install may go on after one, where nothing is watched. */
static int copy_linked_files(void *launcher, int socket, struct error *err)
{
	char byte;

	TRY(settle_in(launcher, socket, err));
	while (recv(socket, &byte, 1, 0) > 0) {
		while (recv(socket, &byte, 1, MSG_DONTWAIT) > 0)
			continue;
		while (checkout_separate_new_links(launcher))
			poll(NULL, 0, INSTALL_QUIET_MS);
	}
	return 0;
}

static int start_helper(struct launcher *launcher, struct watcher_helper *helper,
			struct helper_job job, struct error *err)
{
	job.role = ROLE_WATCHER;
	job.argument = helper->launcher = launcher;
	helper->pid = helper_start(&job, &helper->socket, err);
	return helper->pid < 0 ? helper->pid : 0;
}

static int start_follower(void *self, struct error *err)
{
	struct launcher *launcher = self;
	struct watcher *watcher = watcher_to_fill(launcher);
	const struct sandbox *sandbox = &launcher->sandbox;

	watcher->changes = inotify_init1(IN_CLOEXEC);

	const int kept[] = {watcher->changes, sandbox->mount_namespace,
			    sandbox->shim.pid > 0 ? sandbox->shim.control : -1};

	return start_helper(
		launcher, &watcher->follower,
		(struct helper_job){.serve = follow, .kept = kept, .kept_count = COUNT_OF(kept)},
		err);
}

/* If its socket is full, it has been asked enough. */
static int wake_copier(struct launcher *launcher, struct error *err)
{
	struct watcher_helper *copier = &watcher_to_fill(launcher)->copier;

	if (!copier->pid)
		TRY(start_helper(launcher, copier, (struct helper_job){.serve = copy_linked_files},
				 err));
	send(copier->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	return 0;
}

static int take_message(const struct watcher_helper *helper, struct error *err)
{
	static const struct message_rule rules[] = {{.type = WATCHER_NOTICE, .phases = PHASE_ONLY},
						    {.type = WATCHER_LINKS, .phases = PHASE_ONLY},
						    {0}};
	struct message message;

	TRY(message_receive(helper->socket, rules, PHASE_ONLY, &message, err));
	if (message.type == WATCHER_LINKS)
		return wake_copier(helper->launcher, err);
	report_refusal(helper->launcher->report, refusal_from(&message));
	return 0;
}

static int hear_helper(void *self, struct error *err)
{
	const struct watcher_helper *helper = self;

	if (take_message(helper, err) == 0 || helper->launcher->sandbox.hang_up.revents)
		return 0;
	if (err->code == EPIPE)
		error_set(err, EPIPE, "a process that watches the checkout has died");
	error_classify(err, ERROR_GENERAL);
	return error_remedy(
		err,
		"the sandbox was ended, since a new .env file or hard link would go unnoticed");
}

void checkout_watch(struct launcher *launcher, struct loop *loop)
{
	const struct checkout *watched = checkout(&launcher->launch->facts);

	if (!watched->is_running && !watched->sought.hear)
		return;

	struct watcher *watcher = watcher_to_fill(launcher);

	if (watcher->follower.pid > 0)
		loop_watch(loop, watcher->follower.socket, POLLIN, hear_helper, &watcher->follower);
	else
		loop_at(loop, launcher->started_at + FIRST_LOOK_MS, start_follower, launcher);
	if (watcher->copier.pid > 0)
		loop_watch(loop, watcher->copier.socket, POLLIN, hear_helper, &watcher->copier);
}

static void stop_helper(struct watcher_helper *helper)
{
	process_kill(helper->pid, END_PATIENCE_MS);
	fd_close_if_set(&helper->socket);
}

void checkout_stop_watching(struct launcher *launcher)
{
	struct watcher *watcher = watcher_to_fill(launcher);

	if (!watcher->follower.pid)
		return;
	stop_helper(&watcher->copier);
	stop_helper(&watcher->follower);
	late_close(&watcher->changes);
}
