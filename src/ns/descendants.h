/* What descends from this process: an entered command, or a sandbox without a PID namespace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct child {
	pid_t pid;
	pid_t in_proc; /* Another number where /proc is the host's, and 0 without /proc. */
};

typedef LIST(struct child) child_list;

/* Whether /proc lists children. If not, they are found slowly, and only this process's own. */
bool descendants_are_listed(void);
/* From now on this process inherits every orphan beneath it. */
int descendants_adopt(struct error *err);

child_list descendants_own_children(struct arena *arena);
/* Those of the process with that DIRECTORY in /proc, by their names there. */
text_list descendants_children_of(struct arena *arena, int directory);
/* A file of /proc; empty, with errno set, if it cannot be read. */
const char *descendants_read(struct arena *arena, int directory, const char *name);
/* The number after LABEL in such a TEXT, or 0. */
int64_t descendants_field(const char *text, const char *label);

/* To the CHILDREN and all beneath them. */
void descendants_signal_beneath(const child_list *children, int number);
void descendants_signal(int number);
/* Kills and reaps them all. */
void descendants_end(void);
