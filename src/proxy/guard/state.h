/* What the files of the guard share. Its working directory is the host's /proc. */
#pragma once

#include <linux/seccomp.h>
#include <time.h>

#include "proxy/guard/guard.h"
#include "seccomp/watch.h"

/* A command that init or a guest has announced, and is about to run. */
struct start {
	pid_t pid;
	int socket;
	bool is_entered;
	const struct command_rule *rule; /* The one that refuses it, or NULL. */
	struct error refusal;
};

struct guard {
	struct arena arena;
	const struct spec *spec;
	const struct guard_plan *plan;
	int link;
	pid_t init;
	enum watch_way way;
	struct refusal_channel launcher;
	LIST(struct start) starts;

	/* A search along PATH tries the same command several times, which is worth one line. */
	uint32_t last_refused;
	const struct command_rule *last_rule;

	/* The monitor's. With the kind "syscall" these two only report, and the guard gives their
	 * answers. */
	filter_program filter, denials;
	int *path_call_numbers; /* One for each of watch_path_calls. */
	uint64_t *recent;	/* Digests of the paths that were sent. */
	struct timespec started;
	bool goes_by_spec; /* Without namespaces it is outside, where trying a path tells nothing.
			    */
};

enum {
	GUARD_NO_ANSWER = -1 /* The caller is about to be killed. */
};

/* verdict.c: returns the errno to refuse CALL with, 0, or GUARD_NO_ANSWER. */
int guard_judge(struct guard *guard, const struct seccomp_notif *call);

/* These return 0 once the sandbox has no more processes. */
bool tracer_attach(pid_t init);
int tracer_serve(struct guard *guard, struct error *err);
int listener_serve(struct guard *guard, int listener, struct error *err);

/* monitor.c. It looks at calls, and changes no answer. */
void monitor_prepare(struct guard *guard);
/* Whether monitor_observe() could have something to say of CALL. */
bool monitor_is_concerned(const struct guard *guard, const struct seccomp_notif *call);
/* Whether the Landlock rules of SPEC would refuse PATH, if it crossed no link. */
bool monitor_lacks_rule(const struct spec *spec, const char *path, enum path_intent intent);
/* Reports what CALL is refused by the mounts, or for want of a network. */
void monitor_observe(struct guard *guard, const struct seccomp_notif *call);

/* monitor_calls.c */
int monitor_prepare_filters(struct guard *guard, enum watch_way way, struct error *err);
/* Whether the filter refuses CALL, which is then reported. */
bool monitor_refuses(struct guard *guard, const struct seccomp_notif *call);
