#include "tool/serve/rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/text.h"

enum {
	STREAM_BACKLOG = 1 << 20,
	/* Beyond this, no more requests are read. */
	LARGEST_BACKLOG = 256 << 20,
	PATIENCE_MS = 1000,
};

static const struct {
	int code;
	const char *kind;
} faults[] = {
	[FAULT_NONE] = {.code = -32000},
	[FAULT_PARSE] = {.code = -32700, .kind = "bad_json"},
	[FAULT_REQUEST] = {.code = -32600, .kind = "bad_request"},
	[FAULT_METHOD] = {.code = -32601, .kind = "unknown_method"},
	[FAULT_PARAMETERS] = {.code = -32602, .kind = "bad_parameters"},
	[FAULT_TOO_LARGE] = {.code = -32000, .kind = "too_large"},
	[FAULT_SESSION] = {.code = -32000, .kind = "no_session"},
	[FAULT_FILE] = {.code = -32000, .kind = "file"},
};

int rpc_open(struct rpc *rpc, struct error *err)
{
	rpc->input = evbuffer_new();
	rpc->output = evbuffer_new();
	rpc->output_flags = fcntl(STDOUT_FILENO, F_GETFL);
	if (!rpc->input || !rpc->output ||
	    fcntl(STDOUT_FILENO, F_SETFL, rpc->output_flags | O_NONBLOCK) < 0)
		return error_errno(err, "cannot use standard output");
	return 0;
}

static int write_more(void *self, struct error *ignored)
{
	struct rpc *rpc = self;

	if (evbuffer_get_length(rpc->output) > 0 &&
	    evbuffer_write(rpc->output, STDOUT_FILENO) < 0 && errno != EAGAIN && errno != EINTR) {
		evbuffer_drain(rpc->output, SIZE_MAX);
		rpc->has_ended = true;
	}
	return 0;
}

/* ID and METHOD may be NULL. */
static void send_message(struct rpc *rpc, const char *id, const char *method, const char *key,
			 cJSON *value)
{
	AUTO_JSON cJSON *message = cJSON_CreateObject();

	json_add_text(message, "jsonrpc", "2.0");
	if (method)
		json_add_text(message, "method", method);
	else
		cJSON_AddRawToObject(message, "id", id);
	cJSON_AddItemToObject(message, key, value);

	char *text = method || id ? cJSON_PrintUnformatted(message) : NULL;

	if (!text)
		return;
	evbuffer_add(rpc->output, text, strlen(text));
	evbuffer_add(rpc->output, "\n", 1);
	cJSON_free(text);
	write_more(rpc, NULL);
}

void rpc_answer(struct rpc *rpc, const char *id, cJSON *result)
{
	send_message(rpc, id, NULL, "result", result);
}

void rpc_notify(struct rpc *rpc, const char *method, cJSON *parameters)
{
	send_message(rpc, NULL, method, "params", parameters);
}

void rpc_refuse(struct rpc *rpc, const char *id, enum rpc_fault fault, const struct error *failure)
{
	cJSON *error = cJSON_CreateObject();

	cJSON_AddNumberToObject(error, "code", faults[fault].code);
	json_add_text(error, "message", failure->text);

	cJSON *data = cJSON_AddObjectToObject(error, "data");

	json_add_text(data, "kind", fault ? faults[fault].kind : error_kind_name(failure));
	json_add_text(data, "remedy", failure->remedy);
	send_message(rpc, id, NULL, "error", error);
}

const char *rpc_spell_id(struct arena *arena, const cJSON *id)
{
	/* cJSON would round it to 15 digits, and give it an exponent. */
	if (cJSON_IsNumber(id) && isfinite(id->valuedouble))
		return arena_format(arena, "%.17g", id->valuedouble);
	return json_compact(arena, id);
}

static int read_call(struct arena *arena, const cJSON *request, struct rpc_call *call,
		     struct error *err)
{
	const cJSON *id = cJSON_GetObjectItemCaseSensitive(request, "id");
	const char *version = NULL;

	if (id && !cJSON_IsString(id) && !cJSON_IsNumber(id) && !cJSON_IsNull(id))
		return json_refuse_type("id", id, "a string or a number", err);
	if (id)
		call->id = rpc_spell_id(arena, id);
	TRY(json_check_keys(request, "jsonrpc id method params", err));
	TRY(json_get_text(arena, request, "jsonrpc", &version, err));
	TRY(json_get_text(arena, request, "method", &call->method, err));
	TRY(json_get_object(request, "params", &call->parameters, err));
	if (call->method && text_equal(version, "2.0"))
		return 0;
	error_set(err, EINVAL, "that is no request of JSON-RPC 2.0");
	return error_remedy(err, "give it \"jsonrpc\": \"2.0\" and a \"method\"");
}

/* Whoever has sent a request with a NUL or a key too many still waits for its answer. */
static const char *guess_id(struct arena *arena, const char *line)
{
	AUTO_JSON cJSON *lenient = cJSON_Parse(line);
	struct rpc_call call = {.id = "null"};
	struct error ignored;

	if (cJSON_IsObject(lenient))
		read_call(arena, lenient, &call, &ignored);
	return call.id;
}

