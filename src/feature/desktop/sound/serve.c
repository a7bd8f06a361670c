/* The launcher's hold on the sound filter, which starts with its first client. */
#include <errno.h>

#include "base/fd.h"
#include "feature/desktop/sound/sound.h"
#include "proxy/dialer.h"
#include "proxy/sound/sound.h"
#include "run/launcher.h"
#include "run/usage.h"

#define NAME "the sound filter"

/* A zeroed one is none. */
struct sound_filter {
	const struct plan *plan;
	struct report *report;
	struct helpers *helpers;
	int listener; /* The socket inside, until the filter has it; then -1. */
	int socket;   /* -1 unless it is running. */
};

DECLARE_PART(launcher, sound_filter);

static int start(struct sound_filter *filter, struct error *err)
{
	const struct sound_plan *plan = sound_plan(filter->plan);
	AUTO_CLOSE int listener = fd_take(&filter->listener);

	return dialer_start_with_filter(
		(struct service_filter){.server = plan->server, .plan = plan, .listener = listener},
		ROLE_SOUND, sound_filter_serve, filter->helpers, &filter->socket, err);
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
			   arena_format(&arena, "%s: %s", sound_plan(filter->plan)->origin,
					describe(&arena, refusal)));
	else if (usage)
		usage->has_recorded = true;
}

static void report_loss(struct sound_filter *filter, const struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	fd_close(&filter->socket);
	report_say(filter->report, RUN_WARNING,
		   arena_format(&arena, NAME "%s%s; the command has lost its sound",
				err->code == EPIPE ? " has died" : ": ",
				err->code == EPIPE ? "" : err->text));
}

static int admit_first_client(void *filter, struct error *err)
{
	if (start(filter, err) < 0)
		report_loss(filter, err);
	return 0;
}

static int attend(void *self, struct error *err)
{
	struct sound_filter *filter = self;
	struct message message;

	if (message_receive(filter->socket, messages_from_sound_filter, PHASE_ONLY, &message, err) <
	    0)
		report_loss(filter, err);
	else
		hear(filter, (enum sound_refusal)message.value);
	return 0;
}

int sound_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type == INIT_LISTENER && message->value == LISTENER_SOUND_FILTER)
		*sound_filter_to_fill(launcher) =
			(struct sound_filter){.plan = launcher->plan,
					      .report = launcher->report,
					      .helpers = &launcher->helpers,
					      .listener = fd_take(&message->fd),
					      .socket = -1};
	return 0;
}

void sound_watch(struct launcher *launcher, struct loop *loop)
{
	struct sound_filter *filter = sound_filter_to_fill(launcher);

	if (!filter->plan)
		return;
	loop_watch(loop, filter->listener, POLLIN, admit_first_client, filter);
	loop_watch(loop, filter->socket, POLLIN, attend, filter);
}

void sound_finish(struct launcher *launcher)
{
	struct sound_filter *filter = sound_filter_to_fill(launcher);
	struct error ignored;

	if (!filter->plan)
		return;
	fd_close(&filter->listener);
	for (int left = SOUND_REFUSAL_COUNT;
	     left > 0 && filter->socket >= 0 && message_is_waiting(filter->socket); left--)
		attend(filter, &ignored);
	fd_close(&filter->socket);
}
