/* All that a launcher says: to the user, to the reader of --status-fd, and to fortify watch. None
 * can hold it up. */
#pragma once

#include "proxy/terminal/terminal.h"
#include "run/events.h"
#include "run/feed.h"

struct report {
	const struct run_request *request;
	struct outlet words;
	size_t dropped; /* Lines for which there was no room. */
	struct events events;
	bool says_events; /* Its words are events too, and not for standard error. */
	struct refusal_channel seen;
	struct arena arena;
	text_list advice;	    /* For paths: what the lines so far have said to do. */
	LIST(struct refusal) minor; /* Those that are held back. */
	struct feed feed;

	const struct terminal *terminal; /* The command's, while there is one. */
	struct queue held; /* Lines that wait for a full-screen program to let it go. */
	/* Unless NULL, it is told of each refusal that is worth a line. */
	void (*overhear)(void *overhearer, const struct refusal *refusal);
	void *overhearer;
};

/* report_close() must follow a success. */
int report_open(struct report *report, const struct run_request *request, struct error *err);
/* Says how many lines were left out, if any. */
void report_own_up_to_losses(struct report *report);
/* Waits for the user's words to be written, as outlet_drain() does. */
void report_drain(struct report *report, bool is_hurried);
void report_close(struct report *report, bool is_hurried);

/* All but a warning waits while a full-screen program has the terminal. */
void report_say(struct report *report, enum run_voice voice, const char *text);
/* For what is of no use later. */
void report_say_now(struct report *report, enum run_voice voice, const char *text);
/* The command's terminal is closed. Says what has waited for it. */
void report_lose_terminal(struct report *report);

/* Each is said once. It may come from a sender that is not trusted. */
void report_refusal(struct report *report, struct refusal refusal);
/* The same for one that the caller says itself, in other words. */
void report_said_refusal(struct report *report, struct refusal refusal);
/* Says the minor ones, which may explain a failure. */
void report_minor_refusals(struct report *report, bool has_failed);

void report_watch(struct report *report, struct loop *loop);
