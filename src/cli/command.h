/* The commands, and what they share. */
#pragma once

#include "policy/flags.h"

struct invocation {
	struct policy *policy;
	const struct flag *flags; /* The command's own, filled in. */
	bool verbose;
	bool quiet;
};

/* The second word of a command such as `profile show NAME`. */
struct verb {
	const char *name;
	bool takes_operand;
	int (*run)(const struct invocation *invocation, const char *operand, struct error *err);
};

struct command {
	const char *name;
	const char *usage;
	const char *summary;
	bool is_internal;	  /* It is not listed. */
	bool takes_policy;	  /* It accepts the options of the option table. */
	bool takes_operands;	  /* Words may follow the options. */
	const struct flag *flags; /* Its own, ending with a zeroed one; or NULL. */
	const struct verb *verbs; /* The same. A command has either these or the function below. */
	/* Returns the exit status, or a negative errno. */
	int (*run)(const struct invocation *invocation, struct error *err);
};

extern const struct command command_exec;
extern const struct command command_explain;
extern const struct command command_doctor;
extern const struct command command_files;
extern const struct command command_profile;
extern const struct command command_launcher;
extern const struct command command_shim;

void help_overview(const struct command *const *commands, size_t count);
void help_command(const struct command *command, const struct flag *flags);
