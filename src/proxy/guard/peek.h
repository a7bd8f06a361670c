/* Reads a system call that waits for its answer. Failures are negative errnos. */
#pragma once

#include <linux/seccomp.h>

#include "proxy/guard/rules.h"

/* From now on memory is read from this descriptor of /proc/PID/mem, unless it is -1. */
void peek_through(int memory);
/* What argument number INDEX points to. */
int peek_bytes(const struct seccomp_notif *call, size_t index, void *bytes, size_t size);
int peek_text(struct arena *arena, const struct seccomp_notif *call, size_t index,
	      const char **text);
/* Of an exec: all but the arguments after the first. */
int peek_program(struct arena *arena, const struct seccomp_notif *call,
		 struct exec_attempt *attempt);
int peek_arguments(struct arena *arena, const struct seccomp_notif *call,
		   struct exec_attempt *attempt);
