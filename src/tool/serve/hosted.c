/* The server's end of each worker. */
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/socket.h"
#include "base/text.h"
#include "tool/serve/server.h"

enum {
	MOST_EVENTS = 1000,
	LONGEST_WORDS = 16 << 20,
	/* The kernel limits how many descriptors a user's unread messages may hold. */
	MOST_LAUNCHING = 32,
};

int hosted_start(struct server *server, const char *profile, enum hosted_role role,
		 struct hosted **made, struct error *err)
{
	if (server->sandbox_count == MOST_SANDBOXES)
		return error_set(err, EAGAIN, "%d sandboxes are running already", MOST_SANDBOXES);

	struct arena arena = {0};
	int worker = -1;
	int workers_end = -1;

	if (socket_pair(&worker, &workers_end) < 0)
		return error_errno(err, "cannot start a launcher");

	struct hosted *sandbox = *made = arena_alloc(&arena, sizeof(*sandbox));

	*sandbox = (struct hosted){.arena = arena,
				   .server = server,
				   .role = role,
				   .worker = worker,
				   .workers_end = workers_end,
				   .guest = -1,
				   .events = cJSON_CreateArray(),
				   .was_made_ahead = role == HOSTED_SPARE,
				   .mount_changes = server->mount_changes,
				   .made_at = clock_uptime()};
	sandbox->profile = arena_text(&sandbox->arena, profile);
	TAILQ_INSERT_TAIL(&server->sandboxes, sandbox, link);
	server->sandbox_count++;
	return 0;
}

int hosted_enter(struct hosted *sandbox, struct error *err)
{
	AUTO_CLOSE int ours = fd_take(&sandbox->guest);
	int theirs = -1;

	if (ours < 0 && (socket_pair(&ours, &theirs) < 0 ||
			 message_give_fd(sandbox->worker, WORKER_ENTER, 0, theirs) < 0))
		return error_errno(err, "cannot enter the sandbox");
	return fd_take(&ours);
}

void hosted_end(struct hosted *sandbox, int wait_status)
{
	if (sandbox->role != HOSTED_ENDING)
		message_send(sandbox->worker, WORKER_END, wait_status);
	sandbox->role = HOSTED_ENDING;
	fd_close(&sandbox->workers_end);
	fd_close(&sandbox->guest);
}

void hosted_give_events(struct hosted *sandbox, cJSON *result)
{
	if (!sandbox->events->child)
		return;
	cJSON_AddItemToObject(result, "events", sandbox->events);
	sandbox->events = cJSON_CreateArray();
}

const struct error *hosted_failure(const struct hosted *sandbox)
{
	static const struct error ended = {.code = ESRCH, .text = "the sandbox has ended"};

	return sandbox->failure ? sandbox->failure : &ended;
}

static text_list read_words(struct arena *arena, int file)
{
	size_t size = 0;
	const char *text = fd_read_all(arena, file, LONGEST_WORDS, &size);

	return text ? text_split_nuls(arena, text, size) : (text_list){0};
}

static void take_event(struct hosted *sandbox, int file)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list words = read_words(&arena, file);
	cJSON *event = words.count > 0 ? cJSON_Parse(words.items[0]) : NULL;
	const char *name = json_peek_text(event, "event");
	const bool is_told =
		text_equal(name, "denied") && command_hear_denied(sandbox->server, sandbox, event);

	if (text_equal(name, "exited") && !sandbox->exit) {
		sandbox->exit = event;
	} else if (name && !is_told && !text_equal(name, "started") &&
		   cJSON_GetArraySize(sandbox->events) < MOST_EVENTS) {
		cJSON_AddItemToArray(sandbox->events, event);
	} else {
		cJSON_Delete(event);
	}
}

const struct error *keep_failure(struct arena *arena, const struct error *failure)
{
	return memcpy(arena_alloc(arena, sizeof(*failure)), failure, sizeof(*failure));
}

static int hear_worker(void *self, struct error *ignored)
{
	struct hosted *sandbox = self;
	AUTO_MESSAGE struct message message;
	struct error err;

	if (message_receive(sandbox->worker, messages_of_worker, PHASE_FROM_WORKER, &message,
			    &err) < 0) {
		if (err.code != EPIPE)
			sandbox->failure = keep_failure(&sandbox->arena, &err);
		fd_close(&sandbox->worker);
		fd_close(&sandbox->guest);
		sandbox->role = HOSTED_ENDING;
		return 0;
	}
	switch (message.type) {
	case WORKER_SYNC:
		sandbox->syncs_heard++;
		break;
	case WORKER_EVENT:
		take_event(sandbox, message.fd);
		break;
	case WORKER_LOOKS:
		sandbox->looks = read_words(&sandbox->arena, message.fd);
		sandbox->may_wait = sandbox->looks.count > 0;
		break;
	case WORKER_PRIVATE:
		sandbox->private_files = read_words(&sandbox->arena, message.fd);
		break;
	case WORKER_READY:
		memcpy(&sandbox->traits, message.data, sizeof(sandbox->traits));
		sandbox->is_ready = true;
		pool_learn(sandbox);
	}
	return 0;
}

static void forget(struct hosted *sandbox)
{
	struct arena arena = sandbox->arena;

	TAILQ_REMOVE(&sandbox->server->sandboxes, sandbox, link);
	sandbox->server->sandbox_count--;
	cJSON_Delete(sandbox->events);
	cJSON_Delete(sandbox->exit);
	arena_free(&arena);
}

static void launch(struct hosted *sandbox)
{
	struct error err;

	if (worker_start(sandbox->server->forker, sandbox->worker, sandbox->workers_end,
			 sandbox->profile, &err) < 0)
		sandbox->failure = keep_failure(&sandbox->arena, &err);
	else if (sandbox->role != HOSTED_SESSION)
		sandbox->guest = hosted_enter(sandbox, &err);
	fd_close(&sandbox->workers_end);
}

void hosted_watch_all(struct server *server, struct loop *loop)
{
	size_t launching = 0;

	for (struct hosted *next, *sandbox = TAILQ_FIRST(&server->sandboxes); sandbox;
	     sandbox = next) {
		next = TAILQ_NEXT(sandbox, link);
		launching += sandbox->worker >= 0 && !sandbox->is_ready;
		if (sandbox->workers_end >= 0 && launching <= MOST_LAUNCHING)
			launch(sandbox);
		if (sandbox->worker < 0 && sandbox->users == 0)
			forget(sandbox);
		else
			loop_watch(loop, sandbox->worker, POLLIN, hear_worker, sandbox);
	}
}
