/* Reads an exec that waits for its answer. Failures are negative errnos. */
#pragma once

#include <linux/seccomp.h>

#include "plan/judge.h"

/* All but the arguments after the first. */
int peek_program(struct arena *arena, const struct seccomp_notif *call,
		 struct exec_attempt *attempt);
int peek_arguments(struct arena *arena, const struct seccomp_notif *call,
		   struct exec_attempt *attempt);
