/* A command's life: its sandbox gets ready, a guest runs it, and its output is gathered. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "run/enter.h"
#include "tool/serve/server.h"

enum {
	MOST_DENIED = 1000,
	GUEST_PATIENCE_MS = 10000,
	MOST_LAST_WORDS = 8,
	/* For each sandbox. With more, we and its worker could each wait for the other to read. */
	MOST_STARTING = 4,
	MOST_SYNCS = 32,
};

struct hosted_command *command_new(const char *id)
{
	struct arena arena = {0};
	struct hosted_command *command = arena_alloc(&arena, sizeof(*command));

	*command = (struct hosted_command){.arena = arena,
					   .input = -1,
					   .output = -1,
					   .guest = -1,
					   .limits.grace_ms = INT64_MAX,
					   .output_size = INT64_MAX,
					   .outcome = {.cpu_ms = -1, .peak_bytes = -1},
					   .captures = {{.command = command,
							 .key = "stdout",
							 .pipe = -1,
							 .bytes = evbuffer_new()},
							{.command = command,
							 .key = "stderr",
							 .pipe = -1,
							 .bytes = evbuffer_new()}},
					   .denied = cJSON_CreateArray()};
	command->id = id ? arena_text(&command->arena, id) : NULL;
	return command;
}

void command_submit(struct hosted_command *command, struct hosted *sandbox)
{
	command->server = sandbox->server;
	command->sandbox = sandbox;
	sandbox->users++;
	TAILQ_INSERT_TAIL(&command->server->commands, command, link);
	command->server->command_count++;
}

void command_free(struct hosted_command *command)
{
	struct arena arena = command->arena;

	if (command->server) {
		TAILQ_REMOVE(&command->server->commands, command, link);
		command->server->command_count--;
		command->sandbox->users--;
	}
	for (size_t i = 0; i < COUNT_OF(command->captures); i++) {
		fd_close(&command->captures[i].pipe);
		evbuffer_free(command->captures[i].bytes);
	}
	fd_close(&command->input);
	fd_close(&command->output);
	fd_close(&command->guest);
	cJSON_Delete(command->denied);
	arena_free(&arena);
}

static void note_failure(struct hosted_command *command, const struct error *failure)
{
	command->failure = keep_failure(&command->arena, failure);
}

static void expect_end(struct hosted_command *command, int64_t after_ms)
{
	command->give_up_at =
		clock_milliseconds() + after_ms + command->limits.grace_ms + GUEST_PATIENCE_MS;
}

void command_stop(struct hosted_command *command, enum end_reason reason)
{
	if (command->outcome.reason != END_BY_ITSELF ||
	    (command->outcome.has_exited && reason != END_OUTPUT))
		return;
	command->outcome.reason = reason;
	if (command->guest < 0)
		return;
	message_send(command->guest, INIT_END, reason == END_OUTPUT);
	expect_end(command, 0);
}

bool command_hear_denied(struct server *server, const struct hosted *sandbox, const cJSON *event)
{
	struct hosted_command *command;
	bool is_heard = false;

	TAILQ_FOREACH(command, &server->commands, link) {
		if (command->sandbox != sandbox || command->stage > COMMAND_SETTLING ||
		    command->is_servers)
			continue;
		is_heard = true;
		if (cJSON_GetArraySize(command->denied) < MOST_DENIED)
			cJSON_AddItemToArray(command->denied, cJSON_Duplicate(event, true));
	}
	return is_heard;
}

/* The lower of two limits, either of which may be 0 for none. */
static int64_t lower(int64_t left, int64_t right)
{
	return left && right ? MIN(left, right) : left + right;
}

static int open_capture(struct capture *capture, bool has_other_uid)
{
	int writing = -1;

	if (fd_pipe(&capture->pipe, &writing) < 0)
		return -1;
	fcntl(capture->pipe, F_SETFL, O_NONBLOCK);
	/* Opening /dev/stdout checks the pipe's mode. */
	if (has_other_uid)
		fchmod(writing, S_IRUSR | S_IWUSR | S_IWOTH);
	return writing;
}

