/* A launch's use of --rescue, and what becomes of the rescues that no launch has finished. */
#pragma once

#include "run/report.h"

struct rescue_use {
	const char *path; /* NULL until it is held. */
	int lock;
	struct arena arena;
};

/* Makes the directories that the plan rescues. rescue_leave() must follow in any case. */
int rescue_enter(struct rescue_use *use, const struct plan *plan, struct error *err);

/* Whether the launch that ERR has ended can go on without a rescue. If so, warns, and FACTS say so.
 */
bool rescue_give_up(struct report *report, struct facts *facts, const struct error *err);

/* For when the sandbox is gone: says where its files are. That can take long. */
void rescue_leave(struct rescue_use *use, const struct plan *plan, struct report *report);

/* For a shim whose sandbox is gone: lets the caller read and remove what is rescued. */
void rescue_open_to_caller(const struct spec *spec);

/* Finishes those of launchers that were killed or detached. Returns a line for each that has files.
 */
text_list rescue_recover(struct arena *arena);
