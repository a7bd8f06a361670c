/*
 * The last close of a file can take long: that of a removed directory waits for the disk, and that
 * of inotify for other processors. This leaves it to the kernel, without a process for it.
 */
#pragma once

#include "base/arena.h"

/* As fd_close(). It saves the wait only if no other process has that file open by now. */
void late_close(int *fd);

/* Holds the first few of PATHS until a moment after the result is closed. That may be -1. */
int late_close_hold(const text_list *paths);
