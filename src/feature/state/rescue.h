/* A launch's use of --rescue, and what becomes of the rescues that no launch has finished. */
#pragma once

#include "feature/state/state.h"
#include "run/report.h"

/* A zeroed one holds nothing. */
struct rescue_use {
	const struct plan *plan; /* NULL without a rescue. */
	int lock;
	struct arena arena;
	text_list lines; /* What the user is to hear, once it is left. */
};

/* Makes the directories that the plan rescues. rescue_leave() must follow in any case. */
int rescue_enter(struct rescue_use *use, const struct plan *plan, struct error *err);

/* Makes those among OPS, in the rescue that PLAN's launcher holds. */
int rescue_make_places(const struct plan *plan, const mount_list *ops, struct error *err);

/* Whether the launch that ERR has ended can go on without the disk. If so, warns, and FACTS say so.
 */
bool rescue_give_up(struct report *report, struct facts *facts, const struct error *err);

/* For when the sandbox is gone. Returns false if it leaves something for rescue_recover(). */
bool rescue_leave(struct rescue_use *use);
/* Says where the files are, and frees USE. */
void rescue_report(struct rescue_use *use, struct report *report);

/* Finishes those that no launcher holds, and adds a line to LINES for each that has files. */
void rescue_recover(struct arena *arena, text_list *lines);
