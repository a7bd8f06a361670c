/*
 * Job control: makes this process and the command look like one job to the caller's shell. The
 * launcher has one, and so has `fortify enter`.
 */
#pragma once

#include "ns/protocol.h"
#include "policy/policy.h"
#include "proxy/output/copier.h"
#include "proxy/terminal/terminal.h"
#include "run/loop.h"

struct output_log;

struct job {
	int socket; /* To init or a guest. It is only borrowed. */
	int signals;
	struct terminal terminal;
	struct pollfd polled[TERMINAL_POLL_COUNT];

	bool has_exited;
	int wait_status;
	bool is_hurried; /* Someone wants this process gone, so it should not wait for a reader. */

	int parent; /* Its pidfd, under --die-with-parent. */
	struct copier copier;
	int64_t timeout_ms, started_at;
	enum end_reason *reason; /* The outcome's. */
	bool is_ending;		 /* It has asked init to end the command. */

	bool inner_foreground; /* What init was last told. */
	bool was_asked_to_stop;
	bool saw_terminal_interrupt;
	int key_signal; /* Typed, and waiting for init to say whom it is for. */
};

/* Signals must be blocked. job_close() must follow in any case. */
int job_open(struct job *job, bool has_terminal, bool new_session, struct error *err);

/*
 * Takes on POLICY's --die-with-parent and --output-size. If one ends the command, it sets *REASON.
 * Unless LOG is -1, the output goes there.
 */
int job_restrict(struct job *job, const struct policy *policy, int log, enum end_reason *reason,
		 struct error *err);

/* Waits for the next message of set-up, or for a signal if set-up hangs. */
int job_await_message(struct job *job, enum init_phase phase, struct message *message,
		      struct error *err);
/* Answers INIT_TERMINAL, and takes its MASTER over. */
void job_take_terminal(struct job *job, int master);
/* Call this on INIT_STARTED. From then on, what init has no room for is dropped. */
void job_begin(struct job *job);

void job_tell(const struct job *job, enum init_message type, int value);
/* Acts on a message that is about the command. Others are passed over. */
void job_hear(struct job *job, const struct message *message);
/* For an end that was not reported. */
void job_count_as_killed(struct job *job);

/* Relays the terminal and signals. */
void job_watch(struct job *job, struct loop *loop);

/* Waits for the copier's last bytes, and serves LOG meanwhile, unless that is NULL. */
void job_await_output(struct job *job, struct output_log *log);
/* Fails if the copier has. */
int job_check_output(const struct job *job, struct error *err);
/* Writes what output is left, and restores the terminal. */
void job_close(struct job *job);
/* Whether Ctrl-C ended the command. If only the sandbox has had that SIGINT, our job gets it now.
 */
bool job_share_interrupt(const struct job *job);
