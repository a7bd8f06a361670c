/* What a launcher does for the other fortify commands. It waits for none of them. */
#pragma once

#include "run/feed.h"
#include "run/grant/grant.h"
#include "run/job.h"

enum {
	CONTROL_MOST_CLIENTS = 16,
	CONTROL_MOST_WATCHERS = 8,
};

struct control_client {
	int socket;
	int64_t deadline; /* For its request; 0 once that is a grant which waits its turn. */
	enum option_id option;
	int value; /* A file. */
	bool revokes;
	bool watches;
	size_t told; /* How much of the news it has had. */
	struct pollfd polled;
};

/* The first four are set by its owner, and the rest starts zeroed. */
struct control {
	struct grants *grants; /* Also for the plan, the sandbox and what it has on the host. */
	struct job *job;
	const struct policy *policy; /* As it was launched. */
	const struct feed *feed;

	struct control_client clients[CONTROL_MOST_CLIENTS];
	size_t client_count;
	bool was_asked_to_end;
};

void control_watch(struct control *control, struct loop *loop);

/* Hangs up on all but the watchers. */
void control_stop(struct control *control);
/* Gives them the last news, if they have room for it. */
void control_close(struct control *control);
