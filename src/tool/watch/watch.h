/* Hearing the news of running sandboxes, for fortify watch. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct watched {
	char id[32];
	char label[72]; /* Its name, or else its ID. */
	pid_t launcher;
	int socket; /* -1 once there is no more to hear. */
};

struct watch {
	struct arena arena;
	LIST(struct watched) sandboxes;
	int follower;	/* For new sandboxes; negative if only one is watched. */
	bool must_look; /* There may be some that it has not seen. */
};

struct sighting {
	enum {
		SIGHTING_NONE, /* The time is up. */
		SIGHTING_INPUT,
		SIGHTING_REFUSAL,
		SIGHTING_QUESTION, /* TEXT is what waits. */
		SIGHTING_ANSWER,
		SIGHTING_FAILURE, /* That sandbox cannot be watched. */
		SIGHTING_END,
	} kind;
	struct watched sandbox;
	int question;
	char rule[320]; /* The --allow-host that would settle it. */
	char text[sizeof(struct error)];
};

/* Without a NAME, it is for all sandboxes, also later ones. watch_close() must follow in any case.
 */
int watch_open(struct watch *watch, const char *name, struct error *err);
/* Waits for news or for INPUT, which may be -1, until a DEADLINE that is not 0. News come first. */
int watch_next(struct watch *watch, int input, int64_t deadline, struct sighting *sighting,
	       struct error *err);
void watch_close(struct watch *watch);
