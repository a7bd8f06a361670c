/* Picks the command, reads its arguments, and turns its failure into words and a status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/status.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "feature/desktop/glycin/glycin.h"
#include "feature/desktop/notify/notify.h"
#include "proxy/outside/protocol.h"
#include "run/events.h"
#include "version.h"

const struct command *const command_table[] = {
	&command_exec,	&command_explain,     &command_learn,  &command_serve,	 &command_doctor,
	&command_ps,	&command_show,	      &command_enter,  &command_grant,	 &command_revoke,
	&command_watch, &command_logs,	      &command_kill,   &command_profile, &command_launcher,
	&command_state, &command_stage,	      &command_image,  &command_undo,	 &command_files,
	&command_bwrap, &command_completions, &command_manual, &command_shim,	 NULL};

enum {
	FLAG_VERBOSE,
	FLAG_QUIET,
	FLAG_HELP,
	FLAG_VERSION,
	COMMON_FLAG_COUNT
};

static const struct flag common_flags[COMMON_FLAG_COUNT] = {
	[FLAG_VERBOSE] = {.name = "verbose",
			  .letter = 'v',
			  .help = "say each step before the command starts"},
	[FLAG_QUIET] = {.name = "quiet",
			.letter = 'q',
			.help = "say only errors, and where the sandbox is weaker"},
	[FLAG_HELP] = {.name = "help",
		       .letter = 'h',
		       .optional = "all",
		       .help = "print the help; for exec, =all adds the less used options"},
	[FLAG_VERSION] = {.name = "version", .help = "print the version"},
};

const struct flag command_json_flag[] = {{.name = "json", .help = "print JSON"}, {0}};

struct flag *command_flags(struct arena *arena, const struct command *command)
{
	LIST(struct flag) flags = {0};

	for (size_t i = 0; i < COMMON_FLAG_COUNT; i++)
		LIST_ADD(arena, flags, common_flags[i]);
	for (const struct flag *flag = command ? command->flags : NULL; flag && flag->name; flag++)
		LIST_ADD(arena, flags, *flag);
	return flags.items;
}

/* Returns whether the flags ask for nothing more. */
static bool obey_common_flags(const struct command *command, const struct flag *flags)
{
	if (command == &command_exec && text_equal(flags[FLAG_HELP].given, ""))
		help_exec_briefly();
	else if (flags[FLAG_HELP].given && command)
		help_command(command, flags);
	else if (flags[FLAG_HELP].given)
		help_overview();
	else if (flags[FLAG_VERSION].given)
		puts("fortify " FORTIFY_VERSION);
	return flags[FLAG_HELP].given || flags[FLAG_VERSION].given;
}

static int refuse_usage(const struct command *command, const char *word, struct error *err)
{
	if (word)
		error_set(err, EINVAL, "%s: unexpected argument %s", command->name, word);
	else
		error_set(err, EINVAL, "%s: an argument is missing", command->name);
	return error_remedy(err, "write fortify %s %s", command->name, command->usage);
}

static int refuse_option(const struct command *command, struct policy *policy, enum option_id id,
			 struct error *err)
{
	const struct setting *setting = policy_get(policy, id);
	const char *flag = arena_format(&policy->arena, "--%s", option_table[id].name);

	if (!setting || !setting->source || !command->offers(OPTION_PROFILE))
		return refuse_usage(command, flag, err);
	error_set(err, EINVAL, "%s cannot take %s, which is in %s", command->name, flag,
		  setting->source);
	return error_remedy(err, "name a profile that has only hosts, such as npm");
}

/* After a verb, flags and operands may come in any order. Leaves the latter as the command. */
static int read_words(char *const *arguments, struct flag *flags, struct policy *policy,
		      struct error *err)
{
	text_list words = {0};

	while (arguments && *arguments) {
		policy->command = (text_list){0};
		TRY(flags_parse(arguments, flags, false, policy, err));
		if (policy->command.count == 0)
			break;
		LIST_ADD(&policy->arena, words, policy->command.items[0]);
		arguments = (char *const *)policy->command.items + 1;
	}
	policy->command = words;
	return 0;
}

static int run_verb(const struct command *command, const struct invocation *invocation,
		    struct error *err)
{
	const text_list *words = &invocation->policy->command;

	for (const struct verb *verb = command->verbs; words->count > 0 && verb->name; verb++) {
		size_t wanted = 1 + verb->takes_operand;

		if (!text_equal(verb->name, words->items[0]))
			continue;
		if (words->count == wanted || verb->takes_paths)
			return verb->run(invocation, words->items[1], err);
		return refuse_usage(command, words->count > wanted ? words->items[wanted] : NULL,
				    err);
	}
	return refuse_usage(command, words->count > 0 ? words->items[0] : NULL, err);
}

static int read_arguments(const struct command *command, char *const *arguments, struct flag *flags,
			  struct invocation *invocation, struct error *err)
{
	struct policy *policy = invocation->policy;

	if (command->verbs || command->mixes_operands)
		return read_words(arguments, flags, policy, err);
	TRY(flags_parse(arguments, flags, command->takes_policy, policy, err));
	if (!command->takes_sandbox || policy->command.count == 0)
		return 0;
	invocation->sandbox = policy->command.items[0];
	arguments = (char *const *)policy->command.items + 1;
	policy->command = (text_list){0};
	return flags_parse(arguments, flags, command->takes_policy, policy, err);
}

/* Where its lines go is known only once the arguments are read. */
static bool owes_recovery;

static void recover(void)
{
	if (owes_recovery)
		print_rescued();
	owes_recovery = false;
}

