/*
 * The log of a detached sandbox. The command and the launcher write to a pipe, since `>/dev/stderr`
 * would empty a file. A disk can stall, so a helper copies that, from the first byte on.
 */
#pragma once

#include "base/process.h"
#include "run/report.h"
#include "store/registry.h"

/* A zeroed one is none. */
struct output_log {
	struct entry *entry;
	int64_t size; /* It keeps the last so many bytes at most. */
	struct helpers *helpers;

	int reading;
	int writing;	  /* The pipe, and after output_log_stop() the file. */
	int logger;	  /* The socket to that helper, or -1. */
	int64_t retry_at; /* When another may be started, after a failure; or 0. */
};

/* The first three fields must be set. */
int output_log_open(struct output_log *log, struct error *err);
void output_log_watch(struct output_log *log, struct loop *loop);
/* Before the entry is removed. From here on, the launcher's own words go straight to the file. */
void output_log_stop(struct output_log *log, struct report *report);
/* Adds what is left, if the command HAS_STARTED. If it IS_HURRIED, a stalled disk goes without. */
void output_log_close(struct output_log *log, bool has_started, bool is_hurried);
