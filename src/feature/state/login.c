#include "feature/state/login.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "base/fd.h"
#include "base/message.h"
#include "feature/state/use.h"
#include "helper/helper.h"

enum {
	PATIENCE_MS = 10000,
	HURRIED_PATIENCE_MS = 1000,
};

static int have_copied(const struct login_use *use, int patience_ms, struct error *err)
{
	message_offer(use->socket, LOGIN_COPY, 0);
	if (poll(&(struct pollfd){.fd = use->socket, .events = POLLIN}, 1, patience_ms) <= 0)
		return error_set(err, ETIMEDOUT, "its helper does not answer");

	const int result = message_expect(use->socket, LOGIN_COPIED, NULL, err);

	return result == -EPIPE ? error_set(err, EPIPE, "its helper has died") : result;
}

static int start_helper(struct login_use *use, struct launcher *launcher, const char *path,
			struct error *err)
{
	const struct state_plan *state = state_plan(launcher->plan);

	use->lock = -1;
	TRY(state_make_and_hold(state->login_state, &(struct state_record){.kept = state->kept},
				&use->lock, err));

	AUTO_CLOSE int own = fd_open_exact(path, O_PATH);
	AUTO_CLOSE int shared = own < 0 ? -1 : fd_open_exact(state->login_state, O_PATH);
	struct login_order order = {.files = state->logins,
				    .states = {[LOGIN_OWN] = own, [LOGIN_SHARED] = shared},
				    .landlock_abi = launcher->launch->facts.landlock_abi};

	if (shared < 0)
		return error_errno(err, "cannot open a state");
	use->helper = helper_start(&(struct helper_job){.role = ROLE_LOGIN,
							.enter = login_enter,
							.serve = login_serve,
							.argument = &order,
							.kept = order.states,
							.kept_count = LOGIN_SIDES,
							.group = &launcher->helpers},
				   &use->socket, err);
	TRY(use->helper);
	return have_copied(use, PATIENCE_MS, err);
}

static void warn(struct launcher *launcher, const struct error *failure)
{
	AUTO_ARENA struct arena arena = {0};

	report_say(launcher->report, RUN_WARNING,
		   arena_format(&arena, "this checkout's login may differ from the others': %s",
				text_printable(&arena, failure->text)));
}

void login_start(struct login_use *use, struct launcher *launcher, const char *path)
{
	struct error failure;

	if (state_plan(launcher->plan)->login_state &&
	    start_helper(use, launcher, path, &failure) < 0)
		warn(launcher, &failure);
}

void login_finish(struct login_use *use, struct launcher *launcher)
{
	const int patience = launcher->job.is_hurried ? HURRIED_PATIENCE_MS : PATIENCE_MS;
	struct error failure;

	if (use->helper > 0 && have_copied(use, patience, &failure) < 0)
		warn(launcher, &failure);
	fd_close_if_set(&use->socket);
	fd_close_if_set(&use->lock);
}
