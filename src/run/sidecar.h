/* Others' programs that serve a sandbox, each from a sandbox of its own. They die with the
 * launcher. */
#pragma once

#include <poll.h>

#include "run/log_reader.h"
#include "run/report.h"
#include "run/spawn.h"

struct sidecar {
	struct sidecars *all;
	const char *name; /* NULL until it is started. */
	struct sandbox sandbox;
	int ready;	/* It may exit when this is closed. */
	int spare_view; /* Of its sockets, for the sidecar that is its client. */
	bool is_ready;

	struct log_reader output;
	char last_words[2048]; /* Of a quiet one. */
};

/* What is special about one, for the launcher. Each may be NULL or 0. */
struct sidecar_hooks {
	/* It has been spawned. LOG is the writing end of its output. */
	int (*start)(struct launcher *launcher, struct sidecar *sidecar, int log,
		     struct error *err);
	log_parser *parse;
	/* Gets each LOG_RECORD that the parser sends, which it must not trust. */
	void (*take)(struct launcher *launcher, struct message *message);
	const char *alert; /* What marks the line that says why it has failed. */
	int stop_signal;   /* It ends after this one, as soon as it has logged its last work. */
};

struct sidecars {
	struct launcher *launcher;
	const struct plan *plan;
	struct report *report;
	/*
	 * Above 0 in a helper, which has the deferred ones: its socket to the launcher. What there
	 * is to say goes there, as LOG_LINE or LOG_WARNING.
	 */
	int starter;
	struct sidecar each[MOST_IMPORTS];
};

/*
 * Starts those of the plan. Returns as soon as there are mounts of the directories in which their
 * sockets will appear, so that the application's sandbox can be built meanwhile. sidecars_stop()
 * must follow in any case.
 */
int sidecars_start(struct sidecars *sidecars, struct mount_imports *imports, struct error *err);
int sidecars_await_ready(struct sidecars *sidecars, struct error *err);

/* Passes on what they say, and reports their deaths. */
void sidecars_watch(struct sidecars *sidecars, struct loop *loop);
void sidecars_stop(struct sidecars *sidecars);
