/* The process that stays on the host and stands in for the command. */
#pragma once

#include <sys/signalfd.h>

#include "ns/spawn.h"
#include "proxy/terminal.h"
#include "run/bus.h"
#include "run/relay.h"
#include "run/run.h"
#include "run/shim.h"
#include "run/watch.h"

struct launcher {
	const struct run_request *request;
	const struct plan *plan;
	struct sandbox sandbox;
	struct shim shim;
	struct bus_proxy bus;
	struct relay relay;
	struct watch watch;
	int mount_namespace;
	int wayland_lifeline;
	int signals;
	bool has_exited;
	int wait_status;

	bool inner_foreground; /* What init was last told. */
	bool was_asked_to_stop;
	bool saw_terminal_interrupt;
	int key_signal; /* Typed, and waiting for init to say whom it is for. */
	struct terminal terminal;
};

/* Starts the plan's sandbox, and returns when all of it is gone. Signals must be blocked. */
int launcher_run(const struct run_request *request, const struct plan *plan,
		 struct run_outcome *outcome, struct error *err);

/* Takes it as far as the command's start, in start.c. */
int launcher_start(struct launcher *launcher, struct error *err);
/* Says which command rule, by the number in a MESSAGE_DENIED, has refused an exec. */
void launcher_report_denial(const struct launcher *launcher, int number);

/* Job control, in job.c. */

/* Tells init whether the keyboard is ours, taking it if the command is interactive. */
void job_claim_terminal(struct launcher *launcher);

/* Tells init if the relay has gained or lost the keyboard, or has read a signal's key. */
void job_follow_keyboard(struct launcher *launcher);
void job_share_key(struct launcher *launcher);
void job_forward_signal(struct launcher *launcher, const struct signalfd_siginfo *info);
void job_mirror_stop(struct launcher *launcher, int number);

/* Whether Ctrl-C ended the command. If only the sandbox has had that SIGINT, our job gets it now.
 */
bool job_share_interrupt(const struct launcher *launcher);
