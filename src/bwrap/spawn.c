#include "bwrap/spawn.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/process.h"
#include "base/socket.h"
#include "bwrap/init.h"
#include "ns/network.h"

static int make_network(const struct bwrap_plan *plan, const struct bwrap_sandbox *sandbox,
			int init, struct error *err)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/ns/user", sandbox->init);
	if (plan->namespaces & CLONE_NEWUSER &&
	    setns(open(path, O_RDONLY | O_CLOEXEC), CLONE_NEWUSER) < 0)
		return error_errno(err, "cannot enter the sandbox's user namespace");
	TRY(network_create(err));
	if (message_send_fd(init, BWRAP_TO_NETWORK, 0,
			    open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot hand the network namespace to the sandbox");
	return 0;
}

/*
 * A network namespace takes as long as the tree, so it is made meanwhile. A thread of init's would
 * take PID 2, which is the command's.
 */
static int start_network_maker(const struct bwrap_plan *plan, struct bwrap_sandbox *sandbox,
			       int init, struct error *err)
{
	sandbox->network_maker = fork();
	if (sandbox->network_maker != 0)
		return sandbox->network_maker < 0 ? error_errno(err, "cannot start a process") : 0;
	/* Init takes the end of this one for the launcher's death. */
	close(sandbox->socket);
	if (make_network(plan, sandbox, init, err) < 0)
		message_send_failure(init, err);
	_exit(0);
}

/* Only a process in that PID namespace can make one beneath it, and it knows other PIDs than we do.
 */
static int spawn_in_pid_namespace(struct bwrap_init *init, struct bwrap_sandbox *sandbox,
				  struct error *err)
{
	AUTO_CLOSE int proof = -1;
	pid_t helper = setns(init->plan->pid_namespace, CLONE_NEWPID) < 0 ? -1 : fork();

	if (helper < 0)
		return error_errno(err, "cannot join the PID namespace");
	if (helper == 0) {
		int other = -1;
		pid_t child = kernel_fork(init->plan->namespaces | CLONE_PARENT);

		if (child < 0 && process_refuse_namespaces(err))
			message_send_failure(init->socket, err);
		if (child != 0 || socket_pair(&proof, &other) < 0 ||
		    message_send_fd(init->socket, BWRAP_FROM_PID, 0, proof) < 0)
			_exit(0);
		bwrap_init_main(init);
	}
	fd_close(&init->socket);
	waitpid(helper, NULL, 0);
	TRY(message_expect(sandbox->socket, BWRAP_FROM_PID, &proof, err));
	sandbox->init = socket_peer_pid(proof);
	return sandbox->init < 0 ? error_errno(err, "cannot find the sandbox's init") : 0;
}

static int spawn(struct bwrap_init *init, struct bwrap_sandbox *sandbox, struct error *err)
{
	const struct bwrap_plan *plan = init->plan;
	AUTO_CLOSE int makers_end = -1;

	if (plan->pid_namespace >= 0)
		return spawn_in_pid_namespace(init, sandbox, err);
	if (plan->namespaces & CLONE_NEWNET && !bwrap_describes_itself(plan) &&
	    socket_pair(&init->network, &makers_end) < 0)
		return error_errno(err, "cannot make the set-up socket");
	sandbox->init = kernel_fork(plan->namespaces & ~(makers_end >= 0 ? CLONE_NEWNET : 0UL));
	if (sandbox->init == 0) {
		fd_close(&makers_end);
		bwrap_init_main(init);
	}
	if (sandbox->init < 0)
		return process_refuse_namespaces(err);
	fd_close(&init->socket);
	return makers_end >= 0 ? start_network_maker(plan, sandbox, makers_end, err) : 0;
}

int bwrap_spawn(const struct bwrap_plan *plan, struct bwrap_sandbox *sandbox, struct error *err)
{
	struct bwrap_init init = {.plan = plan, .socket = -1, .network = -1};

	*sandbox = (struct bwrap_sandbox){.init = -1, .network_maker = -1, .socket = -1};
	if (socket_pair(&sandbox->socket, &init.socket) < 0)
		return error_errno(err, "cannot make the set-up socket");
	init.launchers_end = sandbox->socket;

	int result = spawn(&init, sandbox, err);

	fd_close(&init.socket);
	fd_close(&init.network);
	return result;
}

void bwrap_destroy(struct bwrap_sandbox *sandbox)
{
	process_kill(sandbox->network_maker, -1);
	process_kill(sandbox->init, -1);
	fd_close(&sandbox->socket);
}
