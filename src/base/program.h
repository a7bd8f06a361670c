/* Other programs, and functions that need a process of their own. No shell is involved. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

struct program {
	const char *name;
	pid_t pid;
	int output;
};

/*
 * Starts ARGUMENTS, found by search_path_find(), with no input and with its signals as new. Both
 * its outputs go to OUTPUT.
 */
int program_start(const char *const *arguments, int output, pid_t *pid, struct error *err);

/* The same, keeping what it says for program_finish(), which must follow a success. */
int program_open(const char *const *arguments, struct program *program, struct error *err);

/* Waits for it. Unless it exits with 0, fails with its own words. SAID may be NULL. */
int program_finish(struct arena *arena, struct program *program, const char **said,
		   struct error *err);

int program_run(struct arena *arena, const char *const *arguments, const char **said,
		struct error *err);

/* Calls FUNCTION in a child, and returns its result and error. If the child dies: EINTR. */
int program_call(int (*function)(const void *argument, struct error *err), const void *argument,
		 struct error *err);

/* "exited with 3", or "died of SIGKILL". */
const char *program_describe_end(struct arena *arena, int wait_status);
