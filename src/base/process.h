/* Waiting for child processes, and ending them. A patience of -1 has no end. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

/* For a process whose parent holds the other end of SOCKET. Exits if that is gone already. */
int process_die_with_parent(int socket, struct error *err);

/* Call this early: once the parent has died, another process passes for it. */
void process_note_parent(void);
/* A pidfd of that whole process, whichever thread has started us. ESRCH if it has died. */
int process_open_parent(void);

/* Reaps the child. Returns its wait status, or -1 if it is still there. */
int process_await(pid_t child, int patience_ms);
/* The same after SIGKILL, which cannot end a wait for a FUSE server. Does nothing for -1 or 0. */
int process_kill(pid_t child, int patience_ms);

/* The error for a clone that has just failed. */
int process_refuse_namespaces(struct error *err);

/* Helpers that have not been reaped. A zeroed one has none. */
struct helpers {
	struct arena arena;
	LIST(pid_t) pids;
};

/* Reaps those that have exited. */
void helpers_reap(struct helpers *helpers);
/* Sends SIGKILL, unless it has been reaped. */
void helpers_kill(const struct helpers *helpers, pid_t pid);
/* Kills them all, and waits a moment for them. */
void helpers_end(struct helpers *helpers);

/* To the hard limit, which it returns. */
size_t process_raise_descriptor_limit(void);
