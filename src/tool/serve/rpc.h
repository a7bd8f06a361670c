/* JSON-RPC 2.0 on standard input and output, one message to a line. Nothing here waits. */
#pragma once

#include <event2/buffer.h>

#include "base/json.h"
#include "run/loop.h"

enum {
	RPC_LONGEST_LINE = 96 << 20,
	RPC_READ_SIZE = 1 << 16,
};

/* What a request can be refused for, beside the failure of what it asks. */
enum rpc_fault {
	FAULT_NONE,
	FAULT_PARSE,
	FAULT_REQUEST,
	FAULT_METHOD,
	FAULT_PARAMETERS,
	FAULT_TOO_LARGE,
	FAULT_SESSION,
	FAULT_FILE,
};

/* ID is as it will be written, and NULL for a request that wants no answer. */
struct rpc_call {
	const char *id;
	const char *method;
	const cJSON *parameters;
};

struct rpc {
	void (*take)(void *self, const struct rpc_call *call);
	void *self;

	struct evbuffer *input, *output;
	size_t searched;  /* So much of the input has no newline. */
	bool is_skipping; /* The line is too long. */
	bool has_ended;	  /* The input; or the reader of the output has gone. */
	int output_flags;
};

int rpc_open(struct rpc *rpc, struct error *err);
void rpc_watch(struct rpc *rpc, struct loop *loop);
/* Waits for the reader while it takes something each second. */
void rpc_close(struct rpc *rpc);

/* Whether the reader is so far behind that nothing should be streamed. */
bool rpc_is_behind(const struct rpc *rpc);

const char *rpc_spell_id(struct arena *arena, const cJSON *id);

/* These free what they are given. */
void rpc_answer(struct rpc *rpc, const char *id, cJSON *result);
void rpc_notify(struct rpc *rpc, const char *method, cJSON *parameters);
void rpc_refuse(struct rpc *rpc, const char *id, enum rpc_fault fault, const struct error *failure);

/* Hands one LINE, which a NUL follows, to take(); or refuses it. */
void rpc_take_line(struct rpc *rpc, const char *line, size_t size);

/* Moves SIZE bytes of BUFFER to OBJECT: as KEY if they are text, and otherwise as KEY_base64. */
void rpc_add_bytes(cJSON *object, const char *key, struct evbuffer *buffer, size_t size);
