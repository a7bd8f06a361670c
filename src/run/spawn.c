#include "run/spawn.h"

#include <sched.h>
#include <signal.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/socket.h"
#include "run/ids/maps.h"

int spawn_init(struct init_request request, int cgroup, int socket, pid_t *init, struct error *err)
{
	request.parent_ids = (struct id_pair){.uid = geteuid(), .gid = getegid()};
	*init = cgroup > 0 ? kernel_fork_into(INIT_NAMESPACES, cgroup) : -1;
	if (*init < 0)
		*init = kernel_fork(INIT_NAMESPACES);
	if (*init == 0)
		init_main(&request, socket);
	return *init > 0 ? 0 : process_refuse_namespaces(err);
}

int spawn_sandbox(const struct spawn_request *request, struct sandbox *sandbox, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct init_request init = request->init;
	AUTO_CLOSE int inits_end = -1;

	init.spec = codec_encode(&arena, spec_code, &request->plan->spec);
	if (request->cgroup <= 0 && early_hand_over(request->early, &init, &request->plan->spec,
						    &sandbox->init, &sandbox->socket))
		return id_maps_write(request->plan, sandbox->init, sandbox->socket, err);
	early_dismiss(request->early);
	if (socket_pair(&sandbox->socket, &inits_end) < 0)
		return error_errno(err, "cannot make the set-up socket");
	TRY(spawn_init(init, request->cgroup, inits_end, &sandbox->init, err));
	fd_close(&inits_end);
	return id_maps_write(request->plan, sandbox->init, sandbox->socket, err);
}

/* Init can be reaped only when every process in its namespace is gone, and the guard has let go of
 * them. */
int spawn_destroy(struct sandbox *sandbox, int patience_ms)
{
	fd_close(&sandbox->mount_namespace);
	if (sandbox->init > 0)
		kill(sandbox->init, SIGKILL);
	helpers_end(&sandbox->helpers);

	int status = sandbox->init > 0 ? process_await(sandbox->init, patience_ms) : 0;

	sandbox->init = -1;
	fd_close(&sandbox->socket);
	return status < 0 ? SIGKILL : status;
}

/* The caller's terminal is not among them: the private one is put in its place. */
int spawn_send_standard_fds(const struct init_request *request, int socket, int type)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (!(request->flags & 1U << fd) &&
		    message_send_fd(socket, type, fd, init_request_standard(request, fd)) < 0)
			return -1;
	return 0;
}
