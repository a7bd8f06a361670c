/* What the files of init share. */
#pragma once

#include "base/fd.h"
#include "ns/init.h"
#include "seccomp/watch.h"

/* What PID 1 of new namespaces does in one way, and the supervisor of src/landlock in another. */
struct init_engine {
	void (*signal_all)(int number);
	/* For a command that is about to be executed. NULL if it inherits all that it needs. */
	int (*confine)(const struct spec *spec, struct error *err);
};

/* From init to a guest: the sandbox is out of memory, and your command has to go. */
#define SIGNAL_OUT_OF_MEMORY SIGUSR1

struct init {
	const struct spec *spec;
	unsigned int flags; /* As in the request. */
	int socket;
	const struct init_engine *engine;
	int guard; /* The socket to it, or -1. */
	enum watch_way watch_way;
	int terminal; /* The private terminal, if it is the controlling one; otherwise -1. */
	bool foreground;
	int child_signals;
	pid_t group;		      /* The one for the command to join; 0 if it leads its own. */
	pid_t command;		      /* 0 in a sandbox that has none of its own. */
	struct command_limits limits; /* The sandbox's, or in a guest its command's. */
	/* These are 0 if there is none. */
	int cgroup_files[CGROUP_FILE_COUNT];
	int oom_score;	/* Init's oom_score_adj. */
	bool is_joined; /* The guest's command is of equal rank with the first. */
	bool is_guest; /* This is a child of init's, which does init's work for one entered command.
			*/
};

/* init.c */
int init_arrange_descriptors(const struct init *init, const struct init_request *request,
			     struct error *err);
/* Tells the launcher of the FAILURE, and exits. */
_Noreturn void init_give_up(int socket, const struct error *failure);
int init_watch_children(struct init *init, struct error *err);
/* Says INIT_BUILT, and waits for the answer. */
int init_await_leave(struct init *init, struct error *err);
/* Tells the launcher that the command runs. When the sandbox should end, it returns as init_reap()
 * does. */
bool init_serve(struct init *init);

/* opener.c: *SOURCES becomes a socket on which each bind's source arrives. */
int init_start_opener(const struct spec *spec, pid_t *opener, int *sources, struct error *err);

/* helpers.c. PROC is the host's. Has the launcher start the helper that TYPE asks for. */
int init_call_helper(const struct init *init, enum init_message type, int *link, struct error *err);
int init_lend_proc(const struct init *init, int proc, struct error *err);
int init_invite_file_server(int link, int proc, struct error *err);
int init_invite_agent(int link, int proc, struct error *err);
/* From now on the guard sees this thread's calls, and those of all that it starts. */
int init_submit_to_guard(struct init *init, int proc, struct error *err);
/* For the process that runs the command. *ANSWERS is for the second, after a failed exec. */
int init_announce_command(const struct init *init, int *answers, struct error *err);
void init_hear_refusal(int answers, struct error *err);

/* usable.c */
void init_report_unusable(const struct init *init);
/* pty.c */
int init_open_terminal(struct init *init, struct error *err);
/* landlock.c */
int init_restrict_with_landlock(const struct spec *spec, struct error *err);
/* Lets the command reopen its descriptors as they were passed. Returns -1 with errno set. */
int init_allow_descriptors(const struct spec *spec, int ruleset, uint64_t handled);
/* limits.c, for a command that is about to be executed. Returns -1 with errno set if it cannot. */
int init_limit_process(const struct spec_limits *limits);
int init_set_rlimits(const struct command_limits *limits, struct error *err);
/* From the spec. It opens init's oom_score_adj, for which init must still be dumpable. */
void init_take_limits(struct init *init);

/* command.c */
int init_found_group(struct init *init, struct error *err);
int init_skip_pids(const struct init *init, struct error *err);
int init_start_command(struct init *init, struct error *err);

/* reaper.c. Returns whether the launcher has been told how the command ended. */
bool init_reap(struct init *init);
/* guest.c: runs the command of the `fortify enter` at the other end of CONNECTION. Returns the
 * guest's PID, or -1. */
pid_t init_admit(const struct init *init, int connection, bool is_joined);
/* Keeps an entered command from signalling the whole sandbox. */
int init_confine_guest(const struct init *guest, struct error *err);
