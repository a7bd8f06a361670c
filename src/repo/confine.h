/* The sandbox in which fortify runs git. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

#define CONFINE_EMPTY_DIRECTORY "/fortify-empty"

/* Its paths are absolute and cross no link. */
struct confinement {
	const char *program;
	const char *writable;  /* The only directory that is. The program runs as its owner. */
	const char *work_tree; /* Unless NULL, it is readable too, and even WRITABLE is no more. */
	text_list readable;    /* Beside the system's programs and libraries. */
};

/*
 * fork(). The child has no network, sees no other process and no other files, and has no right but
 * to ignore the modes of files. If that fails, it says why on COMPLAINTS and exits with 125.
 */
pid_t confine_fork(const struct confinement *confinement, int complaints);
