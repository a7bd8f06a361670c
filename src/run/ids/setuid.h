/* Root's way to another account. */
#pragma once

#include "plan/plan.h"

/* Starts this program with ARGUMENTS as the account of IDS, with nothing else of the caller's. */
int setuid_start(const struct plan_ids *ids, const char *const *arguments, pid_t *pid,
		 struct error *err);
