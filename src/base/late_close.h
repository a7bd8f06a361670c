/*
 * A file system frees a removed directory when the last descriptor of it is closed, and may make
 * that call wait for the disk. This leaves the last close to the kernel, without a process for it.
 */
#pragma once

#include "base/arena.h"

/* Holds the first few of PATHS until a moment after the result is closed. That may be -1. */
int late_close_hold(const text_list *paths);
