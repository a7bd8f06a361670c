#include "run/engine.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/socket.h"
#include "landlock/supervisor.h"
#include "probe/probe.h"
#include "run/ids/shim.h"

static int spawn_supervisor(const struct spawn_request *request, struct sandbox *sandbox,
			    struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct init_request init = request->init;
	AUTO_CLOSE int theirs = -1;

	if (socket_pair(&sandbox->socket, &theirs) < 0)
		return error_errno(err, "cannot make the set-up socket");
	init.spec = codec_encode(&arena, spec_code, &request->plan->spec);
	sandbox->init = request->cgroup > 0 ? kernel_fork_into(0, request->cgroup) : -1;
	if (sandbox->init < 0)
		sandbox->init = kernel_fork(0);
	if (sandbox->init == 0)
		supervisor_main(&init, theirs);
	return sandbox->init < 0 ? error_errno(err, "cannot start the supervisor") : 0;
}

/* It is never killed, since it alone can end the rest. Before Linux 6.12 the command can stop it.
 */
static bool dismiss_supervisor(const struct plan *plan, struct sandbox *sandbox, int patience_ms)
{
	struct error ignored;

	shutdown(sandbox->socket, SHUT_RDWR);
	fd_close(&sandbox->socket);
	if (sandbox->init <= 0)
		return false;
	kill(sandbox->init, SIGCONT);

	const int status = process_await(sandbox->init, patience_ms);

	sandbox->init = -1;
	/* It may have been killed, or have failed to. */
	if (status >= 0)
		own_directory_remove(&plan->spec, &ignored);
	return status < 0 || WIFSIGNALED(status);
}

int engine_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err)
{
	if (request->plan->engine == ENGINE_LANDLOCK)
		return spawn_supervisor(request, sandbox, err);
	return (plan_uses_shim(request->plan) ? shim_spawn : spawn_sandbox)(request, sandbox, err);
}

bool engine_destroy(const struct plan *plan, struct sandbox *sandbox, int patience_ms)
{
	if (plan->engine == ENGINE_LANDLOCK)
		return dismiss_supervisor(plan, sandbox, patience_ms);
	if (!plan_uses_shim(plan))
		return WIFSIGNALED(spawn_destroy(sandbox, patience_ms));
	shim_destroy(sandbox, patience_ms);
	return false;
}

bool engine_give_way(const struct policy *policy, const struct plan *plan, struct facts *facts,
		     const struct error *failure)
{
	if (!plan->is_tentative)
		return false;
	if (failure->kind == ERROR_PROC && !policy_get(policy, OPTION_PROC))
		return facts->engine.borrows_proc = true;
	if (failure->kind != ERROR_NAMESPACES)
		return false;

	const struct namespace_facts namespaces = probe_namespaces(&facts->arena);
	const char *cause = namespace_error_cause(&facts->arena, &namespaces, failure->code).cause;

	probe_for_landlock(facts, cause ? cause : arena_text(&facts->arena, failure->text));
	return true;
}
