/* The sound filter of --pulse. It gets its connections to the server from a dialer. */
#pragma once

#include "base/arena.h"
#include "base/message.h"

enum {
	/* A server takes 64 clients, and PulseAudio 256 streams for a device. */
	SOUND_MOST_CONNECTIONS = 32,
	SOUND_MOST_STREAMS = 128,
};

/* The refusals that the user hears of, and one thing that fortify learn does. */
enum sound_refusal {
	SOUND_REFUSED_RECORDING,
	SOUND_REFUSED_MONITOR,
	SOUND_REFUSED_CONNECTION,
	SOUND_REFUSED_STREAM,
	SOUND_REFUSED_CHANGE,
	SOUND_HAS_RECORDED,
	SOUND_REFUSAL_COUNT
};

struct sound_plan {
	const char *server; /* Its socket; NULL if there is no filter. */
	bool records;
	const char *cookie;
	size_t cookie_size;
	const char *origin;
};

enum sound_message {
	SOUND_REFUSED = 1, /* Filter to launcher: VALUE is a sound_refusal. */
};

static const struct message_rule messages_from_sound_filter[] = {
	{.type = SOUND_REFUSED, .phases = PHASE_ONLY}, {0}};

/* A helper's step, for a struct service_filter. Returns only when it fails. */
int sound_filter_serve(void *service_filter, int launcher, struct error *err);
