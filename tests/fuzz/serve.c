/* The requests of fortify serve, to a server that has one session and no room for more. */
#include <stdlib.h>
#include <string.h>

#include "base/base64.h"
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "tool/serve/server.h"

void fuzz_serve(const struct input *input)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_JSON cJSON *events = cJSON_CreateArray();
	struct server server = {.policy = &policy,
				.rpc = {.take = serve_take_call, .self = &server},
				.sandbox_count = MOST_SANDBOXES,
				.mount_table = -1};
	struct hosted session = {.server = &server,
				 .role = HOSTED_SESSION,
				 .name = "s1",
				 .profile = "{}",
				 .is_ready = true,
				 .events = events,
				 .worker = -1,
				 .workers_end = -1,
				 .guest = -1};
	const text_list lines = text_split(input->arena, input->bytes, "\n");
	const char *encoded = base64_encode(input->arena, input->bytes, input->size);
	size_t size = 0;
	const char *decoded = base64_decode(input->arena, encoded, strlen(encoded), &size);
	struct error err;

	if (!decoded || size != input->size || memcmp(decoded, input->bytes, size) != 0 ||
	    rpc_open(&server.rpc, &err) < 0)
		abort();
	TAILQ_INIT(&server.sandboxes);
	TAILQ_INIT(&server.commands);
	TAILQ_INSERT_TAIL(&server.sandboxes, &session, link);
	LIST_EACH(line, lines)
		rpc_take_line(&server.rpc, *line, strlen(*line));
	command_advance_all(&server);
	sessions_advance_all(&server);
	if (server.command_count > 0)
		abort();
	arena_free(&session.arena);
	pool_close(&server);
	rpc_close(&server.rpc);
}
