/* The roles of fortify's helper processes, and all that each may do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum role_id {
	ROLE_WRITER,
	ROLE_LOGGER,
	ROLE_COPIER,
	ROLE_LOG_READER,
	ROLE_PARSER,
	ROLE_KEEPER,
	ROLE_SWEEPER,
	ROLE_GUARD,
	ROLE_BROKER,
	ROLE_INSPECTOR,
	ROLE_RELAY,
	ROLE_NETWORK_AGENT,
	ROLE_RESOLVER,
	ROLE_SEARCH, /* A resolver's worker loads this filter on top. */
	ROLE_DIALER,
	ROLE_SOUND,
	ROLE_WAYLAND,
	ROLE_X11_RELAY,
	ROLE_X11_BRIDGE,
	ROLE_FRAME,
	ROLE_NOTIFIER,
	ROLE_JUDGE,
	ROLE_LOGIN,
	ROLE_GIT_SERVER,
	ROLE_DOCUMENTS,
	ROLE_MOUNTER,
	ROLE_GRANT,
	ROLE_LEASE,
	ROLE_UNDO,
	ROLE_OBJECTS,
	ROLE_SECRETS,
	ROLE_WATCHER,
	ROLE_RUNNER,
	ROLE_DISPLAY,
	ROLE_COUNT
};

/* A call that is allowed if its arguments pass all of the tests. A mask of 0 tests nothing. */
struct role_choice {
	char call[16];
	struct role_test {
		uint32_t argument, mask, value;
	} tests[3];
};

struct role {
	char name[16]; /* Of its process. */
	/* It has neither a filter nor fewer capabilities, so it reads nothing of the command's. */
	bool keeps_rights;
	uint64_t capabilities;		   /* Bit N: it keeps capability N, if it has that. */
	const char *calls;		   /* Beside role_basic_calls, separated by spaces. */
	const struct role_choice *choices; /* NULL, or they end with a zeroed one. */
	const char *variables;		   /* Those of the caller's that it keeps; "*" for all. */
};

extern const char role_basic_calls[];
extern const struct role roles[ROLE_COUNT];
