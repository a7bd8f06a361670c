/* The JSON Lines of --status-fd. A reader that stalls or leaves holds nothing up. */
#pragma once

#include "base/refusal.h"
#include "run/outlet.h"
#include "run/run.h"

struct cJSON;

struct events {
	struct outlet outlet; /* Its descriptor is -1 if there is no reader. */
	bool has_begun;
	void (*take)(const char *line); /* As in the run_request. */
};

/* Fails if the policy names a descriptor that cannot be written to. */
int events_open(struct events *events, const struct policy *policy, struct error *err);
/* Whether POLICY names a stream that can take fortify's messages in place of standard error. */
bool events_take_messages(const struct policy *policy);
/* Waits for a stalled reader, though no more than a second at a time. */
void events_close(struct events *events);

/* Events wait for the first "started" or "failed" of this process. So EVENTS may be NULL before. */
void events_message(struct events *events, enum run_voice voice, const char *text);
/* For the parent of a child that will send those that wait. */
void events_forget_early(void);

void events_started(struct events *events, const char *id, enum engine engine);
void events_denied(struct events *events, const struct refusal *refusal);
void events_asked(struct events *events, const char *subject, const char *rule, const char *command,
		  int64_t wait_ms);
void events_answered(struct events *events, const char *subject, const char *answer);
void events_appeared(struct events *events, const char *path, const char *rule);
void events_outside(struct events *events, const char *kind, const char *subject, const char *rule);
/* A new object with the keys of the event "exited", but for "event" and "version". */
struct cJSON *events_describe_exit(const struct run_outcome *outcome);
void events_exited(struct events *events, const struct run_outcome *outcome);
void events_failed(struct events *events, const struct error *failure, int status);
