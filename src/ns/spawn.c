#include "ns/spawn.h"

#include <errno.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "ns/ids.h"
#include "ns/init.h"

int ns_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = request->plan;
	int ends[2];

	*sandbox = (struct sandbox){.init = -1, .socket = -1};
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot make the set-up socket");
	sandbox->socket = ends[0];
	sandbox->init = kernel_fork(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC |
				    CLONE_NEWUTS | CLONE_NEWCGROUP);
	if (sandbox->init == 0) {
		close(ends[0]);
		init_main(request, ends[1]);
	}
	fd_close(&ends[1]);
	if (sandbox->init < 0) {
		error_errno(err, "cannot create namespaces");
		return error_classify(err, ERROR_NAMESPACES);
	}
	return ids_map_from_outside(plan, sandbox, err);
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