/* EARLIER are the common flags that came before the command's name. */
static int try_command(const struct command *command, char *const *arguments,
		       const struct flag *earlier, struct policy *policy, struct error *err)
{
	struct flag *flags = command_flags(&policy->arena, command);
	struct invocation invocation = {.policy = policy, .flags = flags + COMMON_FLAG_COUNT};
	const int result = read_arguments(command, arguments, flags, &invocation, err);

	if (result < 0)
		flags_salvage_status(arguments, flags, command->takes_sandbox, policy);
	else if (obey_common_flags(command, flags))
		return 0;
	print_as_events(command->has_events && events_take_messages(policy));
	recover();
	TRY(result);
	if (command->takes_sandbox && !command->may_lack_sandbox && !invocation.sandbox)
		return refuse_usage(command, NULL, err);
	if (policy->command.count > 0 && !command->takes_operands && !command->verbs)
		return refuse_usage(command, policy->command.items[0], err);
	for (enum option_id id = 0; command->offers && id < OPTION_COUNT; id++)
		if ((policy_get(policy, id) || policy->turned_off[id]) && !command->offers(id))
			return refuse_option(command, policy, id, err);
	invocation.verbose = flags[FLAG_VERBOSE].given || earlier[FLAG_VERBOSE].given;
	invocation.quiet = flags[FLAG_QUIET].given || earlier[FLAG_QUIET].given;
	return command->verbs ? run_verb(command, &invocation, err)
			      : command->run(&invocation, err);
}

static int status_of(const struct error *failure)
{
	if (failure->kind != ERROR_EXEC)
		return STATUS_SETUP;
	return failure->code == ENOENT || failure->code == ENOTDIR ? STATUS_NOT_FOUND
								   : STATUS_NOT_EXECUTABLE;
}

static int run_command(const struct command *command, char *const *arguments,
		       const struct flag *earlier, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	int result = try_command(command, arguments, earlier, &policy, err);

	print_as_events(false);
	if (result < 0 && command->has_events && run_report_failure(&policy, err, status_of(err)))
		return status_of(err);
	return result;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; command_table[i]; i++)
		if (text_equal(command_table[i]->name, name))
			return command_table[i];
	return NULL;
}

static int dispatch(char *const *arguments, struct error *err)
{
	AUTO_POLICY struct policy words = {0};
	struct flag *flags = command_flags(&words.arena, NULL);

	if (flags_parse(arguments, flags, false, &words, err) < 0)
		return error_remedy(err,
				    "options follow the command: fortify exec OPTIONS -- COMMAND");
	if (obey_common_flags(NULL, flags))
		return 0;
	if (words.command.count == 0) {
		fputs(help_first_steps, stderr);
		error_set(err, EINVAL, "no command given");
		return error_remedy(err, "fortify --help lists all commands");
	}

	struct text_guess guess = {.typed = words.command.items[0]};

	if (find_command(guess.typed))
		return run_command(find_command(guess.typed),
				   (char *const *)words.command.items + 1, flags, err);
	EACH_COMMAND(command)
		text_guess_consider(&guess, command->name);
	error_set(err, EINVAL, "unknown command %s", guess.typed);
	if (text_equal(guess.typed, "run") || text_equal(guess.typed, "start"))
		guess.nearest = command_exec.name;
	if (guess.nearest)
		return error_remedy(err, "did you mean fortify %s?", guess.nearest);
	return error_remedy(
		err,
		"to run a program, write fortify exec -- %s; fortify --help lists the commands",
		text_quote(&words.arena, guess.typed));
}

/*
 * Callers of bubblewrap nest it by running /proc/self/exe, which has lost the name of the link.
 * What starts with one of fortify's own commands is still fortify's.
 */
static bool is_nested_bwrap(char *const *arguments)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *path = (const char *)getauxval(AT_EXECFN);
	AUTO_POLICY struct policy words = {0};
	struct error ignored;

	if (!path || !text_after(path, "/proc/") || !text_equal(basename(path), "exe"))
		return false;
	if (flags_parse(arguments, command_flags(&words.arena, NULL), false, &words, &ignored) < 0)
		return true;
	return words.command.count == 0 || !find_command(words.command.items[0]);
}

/* The kernel gives an interpreter the word from the script's first line, and then its path. */
static int stand_in_for_program(char *const *arguments)
{
	struct error err;
	const int status = text_equal(arguments[0], GLYCIN_CONFINER)
				   ? glycin_become_decoder(arguments[1], arguments + 2, &err)
				   : outside_call(arguments[1], arguments + 3, &err);

	if (status >= 0)
		return status;
	print_error(&err);
	return status_of(&err);
}

int main(int count, char **arguments)
{
	if (count > 2 &&
	    (text_equal(arguments[0], OUTSIDE_CLIENT) || text_equal(arguments[0], GLYCIN_CONFINER)))
		return stand_in_for_program(arguments);
	if (count > 0 && text_equal(basename(arguments[0]), command_bwrap.name))
		return bwrap_main(arguments + 1);
	if (count > 1 && text_equal(arguments[1], command_bwrap.name))
		return bwrap_main(arguments + 2);
	if (count > 0 && is_nested_bwrap(arguments + 1))
		return bwrap_main(arguments + 1);

	struct error err;
	int status = run_adopt_process(&owes_recovery, &err);

	notify_open();
	if (status == 0)
		status = dispatch(count > 0 ? arguments + 1 : arguments, &err);
	recover();
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		status = error_errno(&err, "cannot write to standard output");
	if (status < 0)
		print_error(&err);
	notify_close();
	return status < 0 ? status_of(&err) : status;
}
