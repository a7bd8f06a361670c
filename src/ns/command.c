/* Starts the command. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/status.h"
#include "base/text.h"
#include "ns/meter.h"

static int do_nothing(void *unused)
{
	return unused != NULL;
}

/* A shell with job control leaves its first group, and returns to it when it exits. */
static bool keeps_founder(const struct init *init)
{
	return !(init->flags & COMMAND_LEADS_GROUP) && init->flags & COMMAND_TERMINAL_FDS &&
	       !init->spec->command.new_session;
}

/*
 * A group leader may not call setsid(), so a command that would not be one outside must not be. Its
 * group is founded by a child that exits at once, and lasts until that child is reaped. The reaper
 * does not see a child that has no exit signal.
 */
int init_found_group(struct init *init, struct error *err)
{
	static alignas(16) char stack[4096];

	if (init->flags & COMMAND_LEADS_GROUP)
		return 0;
	init->group = clone(do_nothing, stack + sizeof(stack),
			    CLONE_VM | CLONE_FS | CLONE_FILES | (keeps_founder(init) ? 0 : SIGCHLD),
			    NULL);
	if (init->group < 0 || setpgid(init->group, 0) < 0)
		return error_errno(err, "cannot make a process group");
	return 0;
}

/* Writing to ns_last_pid would be quicker, but not every kernel or container allows it. */
int init_skip_pids(const struct init *init, struct error *err)
{
	static alignas(16) char stack[4096];

	for (pid_t last = 0; last + 1 < init->spec->command.first_pid;) {
		last = clone(do_nothing, stack + sizeof(stack), CLONE_VM | CLONE_FS | CLONE_FILES,
			     NULL);
		if (last < 0 || waitpid(last, NULL, __WALL) < 0)
			return error_errno(err, "--tray: cannot choose the command's PID");
	}
	return 0;
}

static int enter_directory(const struct spec_command *command, struct error *err)
{
	if (chdir(command->directory) == 0)
		return 0;
	error_errno(err, "cannot start in %s", command->directory);
	if (!command->directory_origin)
		return error_remedy(err, "choose another directory with --chdir");
	error_context(err, command->directory_origin);
	return error_remedy(err,
			    "name a directory inside the sandbox, or share it with --ro or --rw");
}

/*
 * Init itself may need what the user denies, so only the command has this filter. It has one even
 * if the guard refuses all of that: the guard tells the command from init by their filters' count.
 */
static int compile_denials(struct arena *arena, const struct init *init, filter_program *denials,
			   struct error *err)
{
	const struct spec *spec = init->spec;
	const struct filter_calls unreported = watch_denials(
		arena, &spec->calls, spec->watch.refusals ? init->watch_way : WATCH_NONE, false);

	return filter_denies(&spec->calls)
		       ? filter_compile_denials(arena, spec->filter, &unreported, denials, err)
		       : 0;
}

static int show_command(const struct init *init, struct error *err)
{
	if (message_give_fd(init->socket, INIT_PROCESS, 0, pidfd_open(getpid(), 0)) < 0)
		return error_errno(err, "cannot show the command to the launcher");
	return message_expect(init->socket, INIT_PROCEED, NULL, err);
}

/*
 * vfork() saves copying init's memory and lets the child report by a plain store. Init has no
 * signal handler that could run in the child.
 */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static int become_command(const struct init *init, const filter_program *denials, struct error *err)
{
	const text_list *words = &init->spec->command.words;
	struct spec_limits limits = init->spec->limits;
	int answers = -1;
	sigset_t none;

	sigemptyset(&none);
	if (setpgid(0, init->group) < 0 ||
	    (init->terminal >= 0 && init->foreground && tcsetpgrp(init->terminal, getpgrp()) < 0) ||
	    sigprocmask(SIG_SETMASK, &none, NULL) < 0)
		return error_errno(err, "cannot give the command a process group");
	if (init->engine->confine)
		TRY(init->engine->confine(init->spec, err));
	if (words->count == 0)
		_exit(0);
	if (init->spec->shows_command && !init->is_guest)
		TRY(show_command(init, err));
	if (init->spec->announces_commands)
		TRY(init_announce_command(init, &answers, err));
	limits.processes += limits.processes && keeps_founder(init);
	TRY(init_set_rlimits(&limits.whole, err));
	if (init->is_guest)
		TRY(init_set_rlimits(&init->limits, err));
	if (init->is_guest && filter_denies(&init->spec->calls))
		TRY(init_confine_guest(init, err));
	if (init_limit_process(&limits) < 0)
		return error_errno(err, "cannot set the command's limits");
	if (denials->count > 0 && filter_install(denials, 0) < 0)
		return error_errno(err, "cannot load the system call filter");
	execvp(words->items[0], (char *const *)words->items);
	error_errno(err, "cannot run %s", words->items[0]);
	error_classify(err, ERROR_EXEC);
	init_hear_refusal(answers, err);
	return -err->code;
}

int init_start_command(struct init *init, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	filter_program denials = {0};
	struct error failure = {0};

	TRY(meter_check(init, err));
	TRY(enter_directory(&init->spec->command, err));
	if (init->spec->command.is_absent && !init->is_guest)
		return 0;
	TRY(compile_denials(&arena, init, &denials, err));
	environ = (char **)init->spec->command.environment.items;
	err->code = 0;

	pid_t child = vfork();

	if (child == 0) {
		become_command(init, &denials, &failure);
		*err = failure;
		_exit(STATUS_SETUP);
	}
	init->command = child;
	return child < 0 ? error_errno(err, "cannot start the command") : -err->code;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
