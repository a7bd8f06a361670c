/* The methods open and close. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "tool/serve/server.h"

int sessions_start(struct server *server, const char *profile, struct hosted **session,
		   struct error *err)
{
	TRY(hosted_start(server, profile, HOSTED_SESSION, session, err));
	(*session)->name = arena_format(&(*session)->arena, "s%" PRIu64, ++server->session_count);
	return 0;
}

int sessions_find(struct server *server, const cJSON *parameters, struct hosted **session,
		  enum rpc_fault *fault, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *name = NULL;

	TRY(json_get_text(&arena, parameters, "session", &name, err));
	if (!name) {
		error_set(err, EINVAL, "no \"session\" is given");
		return -EINVAL;
	}
	TAILQ_FOREACH(*session, &server->sandboxes, link)
		if ((*session)->role == HOSTED_SESSION && text_equal((*session)->name, name))
			return 0;
	*fault = FAULT_SESSION;
	error_set(err, ENOENT, "there is no session %s", name);
	error_remedy(err, "it may have ended; open another");
	return -ENOENT;
}

int method_open(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
		struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const cJSON *profile = NULL;
	struct hosted *session = NULL;

	TRY(json_check_keys(call->parameters, "profile", err));
	TRY(json_get_object(call->parameters, "profile", &profile, err));
	*fault = FAULT_NONE;
	TRY(sessions_start(server, profile ? json_compact(&arena, profile) : "{}", &session, err));
	session->opener = call->id ? arena_text(&session->arena, call->id) : NULL;
	return 0;
}

int method_close(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
		 struct error *err)
{
	struct hosted *session = NULL;
	struct hosted_command *command;

	TRY(json_check_keys(call->parameters, "session", err));
	TRY(sessions_find(server, call->parameters, &session, fault, err));
	session->closer = call->id ? arena_text(&session->arena, call->id) : NULL;
	TAILQ_FOREACH(command, &server->commands, link)
		if (command->sandbox == session)
			command_stop(command, END_CANCELLED);
	hosted_end(session, 0);
	return 0;
}

void sessions_answer_open(struct hosted *session, const char *id)
{
	cJSON *result = cJSON_CreateObject();

	json_add_text(result, "session", session->name);
	hosted_give_events(session, result);
	rpc_answer(&session->server->rpc, id, result);
}

static void answer_close(struct hosted *session)
{
	cJSON *result = cJSON_CreateObject();

	hosted_give_events(session, result);
	rpc_answer(&session->server->rpc, session->closer, result);
}

static void keep_unsaid(struct server *server, const char *text)
{
	struct arena *arena = &server->policy->arena;

	if (text && server->unsaid.count < MOST_UNSAID)
		LIST_ADD(arena, server->unsaid, arena_text(arena, text));
}

/* Such as where its files were rescued to, if no close has waited for that. */
static void keep_last_words(struct hosted *session, bool is_failure_told)
{
	const cJSON *event = NULL;

	cJSON_ArrayForEach(event, session->events)
		keep_unsaid(session->server, json_peek_text(event, "text"));
	if (session->failure && !is_failure_told)
		keep_unsaid(session->server, session->failure->text);
	session->has_said_all = true;
}

void sessions_advance_all(struct server *server)
{
	struct hosted *session;

	TAILQ_FOREACH(session, &server->sandboxes, link) {
		const bool is_gone = session->worker < 0;
		const bool is_awaited = session->opener || session->closer;

		if (session->opener && is_gone)
			rpc_refuse(&server->rpc, session->opener, FAULT_NONE,
				   hosted_failure(session));
		else if (session->opener && session->is_ready)
			sessions_answer_open(session, session->opener);
		if (is_gone || session->is_ready)
			session->opener = NULL;
		if (!session->name || !is_gone || session->has_said_all)
			continue;
		if (session->closer && session->failure)
			rpc_refuse(&server->rpc, session->closer, FAULT_NONE, session->failure);
		else if (session->closer)
			answer_close(session);
		keep_last_words(session, is_awaited);
	}
}
