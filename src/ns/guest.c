/*
 * The inner end of `fortify enter`. A guest is a fork of init, so it is as confined, and as closed
 * to the other processes. It leads a session of its own, for its command's terminal.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/signals.h"
#include "base/text.h"
#include "ns/meter.h"

enum {
	LARGEST_COMMAND = 6 << 20 /* The kernel takes no more. */
};

/* Init has closed descriptors 0 to 2, and may have used those numbers again. */
static int leave_init_behind(struct init *guest, struct error *err)
{
	signals_block_all();
	if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
	    fd_move_above(&guest->socket, STDERR_FILENO) < 0 ||
	    fd_close_others((int[]){guest->socket, guest->child_signals, guest->guard,
				    guest->cgroup_files[CGROUP_FILE_MEMORY]},
			    4) < 0)
		return error_errno(err, "cannot start a session");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup3(guest->child_signals, fd, O_CLOEXEC);
	return 0;
}

int init_confine_guest(const struct init *guest, struct error *err)
{
	/* Without namespaces, Landlock keeps each command's signals among its own processes. */
	if (guest->is_joined || (guest->engine->confine && guest->spec->landlock.scopes))
		return 0;
	if (guest->engine->confine)
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return filter_refuse_broadcast(guest->spec->filter) < 0
		       ? error_errno(err, "cannot load the system call filter")
		       : 0;
}

/* guest_list.c says why. */
static void mark_as_entered(void)
{
	struct rlimit locks;

	if (getrlimit(RLIMIT_LOCKS, &locks) < 0 || locks.rlim_max == 0)
		return;
	locks.rlim_cur = locks.rlim_max = MIN(locks.rlim_max, INT_MAX) - 1;
	setrlimit(RLIMIT_LOCKS, &locks);
}

static void change_variables(struct arena *arena, const text_list *changes,
			     struct spec_command *command)
{
	const text_list earlier = command->environment;
	text_list names = {0};

	command->environment = (text_list){0};
	LIST_EACH(change, *changes) {
		LIST_ADD(arena, names, arena_copy(arena, *change, strcspn(*change, "=")));
		if (strchr(*change, '='))
			LIST_ADD(arena, command->environment, *change);
	}
	text_sort(&names);
	LIST_EACH(entry, earlier)
		if (!text_search(&names, arena_copy(arena, *entry, strcspn(*entry, "="))))
			LIST_ADD(arena, command->environment, *entry);
}

static int read_words(struct arena *arena, const struct message *message, struct spec *spec,
		      struct error *err)
{
	const char *shell = spec_variable(spec, "SHELL");
	size_t size = 0;
	const char *text = fd_read_all(arena, message->fd, LARGEST_COMMAND, &size);

	if (!text)
		return error_errno(err, "cannot read the command");

	text_list words = text_split_nuls(arena, text, size);

	if (message->type == INIT_VARIABLES) {
		change_variables(arena, &words, &spec->command);
	} else if (message->type == INIT_DIRECTORY) {
		spec->command.directory = text;
		spec->command.directory_origin = NULL;
	} else {
		if (words.count == 0)
			LIST_ADD(arena, words, shell ? shell : "/bin/sh");
		spec->command.words = words;
	}
	return 0;
}

static int receive_command(struct arena *arena, struct init *guest, struct spec *spec,
			   struct error *err)
{
	for (;;) {
		AUTO_MESSAGE struct message message;

		TRY(message_receive(guest->socket, messages_to_init, PHASE_ENTERING, &message,
				    err));
		if (message.type == INIT_PROCEED)
			return 0;
		if (message.type == INIT_COMMAND)
			guest->flags = (unsigned int)message.value;
		if (message.type == INIT_LIMITS) {
			memcpy(&guest->limits, message.data, sizeof(guest->limits));
		} else if (message.type != INIT_DESCRIPTOR) {
			TRY(read_words(arena, &message, spec, err));
		} else if (message.value > STDERR_FILENO || dup2(message.fd, message.value) < 0) {
			return error_errno(err, "cannot take a descriptor over");
		}
	}
}

/* Init is under no RLIMIT_NPROC, so without this any number of commands could be entered. */
static int count_processes(const struct spec *spec, struct error *err)
{
	const struct spec_limits limits = {.processes = spec->limits.processes};

	return init_limit_process(&limits) < 0 ? error_errno(err, "cannot set the command's limits")
					       : 0;
}

static void turn_away(const struct spec *spec, int socket, struct error *err)
{
	if (err->code == EAGAIN && spec->limits.processes_origin)
		error_context(err, spec->limits.processes_origin);
	message_send_failure(socket, err);
}

static int start(struct arena *arena, struct init *guest, struct spec *spec, struct error *err)
{
	TRY(leave_init_behind(guest, err));
	if (!guest->is_joined)
		mark_as_entered();
	/* While it waits; but if calls are denied, the guard must find it with no more filters than
	 * init. */
	if (!filter_denies(&spec->calls))
		TRY(init_confine_guest(guest, err));
	/* One of fortify serve's may be made ahead, and then this costs its command no time. */
	if (spec->command.is_absent && !spec->limits.processes_origin)
		TRY(init_found_group(guest, err));
	TRY(receive_command(arena, guest, spec, err));
	TRY(count_processes(spec, err));
	if (guest->flags & (COMMAND_LEADS_GROUP | COMMAND_TERMINAL_FDS))
		guest->group = 0;
	if (!guest->group)
		TRY(init_found_group(guest, err));
	if (guest->flags & COMMAND_TERMINAL_FDS)
		TRY(init_open_terminal(guest, err));
	return init_start_command(guest, err);
}

pid_t init_admit(const struct init *init, int connection, bool is_joined)
{
	struct arena arena = {0};
	struct spec spec = *init->spec;
	struct init guest = {.spec = &spec,
			     .socket = connection,
			     .engine = init->engine,
			     .guard = init->guard,
			     .watch_way = init->watch_way,
			     .terminal = -1,
			     .child_signals = init->child_signals,
			     .limits.grace_ms = DEFAULT_GRACE_MS,
			     .cgroup_files[CGROUP_FILE_MEMORY] =
				     init->cgroup_files[CGROUP_FILE_MEMORY],
			     .is_joined = is_joined,
			     .is_guest = true};
	pid_t child = fork();
	struct error err;

	if (child > 0)
		return child;
	if (child < 0) {
		error_errno(&err, "cannot start a process in the sandbox");
		turn_away(&spec, connection, &err);
		return -1;
	}
	if (start(&arena, &guest, &spec, &err) < 0) {
		turn_away(&spec, guest.socket, &err);
		_exit(0);
	}
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	message_send(guest.socket, INIT_STARTED, 0);
	/* Init's meter sleeps while nothing runs. */
	if (meter_has_limits(init))
		kill(getppid(), SIGCHLD);
	init_reap(&guest);
	_exit(0);
}
