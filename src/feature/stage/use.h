/* A launch's use of its stage. */
#pragma once

#include "run/report.h"
#include "store/stage.h"

struct stage_use {
	struct stage stage;
	int lock;		 /* -1 until it is held. */
	const char *added_rules; /* The file with this run's, if no earlier run had the same. */
	pid_t linker;		 /* The helper that gives the baselines their objects, or 0. */
	int64_t link_at;	 /* When it is to start, or 0. */
	const char *warning;	 /* For the end of the run, or NULL. */
};

/* Makes and holds the plan's stage, if it has one and USE does not. stage_leave() must follow. */
int stage_enter(struct stage_use *use, const struct policy *policy, struct facts *facts,
		const struct plan *plan, struct error *err);
/* For the launcher's loop. Returns TIMEOUT, or a shorter one. */
int stage_attend(struct stage_use *use, int timeout);
/* NULL, or why a command that ended with WAIT_STATUS may have failed in a stage. */
const char *stage_hint(const struct plan *plan, int wait_status);
/* For when the sandbox is gone: says how much is staged. It can take long, and be interrupted. */
void stage_leave(struct stage_use *use, struct report *report);
