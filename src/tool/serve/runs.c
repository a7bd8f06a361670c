/* The methods run and cancel. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/text.h"
#include "policy/profile.h"
#include "run/events.h"
#include "tool/serve/server.h"

#define OWN_KEYS "command profile session stdin stdin_base64 env chdir stream"

enum {
	MOST_COMMANDS = 4096
};

/* Sealed, since what the command wrote to it would count against none of its limits. */
static int make_input(const char *bytes, size_t size, int *file, struct error *err)
{
	fd_replace(file, memfd_create(INPUT_MEMFD, MFD_CLOEXEC | MFD_ALLOW_SEALING));
	if (*file < 0 || fd_write_all(*file, bytes, size) < 0 || lseek(*file, 0, SEEK_SET) < 0 ||
	    fcntl(*file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
		return error_errno(err, "cannot hold the command's input");
	return 0;
}

int runs_read_bytes(const cJSON *parameters, const char *key, bool is_base64, int *file,
		    struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text = NULL;

	TRY(json_get_text(&arena, parameters, key, &text, err));
	if (!text)
		return 0;
	if (*file >= 0)
		return error_set(err, EINVAL, "\"%s\": the input is given twice", key);

	size_t size = strlen(text);
	const char *bytes = is_base64 ? base64_decode(&arena, text, size, &size) : text;

	return bytes ? make_input(bytes, size, file, err)
		     : error_set(err, EINVAL, "\"%s\" is not in base64", key);
}

static int read_variables(const cJSON *parameters, struct hosted_command *command,
			  struct error *err)
{
	const cJSON *variables = NULL;
	const cJSON *variable = NULL;

	TRY(json_get_object(parameters, "env", &variables, err));
	cJSON_ArrayForEach(variable, variables) {
		if (!*variable->string || strchr(variable->string, '='))
			return error_set(err, EINVAL, "\"env\": \"%s\" is not a variable's name",
					 variable->string);
		if (!cJSON_IsString(variable) && !cJSON_IsNull(variable) &&
		    !cJSON_IsFalse(variable))
			return json_refuse_type(variable->string, variable, "a string, or null",
						err);
		LIST_ADD(&command->arena, command->variables,
			 cJSON_IsString(variable)
				 ? arena_format(&command->arena, "%s=%s", variable->string,
						variable->valuestring)
				 : arena_text(&command->arena, variable->string));
	}
	return 0;
}

/* In a fresh sandbox, memory is limited as for exec. */
static bool is_for_sandbox(const struct option *option, const cJSON *profile)
{
	return option->serving != SERVING_EACH_COMMAND && (profile || !option->is_for_one_command);
}

/* Those that only a whole sandbox can have go to its PROFILE, which is NULL for a session. */
static int read_limits(const cJSON *parameters, cJSON *profile, struct hosted_command *command,
		       struct error *err)
{
	AUTO_POLICY struct policy limits = {0};
	text_list keys = text_split(&limits.arena, OWN_KEYS, " ");

	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		const struct option *option = &option_table[id];

		if (!option->is_ceiling && option->serving != SERVING_EACH_COMMAND &&
		    id != OPTION_BEST_EFFORT_LIMITS)
			continue;

		const cJSON *value = cJSON_GetObjectItemCaseSensitive(parameters, option->name);

		LIST_ADD(&limits.arena, keys, option->name);
		if (!value || cJSON_IsNull(value))
			continue;
		if (!is_for_sandbox(option, profile)) {
			TRY(profile_apply_option(&limits, option, value, err));
		} else if (profile) {
			cJSON_DeleteItemFromObjectCaseSensitive(profile, option->name);
			cJSON_AddItemToObject(profile, option->name, cJSON_Duplicate(value, true));
		} else {
			error_set(err, EINVAL, "\"%s\" holds for a whole session", option->name);
			return error_remedy(err, "put it in the profile of open");
		}
	}
	command->limits = plan_command_limits(&limits);
	command->limits.grace_ms = worker_ceiling(policy_get(&limits, OPTION_GRACE));
	command->output_size = worker_ceiling(policy_get(&limits, OPTION_OUTPUT_SIZE));
	return json_check_keys(parameters, text_join(&limits.arena, &keys, " "), err);
}

static int read_command(const cJSON *parameters, cJSON *profile, struct hosted_command *command,
			struct error *err)
{
	TRY(read_limits(parameters, profile, command, err));
	TRY(json_get_texts(&command->arena, parameters, "command", &command->words, err));
	if (command->words.count == 0) {
		error_set(err, EINVAL, "run: no command is given");
		return error_remedy(err, "add \"command\": [\"PROGRAM\", \"ARGUMENT\"]");
	}
	TRY(json_get_text(&command->arena, parameters, "chdir", &command->directory, err));
	TRY(json_get_bool(parameters, "stream", &command->streams, err));
	TRY(read_variables(parameters, command, err));
	TRY(runs_read_bytes(parameters, "stdin", false, &command->input, err));
	return runs_read_bytes(parameters, "stdin_base64", true, &command->input, err);
}

static void copy_key(cJSON *result, const cJSON *event, const char *key)
{
	const cJSON *value = cJSON_GetObjectItemCaseSensitive(event, key);

	if (value && !cJSON_IsNull(value))
		cJSON_ReplaceItemInObjectCaseSensitive(result, key, cJSON_Duplicate(value, true));
}

/* Only the launcher sees a limit of the whole sandbox strike. */
static void add_verdict_of_sandbox(const struct hosted_command *command, cJSON *result)
{
	const cJSON *event = command->sandbox->exit;
	const char *reason = json_peek_text(event, "reason");

	if (!reason || command->outcome.reason != END_BY_ITSELF || text_equal(reason, "exit") ||
	    text_equal(reason, "signal"))
		return;
	copy_key(result, event, "reason");
	copy_key(result, event, "peak_memory_bytes");
	if (command->outcome.cpu_ms < 0)
		copy_key(result, event, "cpu_ms");
}

static void answer(struct hosted_command *command, const struct error *failure)
{
	struct rpc *rpc = &command->server->rpc;

	if (failure) {
		rpc_refuse(rpc, command->id, FAULT_NONE, failure);
		return;
	}

	cJSON *result = events_describe_exit(&command->outcome);

	add_verdict_of_sandbox(command, result);
	for (size_t i = 0; i < COUNT_OF(command->captures); i++)
		rpc_add_bytes(result, command->captures[i].key, command->captures[i].bytes,
			      evbuffer_get_length(command->captures[i].bytes));
	cJSON_AddItemToObject(result, "denied", cJSON_Duplicate(command->denied, true));
	hosted_give_events(command->sandbox, result);
	rpc_answer(rpc, command->id, result);
}

static int find_sandbox(struct server *server, const cJSON *parameters,
			struct hosted_command *command, struct hosted **sandbox,
			enum rpc_fault *fault, struct error *err)
{
	const cJSON *session = cJSON_GetObjectItemCaseSensitive(parameters, "session");
	const cJSON *given = NULL;

	TRY(json_get_object(parameters, "profile", &given, err));
	if (session && !cJSON_IsNull(session)) {
		if (given)
			return error_set(err, EINVAL, "run: a session has its profile already");
		TRY(read_command(parameters, NULL, command, err));
		return sessions_find(server, parameters, sandbox, fault, err);
	}

	AUTO_JSON cJSON *profile = given ? cJSON_Duplicate(given, true) : cJSON_CreateObject();

	TRY(read_command(parameters, profile, command, err));
	*fault = FAULT_NONE;
	return pool_take(server, json_compact(&command->arena, profile), sandbox, err);
}

int method_run(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
	       struct error *err)
{
	if (server->command_count >= MOST_COMMANDS) {
		*fault = FAULT_NONE;
		return error_set(err, EAGAIN, "%d commands are running already", MOST_COMMANDS);
	}

	struct hosted_command *command = command_new(call->id);
	struct hosted *sandbox = NULL;
	const int result = find_sandbox(server, call->parameters, command, &sandbox, fault, err);

	command->conclude = answer;
	if (result < 0)
		command_free(command);
	else
		command_submit(command, sandbox);
	return result;
}

/* A run that has just ended is no error: its answer may be on its way. */
int method_cancel(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
		  struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const cJSON *value = cJSON_GetObjectItemCaseSensitive(call->parameters, "id");
	struct hosted_command *command;
	bool is_awaited = false;

	TRY(json_check_keys(call->parameters, "id", err));
	if (!cJSON_IsString(value) && !cJSON_IsNumber(value))
		return error_set(err, EINVAL, "cancel: \"id\" must be that of a run");

	const char *id = rpc_spell_id(&arena, value);

	TAILQ_FOREACH(command, &server->commands, link) {
		if (!text_equal(command->id, id) || command->stage > COMMAND_SETTLING)
			continue;
		command_stop(command, END_CANCELLED);
		if (call->id && !command->canceller && !is_awaited) {
			command->canceller = arena_text(&command->arena, call->id);
			is_awaited = true;
		}
	}
	if (!is_awaited)
		rpc_answer(&server->rpc, call->id, cJSON_CreateObject());
	return 0;
}
