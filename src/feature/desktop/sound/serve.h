/* The launcher's hold on the sound filter. */
#pragma once

#include "base/process.h"
#include "run/report.h"

struct sound_filter {
	const struct plan *plan;
	struct report *report;
	struct helpers *helpers;
	int listener; /* The socket inside, until its first client starts the filter; or -1. */
	int socket;   /* -1 unless it is running. */
};

/* Call this when one of those two is readable. */
void sound_attend(struct sound_filter *filter);

/* Hears what it said last. */
void sound_stop(struct sound_filter *filter);
