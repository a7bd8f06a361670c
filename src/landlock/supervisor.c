#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/status.h"
#include "landlock/parts.h"
#include "ns/descendants.h"
#include "ns/state.h"

/* Unlike init, it must outlive a killed launcher, and whatever is sent to the launcher's group. */
static int stand_apart(struct init *init, const struct init_request *request, struct error *err)
{
	TRY(init_arrange_descriptors(init, request, err));
	init_take_limits(init);
	if (setsid() < 0 || prctl(PR_SET_DUMPABLE, 0) < 0 ||
	    prctl(PR_SET_NAME, "fortify-reaper") < 0)
		return error_errno(err, "cannot start a session");
	TRY(init_watch_children(init, err));
	signals_block_all();
	return descendants_adopt(err);
}

static int start(struct init *init, struct spec *spec, const struct init_request *request,
		 struct error *err)
{
	TRY(stand_apart(init, request, err));
	TRY(own_directory_make(init->spec, err));
	TRY(init_found_group(init, err));
	if (init->spec->waits)
		TRY(init_await_leave(init, err));
	if (init->flags & COMMAND_TERMINAL_FDS)
		TRY(init_open_terminal(init, err));
	TRY(courier_start(init, spec, err));
	return init_start_command(init, err);
}

void supervisor_main(const struct init_request *request, int socket)
{
	static const struct init_engine engine = {.signal_all = descendants_signal,
						  .confine = landlock_confine};
	struct arena arena = {0};
	struct spec spec = {0};
	struct init init = {.spec = &spec,
			    .flags = request->flags,
			    .socket = socket,
			    .engine = &engine,
			    .guard = -1,
			    .terminal = -1};
	struct error err;
	const bool is_read = codec_decode(&arena, spec_code, request->spec, &spec, &err) == 0;
	const bool has_started = is_read && start(&init, &spec, request, &err) == 0;

	if (has_started)
		init_serve(&init);
	else
		message_send_failure(socket, &err);
	descendants_end();
	if (is_read)
		own_directory_remove(&spec, &err);
	_exit(has_started ? 0 : STATUS_SETUP);
}
