/* The commands, and what they share. */
#pragma once

#include "policy/flags.h"

struct invocation {
	struct policy *policy;
	const char *sandbox;	  /* The name that was given. */
	const struct flag *flags; /* The command's own, filled in. */
	bool verbose;
	bool quiet;
};

/* The second word of a command such as `profile show NAME`. */
struct verb {
	const char *name;
	bool takes_operand;
	int (*run)(const struct invocation *invocation, const char *operand, struct error *err);
	bool takes_paths; /* Any number may follow. They are the rest of the policy's command. */
};

struct command {
	const char *name;
	const char *usage;
	const char *summary;
	bool is_internal;    /* It is not listed. */
	bool takes_policy;   /* It accepts the options of the option table. */
	bool takes_operands; /* Words may follow the options. */
	bool mixes_operands; /* And flags may follow those. */
	bool takes_sandbox;  /* The first of them names a running sandbox, and more options may
				follow. */
	bool may_lack_sandbox;
	bool has_events; /* With --status-fd, all that it says goes there. */
	bool (*offers)(
		enum option_id id); /* Unless it is NULL, it takes only these of the table. */
	const struct flag *flags;   /* Its own, ending with a zeroed one; or NULL. */
	const struct verb *verbs; /* The same. A command has either these or the function below. */
	/* Returns the exit status, or a negative errno. */
	int (*run)(const struct invocation *invocation, struct error *err);
};

extern const struct command command_exec;
extern const struct command command_explain;
extern const struct command command_learn;
extern const struct command command_serve;
extern const struct command command_doctor;
extern const struct command command_ps;
extern const struct command command_show;
extern const struct command command_enter;
extern const struct command command_grant;
extern const struct command command_revoke;
extern const struct command command_watch;
extern const struct command command_logs;
extern const struct command command_kill;
extern const struct command command_files;
extern const struct command command_image;
extern const struct command command_profile;
extern const struct command command_launcher;
extern const struct command command_state;
extern const struct command command_stage;
extern const struct command command_undo;
extern const struct command command_shim;

extern const struct command command_bwrap;
extern const struct command command_completions;
extern const struct command command_manual;

/* In the order of --help, ending with NULL. */
extern const struct command *const command_table[];

/* Those that are listed. The internal ones come last. */
#define EACH_COMMAND(command)                                                                      \
	for (const struct command *const *next = command_table, *command;                          \
	     (command = *next) && !command->is_internal; next++)

/* For a command whose only flag is --json. */
extern const struct flag command_json_flag[];

/* The flags of every command, and then those of COMMAND, which may be NULL. */
struct flag *command_flags(struct arena *arena, const struct command *command);

static inline bool command_offers(const struct command *command, enum option_id id)
{
	return command->takes_policy && (!command->offers || command->offers(id));
}

/* The start of the overview, which fortify alone prints too. */
extern const char help_first_steps[];
void help_overview(void);
/* The most used options, on a screen of 80 by 24. */
void help_exec_briefly(void);
void help_command(const struct command *command, const struct flag *flags);

/* It has its own messages and statuses, and touches no store. */
int bwrap_main(char *const *arguments);