/* A run's own, where the profile's are no lower. */
static void merge_limits(struct command_limits *own, const struct command_limits *profiles)
{
	own->timeout_ms = lower(own->timeout_ms, profiles->timeout_ms);
	own->cpu_ms = lower(own->cpu_ms, profiles->cpu_ms);
	own->memory_bytes = lower(own->memory_bytes, profiles->memory_bytes);
	own->grace_ms = MIN(own->grace_ms, profiles->grace_ms);
	if (own->grace_ms == INT64_MAX)
		own->grace_ms = DEFAULT_GRACE_MS;
	worker_lower_rlimits(own, profiles);
}

/* If the guest has given up, its own words are waiting on the socket. */
static int instruct_guest(const struct hosted_command *command, const int fds[3], struct error *err)
{
	const struct visit visit = {.command = command->words,
				    .variables = command->variables,
				    .directory = command->directory,
				    .limits = &command->limits};
	/* A group that the command does not lead takes a process to found it. */
	const unsigned int flags =
		(command->sandbox->role == HOSTED_FRESH ? COMMAND_ENDS_ALL : 0) |
		(command->sandbox->traits.counts_processes ? COMMAND_LEADS_GROUP : 0);
	int result = enter_describe_visit(command->guest, &visit, flags);

	for (int fd = STDIN_FILENO; result == 0 && fd <= STDERR_FILENO; fd++)
		result = message_send_fd(command->guest, INIT_DESCRIPTOR, fd, fds[fd]);
	if (result == 0)
		result = message_send(command->guest, INIT_PROCEED, 0);
	return result < 0 && errno != EPIPE && errno != ECONNRESET
		       ? error_errno(err, "cannot hand the command to the sandbox")
		       : 0;
}

