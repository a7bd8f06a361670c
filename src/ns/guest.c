/*
 * The inner end of `fortify enter`. A guest is a fork of init, so it is as confined, and as closed
 * to the other processes. It leads a session of its own, for its command's terminal.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/text.h"
#include "ns/init.h"

enum {
	LARGEST_COMMAND = 6 << 20 /* The kernel takes no more. */
};

/* Init has closed descriptors 0 to 2, and may have used those numbers again. */
static int leave_init_behind(struct init *guest, struct error *err)
{
	sigset_t all;

	sigfillset(&all);
	if (sigprocmask(SIG_SETMASK, &all, NULL) < 0 || setsid() < 0 ||
	    fd_move_above(&guest->socket, STDERR_FILENO) < 0 ||
	    fd_close_others((int[]){guest->socket, guest->child_signals}, 2) < 0)
		return error_errno(err, "cannot start a session");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup3(guest->child_signals, fd, O_CLOEXEC);
	return 0;
}

static int receive_command(int socket, struct spawn_request *request, struct plan *plan,
			   struct error *err)
{
	struct message message;
	size_t size = 0;

	TRY(message_receive(socket, &message, err));

	const char *words = fd_read_all(&plan->arena, message.fd, LARGEST_COMMAND, &size);

	if (!words)
		return error_errno(err, "cannot read the command");
	request->terminal_fds = (unsigned int)message.value & (SPAWN_LEADS_GROUP - 1);
	request->leads_group = message.value & SPAWN_LEADS_GROUP;
	plan->command = text_split_nuls(&plan->arena, words, size);
	if (plan->command.count == 0)
		LIST_ADD(&plan->arena, plan->command,
			 plan_variable(plan, "SHELL") ? plan_variable(plan, "SHELL") : "/bin/sh");
	do {
		fd_close(&message.fd);
		TRY(message_receive(socket, &message, err));
	} while (message.type == MESSAGE_DESCRIPTOR && dup2(message.fd, message.value) >= 0);
	return message.type == MESSAGE_PROCEED ? 0
					       : error_errno(err, "cannot take a descriptor over");
}

/* Init is under no RLIMIT_NPROC, so without this any number of commands could be entered. */
static int count_processes(const struct plan *plan, struct error *err)
{
	const struct plan_limits limits = {.per_process[LIMIT_PIDS] =
						   plan->limits.per_process[LIMIT_PIDS]};

	return init_limit_process(&limits) < 0 ? error_errno(err, "cannot set the command's limits")
					       : 0;
}

static void turn_away(const struct plan *plan, int socket, struct error *err)
{
	if (err->code == EAGAIN && plan->limits.origins[LIMIT_PIDS])
		error_context(err, plan->limits.origins[LIMIT_PIDS]);
	message_send_failure(socket, err);
}

static int start(struct init *guest, struct spawn_request *request, struct plan *plan,
		 struct error *err)
{
	TRY(leave_init_behind(guest, err));
	TRY(receive_command(guest->socket, request, plan, err));
	TRY(count_processes(plan, err));
	TRY(init_found_group(guest, err));
	if (request->terminal_fds)
		TRY(init_open_terminal(guest, err));
	TRY(init_enter_directory(plan, err));
	TRY(guard_vet(guest->guard, plan, err));
	return init_start_command(guest, err);
}

void init_admit(const struct init *init, int connection)
{
	struct plan plan = *init->plan;
	struct spawn_request request = {&plan};
	struct init guest = {&request,
			     &plan,
			     connection,
			     .terminal = -1,
			     .child_signals = init->child_signals,
			     .guard = init->guard,
			     .is_guest = true};
	pid_t child = fork();
	struct error err;

	if (child > 0)
		return;
	plan.arena = (struct arena){0};
	if (child < 0) {
		error_errno(&err, "cannot start a process in the sandbox");
		turn_away(&plan, connection, &err);
		return;
	}
	if (start(&guest, &request, &plan, &err) < 0) {
		turn_away(&plan, guest.socket, &err);
		_exit(0);
	}
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	message_send(guest.socket, MESSAGE_STARTED, 0);
	init_reap(&guest);
	/* A session's leader takes the foreground group with it, by SIGHUP. */
	if (guest.terminal >= 0)
		tcsetpgrp(guest.terminal, getpgrp());
	_exit(0);
}
