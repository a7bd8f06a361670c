/*
 * One call from the sandbox to a program of the host, for --run-outside or --open-url.
 *
 *   client (inside) - judge (confined) - runner (the caller's rights) - launcher
 *
 * Only the judge reads what the client sends. The runner answers the client itself.
 */
#pragma once

#include <signal.h>

#include "base/message.h"
#include "base/refusal.h"
#include "ns/spec.h"
#include "policy/host_rules.h"
#include "proxy/guard/rules.h"

enum {
	OUTSIDE_STREAM_COUNT = 3,
	/* More than an exec can carry: three quarters of 8 MiB. */
	OUTSIDE_LARGEST_CALL = 8 << 20,
};

/* The words of a call. */
enum {
	WORD_DIRECTORY,
	WORD_PROGRAM,
	WORD_ARGUMENTS,
};

enum outside_message {
	/* From the client; the judge passes these on. */
	OUTSIDE_STREAM = 1, /* A pipe. Standard input, output and error come in this order. */
	OUTSIDE_SIGNAL,	    /* VALUE is its number. */
	OUTSIDE_CALL,	    /* The descriptor holds the words. */

	/* The judge's verdicts. A descriptor holds the words, which it has checked. */
	OUTSIDE_RUN,	 /* VALUE is the rule's number. */
	OUTSIDE_OPEN,	 /* One URL. VALUE is the port that it redirects to, or 0. */
	OUTSIDE_REFUSED, /* It carries a refusal. The launcher gets this too. */
	OUTSIDE_INSIDE,	 /* No rule is about it. The client gets this too. */

	/* The runner sends the launcher RUN or OPEN with an outside_use, and is answered: */
	OUTSIDE_PROCEED,

	/* To the client. */
	OUTSIDE_BEGUN,
	OUTSIDE_ENDED, /* VALUE is a wait status. */
};

#define OUTSIDE_PROGRAMS "/run/fortify/bin"
#define OUTSIDE_SOCKET "/run/fortify/outside.socket"
#define OUTSIDE_CLIENT "/run/fortify/outside"
#define OUTSIDE_OPENER "xdg-open"

struct outside_command {
	struct command_rule rule;
	const char *path; /* Of the host's program, without links. */
};

struct outside_plan {
	const char *origin; /* NULL without --run-outside and --open-url. */
	LIST(struct outside_command) commands;
	host_rule_list hosts; /* Empty without --open-url. */
	text_list sites;      /* As they were typed, one for each of the first HOSTS. */
	const char *browser;  /* Its path, or NULL if the host has none. */
	const char *browser_name;
};

enum outside_phase {
	PHASE_ASKING = 1 << 0,
	PHASE_ANSWERED = 1 << 1,
};

struct outside_use {
	char subject[1200]; /* The command line or the URL, cut to fit. */
	char rule[400];
	bool keeps_directory;
};

/* Those that reach the program. SIGTSTP does as SIGSTOP. */
static inline bool outside_passes_signal(int number)
{
	return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM ||
	       number == SIGUSR1 || number == SIGUSR2 || number == SIGALRM || number == SIGTSTP ||
	       number == SIGCONT;
}

/* The client, in the place of the program NAME. Returns the status to exit with. */
int outside_call(const char *name, char *const *arguments, struct error *err);

/* What the judge goes by. */
struct outside_rules {
	const struct outside_plan *outside;
	const command_rule_list *commands;
	const mount_list *mounts;
};

/* The judge. It confines itself, and returns when the client has gone. */
int outside_judge(const struct outside_rules *rules, int client, int runner, struct error *err);