static int start(struct hosted_command *command, struct error *err)
{
	const struct sandbox_traits *traits = &command->sandbox->traits;
	AUTO_CLOSE int input = command->input >= 0 ? fd_take(&command->input)
						   : open("/dev/null", O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int output =
		command->output >= 0 ? fd_take(&command->output)
				     : open_capture(&command->captures[0], traits->has_other_uid);
	AUTO_CLOSE int errors = open_capture(&command->captures[1], traits->has_other_uid);

	if (input < 0 || output < 0 || errors < 0)
		return error_errno(err, "cannot make the command's descriptors");
	if (command->prepare)
		command->prepare(command);
	merge_limits(&command->limits, &traits->limits);
	command->room = MIN(command->output_size, command->streams ? INT64_MAX : MOST_CAPTURED);
	if (!command->is_servers)
		command->room = MIN(command->room, traits->output_size);

	const int guest = hosted_enter(command->sandbox, err);

	TRY(guest);
	command->guest = guest;
	command->is_starting = true;
	command->sandbox->starting++;
	command->started_at = clock_milliseconds();
	if (command->limits.timeout_ms)
		expect_end(command, command->limits.timeout_ms);
	return instruct_guest(command, (const int[]){input, output, errors}, err);
}

/* A character that is cut in two waits for its rest. */
static size_t count_whole(struct evbuffer *bytes)
{
	const size_t size = evbuffer_get_length(bytes);
	const unsigned char *start = evbuffer_pullup(bytes, -1);

	for (size_t back = 1; back <= MIN(size, 3) && start[size - back] >= 0x80; back++)
		if (start[size - back] >= 0xc0)
			return start[size - back] >= (0xff00 >> (back + 1) & 0xff) ? size - back
										   : size;
	return size;
}

static void stream(struct capture *capture, size_t size)
{
	struct hosted_command *command = capture->command;

	if (size == 0)
		return;

	cJSON *parameters = cJSON_CreateObject();

	cJSON_AddRawToObject(parameters, "id", command->id ? command->id : "null");
	rpc_add_bytes(parameters, capture->key, capture->bytes, size);
	rpc_notify(&command->server->rpc, "output", parameters);
}

/* Returns how much it has read, of at most MOST. */
static size_t take_output(struct capture *capture, size_t most)
{
	struct hosted_command *command = capture->command;
	char piece[RPC_READ_SIZE];
	const ssize_t count = read(capture->pipe, piece, MIN(most, sizeof(piece)));

	if (count == 0 || (count < 0 && errno != EAGAIN))
		fd_close(&capture->pipe);
	if (count <= 0 || command->stage != COMMAND_RUNNING)
		return (size_t)MAX(count, 0);
	if (count > command->room)
		command_stop(command, END_OUTPUT);

	const size_t kept = (size_t)MIN(count, command->room);

	evbuffer_add(capture->bytes, piece, kept);
	command->room -= (int64_t)kept;
	if (command->streams)
		stream(capture, count_whole(capture->bytes));
	return (size_t)count;
}

static int hear_output(void *self, struct error *ignored)
{
	struct capture *capture = self;

	if (capture->pipe >= 0)
		take_output(capture, SIZE_MAX);
	return 0;
}

/* Only what is there now: a process that the command has left may write for ever. */
static void take_last_output(struct capture *capture)
{
	int left = 0;

	if (capture->pipe >= 0)
		ioctl(capture->pipe, FIONREAD, &left);
	for (size_t count = 1; left > 0 && count > 0; left -= (int)count)
		count = take_output(capture, (size_t)left);
	if (capture->command->streams)
		stream(capture, evbuffer_get_length(capture->bytes));
}

static void end_starting(struct hosted_command *command)
{
	command->sandbox->starting -= command->is_starting;
	command->is_starting = false;
}

/* The command may have taken its guest over, so what that says is only ever passed on. */
static int hear_guest(void *self, struct error *ignored)
{
	struct hosted_command *command = self;
	AUTO_MESSAGE struct message message;
	struct error err;

	if (message_receive(command->guest, messages_from_init, PHASE_ENTERING | PHASE_VISITING,
			    &message, &err) < 0) {
		if (err.code == EPIPE && command->is_starting &&
		    command->sandbox->role == HOSTED_SESSION)
			error_set(&err, EAGAIN, "the session can take no more commands");
		if (err.code != EPIPE)
			note_failure(command, &err);
		fd_close(&command->guest);
		return 0;
	}
	end_starting(command);
	/* If it has ended before the cancel came, a session keeps what it has left running. */
	if ((message.type == INIT_REASON || message.type == INIT_EXITED) && !command->has_verdict) {
		command->has_verdict = true;
		if (command->outcome.reason == END_CANCELLED &&
		    command->sandbox->role == HOSTED_SESSION)
			command->outcome.reason = END_BY_ITSELF;
	}
	outcome_hear(&command->outcome, &message);
	if (message.type == INIT_USAGE)
		fd_close(&command->guest);
	return 0;
}

/* A command that can stop its guest could outlive any limit, so its whole sandbox has to go. */
static int give_up_on_guest(void *self, struct error *ignored)
{
	struct hosted_command *command = self;

	/* If we are the one who is late, its last words are waiting. */
	for (int i = 0; i < MOST_LAST_WORDS && message_is_waiting(command->guest); i++)
		hear_guest(command, NULL);
	if (command->guest < 0)
		return 0;
	if (!command->outcome.reason && !command->outcome.has_exited)
		command->outcome.reason = END_TIMEOUT;
	fd_close(&command->guest);
	hosted_end(command->sandbox, SIGKILL);
	return 0;
}

static void conclude(struct hosted_command *command)
{
	struct hosted *sandbox = command->sandbox;
	struct server *server = command->server;

	command->conclude(command, command->failure ? command->failure : sandbox->failure);
	if (command->canceller)
		rpc_answer(&server->rpc, command->canceller, cJSON_CreateObject());
	if (sandbox->role == HOSTED_FRESH)
		pool_discard(sandbox);
	fd_close(&command->input);
	fd_close(&command->output);
	fd_close(&command->guest);
	command->stage = COMMAND_DRAINING;
}

static void replace_sandbox(struct hosted_command *command)
{
	struct hosted *stale = command->sandbox;
	struct error err;

	hosted_end(stale, 0);
	if (pool_take(command->server, stale->profile, &command->sandbox, &err) < 0) {
		command->sandbox = stale;
		note_failure(command, &err);
		return;
	}
	stale->users--;
	command->sandbox->users++;
}

static void await_sandbox(struct hosted_command *command)
{
	struct error err;

	while (!command->failure && command->sandbox->was_made_ahead &&
	       (command->sandbox->worker < 0 ||
		(command->sandbox->is_ready && !pool_is_current(command->sandbox))))
		replace_sandbox(command);
	if (command->outcome.reason != END_BY_ITSELF)
		command->outcome.wait_status = SIGKILL;
	else if (!command->failure && command->sandbox->worker < 0)
		note_failure(command, hosted_failure(command->sandbox));
	else if (!command->failure &&
		 (!command->sandbox->is_ready || command->sandbox->starting >= MOST_STARTING))
		return;
	else if (!command->failure && start(command, &err) < 0)
		note_failure(command, &err);
	if (command->failure || command->outcome.reason != END_BY_ITSELF)
		conclude(command);
	else
		command->stage = COMMAND_RUNNING;
}

/* Unless its launcher may have something to add, the answer does not wait for that. */
static void begin_settling(struct hosted_command *command)
{
	struct hosted *sandbox = command->sandbox;

	for (size_t i = 0; i < COUNT_OF(command->captures); i++)
		take_last_output(&command->captures[i]);
	if (!command->outcome.has_exited) {
		command->outcome.wait_status = SIGKILL;
		command->outcome.wall_ms = clock_milliseconds() - command->started_at;
	}
	command->stage = COMMAND_SETTLING;
	command->sync = INT_MAX;
	if (command->outcome.has_exited && !sandbox->traits.reports)
		command->sync = 0;
	else if (sandbox->role == HOSTED_FRESH)
		hosted_end(sandbox, command->outcome.wait_status);
	else if (sandbox->role == HOSTED_SESSION &&
		 message_send(sandbox->worker, WORKER_SYNC, 0) == 0)
		command->sync = ++sandbox->syncs_asked;
}

static void advance(struct hosted_command *command)
{
	if (command->stage == COMMAND_WAITING)
		await_sandbox(command);

	const struct hosted *sandbox = command->sandbox;

	if (command->guest < 0)
		end_starting(command);
	if (command->stage == COMMAND_RUNNING && command->guest < 0 &&
	    (sandbox->worker < 0 || sandbox->syncs_asked - sandbox->syncs_heard < MOST_SYNCS))
		begin_settling(command);
	if (command->stage == COMMAND_SETTLING &&
	    (command->sandbox->worker < 0 || command->sandbox->syncs_heard >= command->sync))
		conclude(command);
	if (command->stage == COMMAND_DRAINING &&
	    (command->sandbox->role == HOSTED_ENDING ||
	     (command->captures[0].pipe < 0 && command->captures[1].pipe < 0)))
		command->stage = COMMAND_DONE;
}

void command_advance_all(struct server *server)
{
	for (struct hosted_command *next, *command = TAILQ_FIRST(&server->commands); command;
	     command = next) {
		advance(command);
		next = TAILQ_NEXT(command, link);
		if (command->stage == COMMAND_DONE)
			command_free(command);
	}
}

void command_watch_all(struct server *server, struct loop *loop)
{
	const bool is_behind = rpc_is_behind(&server->rpc);
	struct hosted_command *command;

	TAILQ_FOREACH(command, &server->commands, link) {
		for (size_t i = 0; i < COUNT_OF(command->captures); i++)
			if (!is_behind || !command->streams || command->stage != COMMAND_RUNNING)
				loop_watch(loop, command->captures[i].pipe, POLLIN, hear_output,
					   &command->captures[i]);
		loop_watch(loop, command->guest, POLLIN, hear_guest, command);
		if (command->guest >= 0)
			loop_at(loop, command->give_up_at, give_up_on_guest, command);
	}
}