void rpc_take_line(struct rpc *rpc, const char *line, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *request = NULL;
	struct rpc_call call = {0};
	struct error err;

	if (strspn(line, " \t\r") == size)
		return;
	if (json_parse(line, size, &request, &err) < 0) {
		if (request && !cJSON_IsObject(request))
			error_set(&err, EINVAL, "a request is one object; there are no batches");
		else if (strstr(line, "\\u0000"))
			error_remedy(&err, "for input with a NUL, use stdin_base64");
		else
			error_remedy(&err, "write one JSON object on each line");
		rpc_refuse(rpc, guess_id(&arena, line),
			   request && !cJSON_IsObject(request) ? FAULT_REQUEST : FAULT_PARSE, &err);
	} else if (read_call(&arena, request, &call, &err) < 0) {
		rpc_refuse(rpc, call.id ? call.id : "null", FAULT_REQUEST, &err);
	} else {
		rpc->take(rpc->self, &call);
	}
}

/* Clients put the ID before the parameters, so it is mostly near the start. */
static void refuse_long_line(struct rpc *rpc)
{
	AUTO_ARENA struct arena arena = {0};
	char start[256] = "";
	struct error err;

	evbuffer_copyout(rpc->input, start, sizeof(start) - 1);

	const char *parameters = strstr(start, "\"params\"");

	error_set(&err, EFBIG, "a request is longer than %d MiB", RPC_LONGEST_LINE >> 20);
	error_remedy(&err, "share a file instead");
	rpc_refuse(
		rpc,
		guess_id(&arena, arena_format(&arena, "%.*s\"params\":{}}",
					      parameters ? (int)(parameters - start) : 0, start)),
		FAULT_TOO_LARGE, &err);
	rpc->is_skipping = true;
}

/* Returns whether there was a whole one. */
static bool take_next_line(struct rpc *rpc)
{
	const size_t length = evbuffer_get_length(rpc->input);
	struct evbuffer_ptr place;

	evbuffer_ptr_set(rpc->input, &place, rpc->searched, EVBUFFER_PTR_SET);
	place = evbuffer_search(rpc->input, "\n", 1, &place);
	rpc->searched = place.pos < 0 ? length : (size_t)place.pos;
	if (rpc->searched > RPC_LONGEST_LINE && !rpc->is_skipping)
		refuse_long_line(rpc);
	if (place.pos < 0 && !rpc->is_skipping)
		return false;
	if (!rpc->is_skipping) {
		char *line = (char *)evbuffer_pullup(rpc->input, place.pos + 1);

		line[place.pos] = '\0';
		rpc_take_line(rpc, line, (size_t)place.pos);
	}
	evbuffer_drain(rpc->input, rpc->searched + 1);
	rpc->searched = 0;
	rpc->is_skipping &= place.pos < 0;
	return place.pos >= 0;
}

static int read_more(void *self, struct error *ignored)
{
	struct rpc *rpc = self;
	char piece[RPC_READ_SIZE];
	const ssize_t count = read(STDIN_FILENO, piece, sizeof(piece));

	if (count > 0)
		evbuffer_add(rpc->input, piece, (size_t)count);
	if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
		evbuffer_add(rpc->input, "\n", 1);
		rpc->has_ended = true;
	}
	while (take_next_line(rpc))
		;
	return 0;
}

static int lose_input(void *self, struct error *ignored)
{
	((struct rpc *)self)->has_ended = true;
	return 0;
}

void rpc_watch(struct rpc *rpc, struct loop *loop)
{
	const size_t backlog = evbuffer_get_length(rpc->output);

	if (!rpc->has_ended && backlog < LARGEST_BACKLOG)
		loop_watch(loop, STDIN_FILENO, POLLIN, read_more, rpc);
	else if (!rpc->has_ended)
		loop_watch(loop, STDIN_FILENO, POLLRDHUP, lose_input, rpc);
	if (backlog > 0)
		loop_watch(loop, STDOUT_FILENO, POLLOUT, write_more, rpc);
}

bool rpc_is_behind(const struct rpc *rpc)
{
	return evbuffer_get_length(rpc->output) > STREAM_BACKLOG;
}

void rpc_close(struct rpc *rpc)
{
	while (evbuffer_get_length(rpc->output) > 0 &&
	       poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, PATIENCE_MS) > 0)
		write_more(rpc, NULL);
	fcntl(STDOUT_FILENO, F_SETFL, rpc->output_flags);
	evbuffer_free(rpc->input);
	evbuffer_free(rpc->output);
}

void rpc_add_bytes(cJSON *object, const char *key, struct evbuffer *buffer, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	char *bytes = arena_alloc(&arena, size + 1);

	evbuffer_remove(buffer, bytes, size);
	if (text_utf8_length(bytes) == size)
		cJSON_AddStringToObject(object, key, bytes);
	else
		cJSON_AddStringToObject(object, arena_format(&arena, "%s_base64", key),
					base64_encode(&arena, bytes, size));
}
