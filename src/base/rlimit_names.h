/* What --rlimit calls the kernel's limits. RLIMIT_LOCKS limits nothing, and marks entered commands.
 */
#pragma once

#include <stddef.h>
#include <sys/resource.h>

/* NULL if it has none. */
static inline const char *rlimit_name(int resource)
{
	static const char *const names[RLIM_NLIMITS] = {[RLIMIT_AS] = "as",
							[RLIMIT_CORE] = "core",
							[RLIMIT_CPU] = "cpu",
							[RLIMIT_DATA] = "data",
							[RLIMIT_FSIZE] = "fsize",
							[RLIMIT_MEMLOCK] = "memlock",
							[RLIMIT_MSGQUEUE] = "msgqueue",
							[RLIMIT_NOFILE] = "nofile",
							[RLIMIT_NPROC] = "nproc",
							[RLIMIT_SIGPENDING] = "sigpending",
							[RLIMIT_STACK] = "stack"};

	return names[resource];
}
