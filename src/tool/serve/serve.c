#include "tool/serve/serve.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"
#include "tool/serve/server.h"

static const struct {
	const char *name;
	method *run;
} methods[] = {
	{.name = "run", .run = method_run},   {.name = "cancel", .run = method_cancel},
	{.name = "open", .run = method_open}, {.name = "close", .run = method_close},
	{.name = "put", .run = method_put},   {.name = "get", .run = method_get},
	{.name = "fork", .run = method_fork},
};

void serve_take_call(void *self, const struct rpc_call *call)
{
	struct server *server = self;
	AUTO_JSON cJSON *none = cJSON_CreateObject();
	struct rpc_call whole = *call;
	enum rpc_fault fault = FAULT_PARAMETERS;
	struct error err;

	whole.parameters = call->parameters ? call->parameters : none;
	for (size_t i = 0; i < COUNT_OF(methods); i++) {
		if (!text_equal(methods[i].name, call->method))
			continue;
		if (methods[i].run(server, &whole, &fault, &err) < 0)
			rpc_refuse(&server->rpc, call->id, fault, &err);
		return;
	}
	error_set(&err, EINVAL, "there is no method %s", call->method);
	error_remedy(&err, "there are run, cancel, open, close, put, get and fork");
	rpc_refuse(&server->rpc, call->id, FAULT_METHOD, &err);
}

static void end_all(struct server *server)
{
	struct hosted_command *command;
	struct hosted *sandbox;

	TAILQ_FOREACH(command, &server->commands, link)
		command_stop(command, END_CANCELLED);
	TAILQ_FOREACH(sandbox, &server->sandboxes, link)
		hosted_end(sandbox, 0);
}

static bool has_workers(const struct server *server)
{
	const struct hosted *sandbox;

	TAILQ_FOREACH(sandbox, &server->sandboxes, link)
		if (sandbox->worker >= 0)
			return true;
	return false;
}

static int finish_turn(void *self, struct error *err)
{
	struct server *server = self;

	if (server->rpc.has_ended)
		end_all(server);
	command_advance_all(server);
	sessions_advance_all(server);
	return server->rpc.has_ended && server->command_count == 0 && !has_workers(server)
		       ? LOOP_END
		       : 0;
}

static int miss_parent(void *self, struct error *ignored)
{
	struct server *server = self;

	fd_close(&server->parent);
	server->rpc.has_ended = true;
	return 0;
}

static void watch(struct loop *loop, void *self)
{
	struct server *server = self;

	command_watch_all(server, loop);
	hosted_watch_all(server, loop);
	rpc_watch(&server->rpc, loop);
	loop_watch(loop, server->parent, POLLIN, miss_parent, server);
	loop_always(loop, finish_turn, server);
	pool_watch(server, loop);
}

int serve_requests(struct policy *policy, text_list *unsaid, struct error *err)
{
	struct server server = {.policy = policy,
				.rpc = {.take = serve_take_call, .self = &server}};

	TAILQ_INIT(&server.sandboxes);
	TAILQ_INIT(&server.commands);
	TRY(worker_check_options(policy, err));
	/* Another child of the caller's may hold our input open. */
	server.parent = policy_get(policy, OPTION_DIE_WITH_PARENT) ? process_open_parent() : -1;
	if (server.parent < 0 && policy_get(policy, OPTION_DIE_WITH_PARENT))
		return error_errno(err, "--die-with-parent: cannot watch the caller");
	policy_turn_off(policy, OPTION_DIE_WITH_PARENT);
	/* A worker's socket tells of its end. */
	signal(SIGCHLD, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	server.forker = worker_start_forker(policy, err);
	TRY(server.forker);
	process_raise_descriptor_limit();
	TRY(pool_open(&server, err));
	TRY(rpc_open(&server.rpc, err));

	const int result = loop_run(watch, &server, err);

	fd_close(&server.forker);
	if (result == 0)
		wait(NULL);
	pool_close(&server);
	rpc_close(&server.rpc);
	*unsaid = server.unsaid;
	return result;
}
