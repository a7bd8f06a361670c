/* What the files of fortify serve share. */
#pragma once

#include <sys/queue.h>

#include "run/run.h"
#include "tool/serve/rpc.h"
#include "tool/serve/worker.h"

enum hosted_role {
	HOSTED_SPARE, /* Made ahead, for a run that has yet to come. */
	HOSTED_FRESH, /* For one run. */
	HOSTED_USED,  /* That run is answered, and its processes are gone. */
	HOSTED_SESSION,
	HOSTED_ENDING,
};

/* A sandbox, as the server knows it. */
struct hosted {
	TAILQ_ENTRY(hosted) link;
	struct arena arena;
	struct server *server;
	enum hosted_role role;
	const char *profile; /* As JSON. */
	size_t users;	     /* It is freed when its worker is gone, and this is 0. */

	int worker;	 /* -1 once that is gone. */
	int workers_end; /* Of that socket, until it is this sandbox's turn to be launched. */
	int guest;	 /* One that waits for a command, or -1. */
	int syncs_asked, syncs_heard;
	int starting; /* So many commands have yet to hear from their guests. */

	bool is_ready;
	struct sandbox_traits traits;
	text_list private_files;
	cJSON *events;		     /* Those that no answer has had yet. */
	cJSON *exit;		     /* Its `exited` event. */
	const struct error *failure; /* Or NULL. */

	bool may_wait, was_made_ahead;
	text_list looks;
	uint64_t mount_changes;
	int64_t made_at;

	const char *name;	     /* Of a session. */
	const char *opener, *closer; /* The IDs of the requests that wait for that, or NULL. */
	bool has_said_all;
};

enum command_stage {
	COMMAND_WAITING, /* For its sandbox. */
	COMMAND_RUNNING,
	COMMAND_SETTLING, /* It has ended, and its launcher may have more to say. */
	COMMAND_DRAINING, /* It is answered. What it has left running may write on. */
	COMMAND_DONE,
};

struct capture {
	struct hosted_command *command;
	const char *key;
	int pipe; /* -1 at its end. */
	struct evbuffer *bytes;
};

/* One command in a sandbox. Whoever makes it fills in the first part. */
struct hosted_command {
	struct arena arena;
	const char *id;
	text_list words, variables;
	const char *directory;
	int input, output; /* Each is -1 or is taken over. Without an output, that is captured. */
	struct command_limits limits; /* A grace of INT64_MAX is the profile's. */
	int64_t output_size;
	bool streams;
	bool is_servers; /* It moves files, so that a profile's limit on output is not for it. */
	void (*prepare)(
		struct hosted_command *command); /* Unless NULL: once its sandbox is ready. */
	/* Gets the FAILURE if it did not run to its end, and otherwise NULL. */
	void (*conclude)(struct hosted_command *command, const struct error *failure);
	void *context;

	TAILQ_ENTRY(hosted_command) link;
	struct server *server;
	struct hosted *sandbox;
	enum command_stage stage;
	int guest; /* -1 before it runs, and afterwards. */
	int sync;  /* The one that it waits for. */
	bool is_starting, has_verdict;
	int64_t started_at, give_up_at;
	int64_t room; /* For more output. */
	struct run_outcome outcome;
	const struct error *failure;
	struct capture captures[2];
	cJSON *denied;
	const char *canceller; /* The ID of the request that waits for its end, or NULL. */
};

/* A profile that runs have used. */
struct demand {
	char *profile;
	size_t uses;
	int64_t used_at;
	bool may_wait;
};

enum {
	MOST_DEMANDS = 8,
	MOST_SANDBOXES = 4096,
	MOST_UNSAID = 1000,
	MOST_CAPTURED = 64 << 20,
};

struct server {
	struct policy *policy;
	int forker; /* The socket to it. */
	int parent; /* A pidfd, for --die-with-parent; or -1. */
	struct rpc rpc;
	TAILQ_HEAD(, hosted) sandboxes;
	TAILQ_HEAD(, hosted_command) commands;
	size_t command_count, sandbox_count;
	uint64_t session_count;
	text_list unsaid; /* Messages for which no answer was left. */

	struct demand demands[MOST_DEMANDS];
	int64_t refill_at; /* Or 0. */
	int mount_table;
	uint64_t mount_changes;
};

/* serve.c: for the rpc, whose SELF is the server. */
void serve_take_call(void *self, const struct rpc_call *call);

/* hosted.c */
int hosted_start(struct server *server, const char *profile, enum hosted_role role,
		 struct hosted **made, struct error *err);
/* Returns the socket to a guest. */
int hosted_enter(struct hosted *sandbox, struct error *err);
void hosted_end(struct hosted *sandbox, int wait_status);
/* Moves its events to RESULT, if it has any. */
void hosted_give_events(struct hosted *sandbox, cJSON *result);
/* Why one whose worker is gone cannot run a command. */
const struct error *hosted_failure(const struct hosted *sandbox);
/* A copy. */
const struct error *keep_failure(struct arena *arena, const struct error *failure);
void hosted_watch_all(struct server *server, struct loop *loop);

/* pool.c */
int pool_open(struct server *server, struct error *err);
/* A fresh sandbox. One that was made ahead must pass pool_is_current() once it is ready. */
int pool_take(struct server *server, const char *profile, struct hosted **taken, struct error *err);
bool pool_is_current(const struct hosted *sandbox);
/* Ends it in a moment. */
void pool_discard(struct hosted *sandbox);
/* Notes whether sandboxes of its profile can wait. */
void pool_learn(const struct hosted *sandbox);
void pool_watch(struct server *server, struct loop *loop);
void pool_close(struct server *server);

/* command.c. The first gives a zeroed one without descriptors; one of the next two must follow. */
struct hosted_command *command_new(const char *id);
void command_submit(struct hosted_command *command, struct hosted *sandbox);
void command_free(struct hosted_command *command);
/* Ends it with that REASON, unless it has one already. */
void command_stop(struct hosted_command *command, enum end_reason reason);
/* Returns whether a run will tell of it. */
bool command_hear_denied(struct server *server, const struct hosted *sandbox, const cJSON *event);
void command_watch_all(struct server *server, struct loop *loop);
/* Moves each on as far as it can go. */
void command_advance_all(struct server *server);

/* Each method answers its call, now or later; or fails, and may then set *FAULT. */
typedef int method(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
		   struct error *err);

/* runs.c */
method method_run, method_cancel;
/* A descriptor from which the bytes can be read that KEY has, as text or in base64. */
int runs_read_bytes(const cJSON *parameters, const char *key, bool is_base64, int *file,
		    struct error *err);

/* sessions.c */
method method_open, method_close;
int sessions_find(struct server *server, const cJSON *parameters, struct hosted **session,
		  enum rpc_fault *fault, struct error *err);
int sessions_start(struct server *server, const char *profile, struct hosted **session,
		   struct error *err);
void sessions_answer_open(struct hosted *session, const char *id);
void sessions_advance_all(struct server *server);

/* files.c */
method method_put, method_get, method_fork;
