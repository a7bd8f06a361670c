#include "ns/spawn.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/message.h"
#include "base/socket.h"
#include "ns/ids.h"
#include "ns/init.h"

int ns_spawn_on(const struct spawn_request *request, int socket, pid_t *init, struct error *err)
{
	const unsigned long flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC |
				    CLONE_NEWUTS | CLONE_NEWCGROUP;

	*init = request->cgroup > 0 ? kernel_fork_into(flags, request->cgroup) : -1;
	if (*init < 0)
		*init = kernel_fork(flags);
	if (*init == 0)
		init_main(request, socket);
	if (*init > 0)
		return 0;
	error_errno(err, "cannot create namespaces");
	return error_classify(err, ERROR_NAMESPACES);
}

int ns_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err)
{
	AUTO_CLOSE int inits_end = -1;

	*sandbox = (struct sandbox){.init = -1, .socket = -1};
	if (socket_pair(&sandbox->socket, &inits_end) < 0)
		return error_errno(err, "cannot make the set-up socket");
	TRY(ns_spawn_on(request, inits_end, &sandbox->init, err));
	fd_close(&inits_end);
	return ids_map_from_outside(request->plan, sandbox, err);
}

int ns_destroy(struct sandbox *sandbox)
{
	int status = 0;

	/* Init can be reaped only when every process in its namespace is gone. */
	if (sandbox->init > 0) {
		kill(sandbox->init, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(sandbox->init, &status, 0));
	}
	sandbox->init = -1;
	fd_close(&sandbox->socket);
	return status;
}

/* The caller's terminal is not among them: the private one is put in its place. */
int ns_send_standard_fds(const struct spawn_request *request, int socket)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (!(request->terminal_fds & 1U << fd))
			TRY(message_send_fd(
				socket, MESSAGE_DESCRIPTOR, fd,
				fd != STDIN_FILENO && request->output >= 0 ? request->output : fd));
	return 0;
}
