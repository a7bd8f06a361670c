/*
 * Notices when git fails to write a protected configuration. It writes config.lock, and renames
 * that; if the rename fails, it deletes it.
 */
#pragma once

#include "run/launcher.h"

/* Hooks. Where inotify has run out, nothing will be said. */
int git_watch_open(struct launcher *launcher, struct error *err);
void git_watch_prepare(struct launcher *launcher, struct loop *loop);
void git_watch_close(struct launcher *launcher);
