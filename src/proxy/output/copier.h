/*
 * --output-size: the command writes to pipes, and a helper copies so many bytes to the caller's
 * outputs. The launcher cannot: a reader can stall, and a splice() of the command's holds a pipe's
 * lock for as long as it likes.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "proxy/output/budget.h"

enum {
	OUTPUT_COUNT = 2 /* Standard output, and then standard error. */
};

/* A zeroed one is none. */
struct copier {
	struct output_budget *budget;
	int pipes[OUTPUT_COUNT]; /* For the command; 0 where it needs none. */
	pid_t pid;
	int socket;	      /* Above 0 while it has more to say. */
	struct error failure; /* Unless its code is 0, output has been lost. */
};

/* A target of -1 is left out. copier_close() must follow in any case. */
int copier_start(struct copier *copier, int64_t size, const int targets[OUTPUT_COUNT],
		 struct error *err);
/* For when the command's side has its own copies. */
void copier_let_go(struct copier *copier);
/* For when the socket is readable. */
void copier_hear(struct copier *copier);
/* Has it copy what the pipes hold now, and then hang up. */
void copier_finish(const struct copier *copier);
void copier_close(struct copier *copier);
