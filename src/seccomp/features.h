/* What a sandbox's options make of its system call filter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* What the filter allows beyond its default. */
enum filter_feature {
	FILTER_USERNS = 1 << 0,
	FILTER_MOUNT = 1 << 1,
	FILTER_DEVEL = 1 << 2,
	FILTER_MULTIARCH = 1 << 3,
	FILTER_VARIANTS = 1 << 4,
};

/* Which changes of a file's owner succeed without any effect. */
struct filter_chown {
	uint32_t uid, gid; /* The command's. A change to these is really made. */
	bool ignores_all;
	LIST(uint32_t)
	groups;		     /* Otherwise those to one of these, if the owner stays the command. */
	bool refuses_others; /* The rest give EPERM, as they do outside. */
};

struct filter_modes {
	uint32_t refused; /* S_ISUID and S_ISGID bits. */
	bool keeps_openat2;
};

/* Without namespaces, a second filter closes ways to the host. These say which, beyond the usual.
 */
enum filter_seal {
	SEAL_NETWORK = 1 << 0,
	SEAL_UNIX_SOCKETS = 1 << 1,
	SEAL_TRUNCATION = 1 << 2, /* By a path, or while opening for reading. */
	SEAL_MULTIARCH = 1 << 3,  /* The same for the 32-bit ABI. */
	SEAL_VARIANTS = 1 << 4,
};

/* Calls have the numbers of call_number(). Bit N stands for socket family N. */
struct filter_calls {
	LIST(int) allowed, denied;
	uint64_t allowed_families, denied_families;
	struct filter_chown chown;
	struct filter_modes modes;
};

/* Which calls wait for the guard, beside each exec. */
struct filter_watch {
	bool paths;	  /* All that take a path. */
	bool connections; /* connect() */
	bool refusals;	  /* Those that the filter refuses. The guard gives its answer. */
	bool may_trace;	  /* Otherwise the command may want to be a tracer itself. */
};

static inline bool filter_denies(const struct filter_calls *calls)
{
	return calls->denied.count > 0 || calls->denied_families;
}
