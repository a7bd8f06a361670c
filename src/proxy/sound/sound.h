/*
 * The sound filter of --pulse-mode, and its dialer. The filter reads what the sandbox sends, and
 * can open no socket. The dialer reads none of it, and connects to the sound server alone.
 */
#pragma once

#include "base/message.h"
#include "plan/plan.h"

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

enum sound_message {
	SOUND_REFUSED = 1, /* Filter to launcher: VALUE is a sound_refusal. */
	SOUND_DIAL,	   /* Filter to dialer. */
	SOUND_DIALLED,	   /* The answer, with a connection unless the server is gone. */
};

static const struct message_rule messages_from_sound_filter[] = {{SOUND_REFUSED, PHASE_ONLY}, {0}};
static const struct message_rule messages_from_sound_dialer[] = {
	{SOUND_DIALLED, PHASE_ONLY, FD_MAYBE}, {0}};

/* Each confines its process, and returns only when it fails or its peer has gone. */
int sound_filter_serve(const struct plan_sound *plan, int listener, int dialer, int launcher,
		       struct error *err);
int sound_dialer_serve(const char *server, int filter, struct error *err);
