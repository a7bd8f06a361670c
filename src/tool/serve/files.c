/*
 * The methods put, get and fork. The sandbox's own sh, cat and tar do the work, as commands like
 * any other, and so have no right that a command lacks.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "base/fd.h"
#include "base/text.h"
#include "tool/serve/server.h"

/* A FIFO or a device might never let it end. */
#define CHECK_TYPE                                                                                 \
	"[ -f \"$1\" ] || [ ! -e \"$1\" ] || { echo \"$1 is no regular file\" >&2; exit 1; }; "
#define PUT_SCRIPT                                                                                 \
	CHECK_TYPE                                                                                 \
	"case $1 in ?*/*) [ -d \"${1%/*}\" ] || mkdir -p -- \"${1%/*}\" || exit; esac; exec cat >\"$1\""
#define GET_SCRIPT CHECK_TYPE "exec cat <\"$1\""

/* Fails with the first line that the command has said, if it did not succeed. */
static int check_success(struct hosted_command *command, enum rpc_fault *fault, struct error *err)
{
	char said[512] = "";

	*fault = command->outcome.reason == END_OUTPUT ? FAULT_TOO_LARGE : FAULT_FILE;
	if (command->outcome.reason == END_OUTPUT)
		return error_set(err, EFBIG, "the file is larger than %d MiB", MOST_CAPTURED >> 20);
	if (command->outcome.wait_status == 0 && command->outcome.reason == END_BY_ITSELF)
		return 0;
	evbuffer_copyout(command->captures[1].bytes, said, sizeof(said) - 1);
	said[strcspn(said, "\n")] = '\0';
	return error_set(err, EIO, "%s", *said ? said : "the copying was cut short");
}

static void answer_transfer(struct hosted_command *command, const struct error *failure)
{
	AUTO_ARENA struct arena arena = {0};
	struct evbuffer *bytes = command->captures[0].bytes;
	struct rpc *rpc = &command->server->rpc;
	enum rpc_fault fault = FAULT_NONE;
	struct error err;

	if (failure || check_success(command, &fault, &err) < 0) {
		rpc_refuse(rpc, command->id, fault, failure ? failure : &err);
		return;
	}

	cJSON *result = cJSON_CreateObject();

	if (text_equal(command->words.items[2], GET_SCRIPT))
		cJSON_AddStringToObject(result, "data",
					base64_encode(&arena, evbuffer_pullup(bytes, -1),
						      evbuffer_get_length(bytes)));
	rpc_answer(rpc, command->id, result);
}

static struct hosted_command *new_command(const char *id, const char *const *words)
{
	struct hosted_command *command = command_new(id);

	command->is_servers = true;
	for (; *words; words++)
		LIST_ADD(&command->arena, command->words, arena_text(&command->arena, *words));
	return command;
}

/* Takes INPUT over. */
static int transfer(struct server *server, const struct rpc_call *call, const char *script,
		    int *input, enum rpc_fault *fault, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct hosted *session = NULL;
	const char *path = NULL;

	TRY(json_get_text(&arena, call->parameters, "path", &path, err));
	if (!path || !*path)
		return error_set(err, EINVAL, "%s: no \"path\" is given", call->method);
	TRY(sessions_find(server, call->parameters, &session, fault, err));

	struct hosted_command *command = new_command(
		call->id, (const char *[]){"sh", "-c", script, call->method, path, NULL});

	command->input = fd_take(input);
	command->conclude = answer_transfer;
	command_submit(command, session);
	return 0;
}

int method_put(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
	       struct error *err)
{
	AUTO_CLOSE int data = -1;

	TRY(json_check_keys(call->parameters, "session path data", err));
	TRY(runs_read_bytes(call->parameters, "data", true, &data, err));
	if (data < 0)
		return error_set(err, EINVAL, "put: no \"data\" is given");
	return transfer(server, call, PUT_SCRIPT, &data, fault, err);
}

int method_get(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
	       struct error *err)
{
	TRY(json_check_keys(call->parameters, "session path", err));
	return transfer(server, call, GET_SCRIPT, &(int){-1}, fault, err);
}

/* One tar packs the files in the old session, and another unpacks them in the new. */
struct copy {
	struct hosted *session;
	int running;
	enum rpc_fault fault;
	struct error failure; /* The first; its code is 0 without one. */
};

static void answer_fork(struct hosted_command *command, const struct error *failure)
{
	struct copy *copy = command->context;

	if (!copy->failure.code && failure) {
		copy->failure = *failure;
		copy->fault = FAULT_NONE;
	} else if (!copy->failure.code) {
		check_success(command, &copy->fault, &copy->failure);
	}
	if (--copy->running > 0)
		return;
	if (copy->failure.code) {
		rpc_refuse(&command->server->rpc, command->id, copy->fault, &copy->failure);
		hosted_end(copy->session, 0);
	} else {
		sessions_answer_open(copy->session, command->id);
	}
	copy->session->users--;
}

/* Where the new session has its private files is known only now. */
static void aim_at_private_files(struct hosted_command *command)
{
	LIST_ADD(&command->arena, command->words, command->sandbox->private_files.items[0]);
}

int method_fork(struct server *server, const struct rpc_call *call, enum rpc_fault *fault,
		struct error *err)
{
	AUTO_CLOSE int reading = -1;
	AUTO_CLOSE int writing = -1;
	struct hosted *old = NULL;
	struct hosted *new = NULL;

	TRY(json_check_keys(call->parameters, "session", err));
	TRY(sessions_find(server, call->parameters, &old, fault, err));
	if (!old->is_ready)
		return error_set(err, EINVAL, "fork: the session is not open yet");
	if (old->traits.has_overlays)
		return error_set(
			err, ENOTSUP,
			"fork: what a session has written to a scratch share or a stage cannot be copied");
	*fault = FAULT_NONE;
	if (fd_pipe(&reading, &writing) < 0)
		return error_errno(err, "cannot make a pipe");
	TRY(sessions_start(server, old->profile, &new, err));

	struct hosted_command *pack = new_command(
		call->id, (const char *[]){"tar", "--create", "--sparse", "--format=posix",
					   "--anchored", "--file=-", "--directory", NULL});
	struct hosted_command *unpack = new_command(
		call->id, (const char *[]){"tar", "--extract", "--same-permissions",
					   "--no-overwrite-dir", "--file=-", "--directory", NULL});
	struct copy *copy = arena_alloc(&new->arena, sizeof(*copy));

	*copy = (struct copy){.session = new, .running = 2};
	new->users++;
	LIST_EACH(word, old->private_files)
		LIST_ADD(&pack->arena, pack->words, *word);
	pack->output = fd_take(&writing);
	unpack->input = fd_take(&reading);
	unpack->prepare = aim_at_private_files;
	pack->context = unpack->context = copy;
	pack->conclude = unpack->conclude = answer_fork;
	command_submit(pack, old);
	command_submit(unpack, new);
	return 0;
}
