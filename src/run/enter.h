/* A command in a sandbox that another fortify has started. */
#pragma once

#include "run/run.h"

struct visit {
	text_list command;
	text_list variables;		     /* NAME=VALUE sets one, and NAME removes it. */
	const char *directory;		     /* NULL for that of the sandbox's first command. */
	const struct command_limits *limits; /* NULL for none of its own. */
	bool wants_usage;
	const struct policy *policy; /* NULL, or it is for job_restrict(). */

	/* Unless it is NULL, it is called once the command runs. */
	void (*on_start)(void *context);
	void *context;
};

/* Tells a guest all but its descriptors. FLAGS are INIT_COMMAND's. Returns -1 with errno set. */
int enter_describe_visit(int socket, const struct visit *visit, unsigned int flags);

/* Takes the SOCKET to a guest over. ANSWER is the launcher's. Returns when the command has ended.
 */
int enter_visit(const struct visit *visit, int socket, int answer, struct run_outcome *outcome,
		struct error *err);
