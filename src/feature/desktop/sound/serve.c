#include "feature/desktop/sound/serve.h"

#include <errno.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "proxy/dialer.h"
#include "proxy/sound/sound.h"
#include "run/usage.h"

#define NAME "the sound filter"

static int start(struct sound_filter *filter, struct error *err)
{
	const struct plan_sound *plan = &filter->plan->sound;
	struct helpers *helpers = filter->helpers;
	AUTO_CLOSE int listener = fd_take(&filter->listener);
	AUTO_CLOSE int dialer = -1;
	AUTO_CLOSE int filters_end = -1;
	pid_t child = -1;

	if (dialer_start(plan->server, helpers, &dialer) >= 0 &&
	    socket_pair(&filter->socket, &filters_end) == 0)
		child = helpers_fork(helpers, "fortify-sound",
				     (int[]){listener, dialer, filters_end}, 3);
	if (child < 0) {
		fd_close(&filter->socket);
		return error_errno(err, "cannot start");
	}
	if (child > 0)
		return 0;
	sound_filter_serve(plan, listener, dialer, filters_end, err);
	message_send_failure(filters_end, err);
	_exit(0);
}

static const char *describe(struct arena *arena, enum sound_refusal refusal)
{
	if (refusal == SOUND_REFUSED_RECORDING)
		return "refused to record; --pulse-mode record allows the microphone";
	if (refusal == SOUND_REFUSED_MONITOR)
		return "refused to record what other programs play; --pulse-mode full allows that";
	if (refusal == SOUND_REFUSED_CHANGE)
		return "refused to change the sound server; --pulse-mode full allows that, and lets the command reach your files";
	return refusal == SOUND_REFUSED_CONNECTION
		       ? arena_format(arena, "refused more than %d connections",
				      SOUND_MOST_CONNECTIONS)
		       : arena_format(arena, "refused more than %d streams", SOUND_MOST_STREAMS);
}

static void hear(const struct sound_filter *filter, enum sound_refusal refusal)
{
	AUTO_ARENA struct arena arena = {0};
	struct usage *usage = filter->report->request->usage;

	if (refusal != SOUND_HAS_RECORDED)
		report_say(filter->report, RUN_HINT,
			   arena_format(&arena, "%s: %s", filter->plan->sound.origin,
					describe(&arena, refusal)));
	else if (usage)
		usage->has_recorded = true;
}

void sound_attend(struct sound_filter *filter)
{
	AUTO_ARENA struct arena arena = {0};
	struct message message;
	struct error err;

	if (filter->listener >= 0) {
		if (start(filter, &err) == 0)
			return;
	} else if (message_receive(filter->socket, messages_from_sound_filter, PHASE_ONLY, &message,
				   &err) == 0) {
		hear(filter, (enum sound_refusal)message.value);
		return;
	}
	fd_close(&filter->socket);
	report_say(filter->report, RUN_WARNING,
		   arena_format(&arena, NAME "%s%s; the command has lost its sound",
				err.code == EPIPE ? " has died" : ": ",
				err.code == EPIPE ? "" : err.text));
}

void sound_stop(struct sound_filter *filter)
{
	fd_close(&filter->listener);
	for (int left = SOUND_REFUSAL_COUNT;
	     left > 0 && filter->socket >= 0 && message_is_waiting(filter->socket); left--)
		sound_attend(filter);
	fd_close(&filter->socket);
}
