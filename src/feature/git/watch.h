/*
 * Notices when git fails to write a protected configuration. It writes config.lock, and renames
 * that; if the rename fails, it deletes it.
 */
#pragma once

#include "run/report.h"

struct git_watch {
	const struct plan *plan;
	struct report *report;
	int notices; /* -1 if nothing is watched. */
	int watch;
};

/* Before the command starts. Where inotify has run out, nothing will be said. */
void git_watch_open(struct git_watch *watch);
void git_watch_attend(struct git_watch *watch);
/* As early as can be: closing has to wait until the kernel has freed what this lets go of. */
void git_watch_stop(struct git_watch *watch);
void git_watch_close(struct git_watch *watch);
