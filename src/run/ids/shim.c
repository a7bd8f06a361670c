/* The fortify that runs as the other UID, and stands in for the launcher as init's parent. */
#include "run/ids/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/signals.h"
#include "base/socket.h"
#include "base/text.h"
#include "run/helper.h"
#include "store/prune.h"
#include "version.h"

/* Lets the caller read and remove what the command has left in its private directories. */
static void open_to_caller(const struct spec *spec)
{
	struct error ignored;

	LIST_EACH(op, spec->mounts)
		if (mount_is_rescued(op))
			prune_hand_back(op->bind.source, (uid_t)-1, (gid_t)-1, &ignored);
}

int shim_secret(const char *ticket)
{
	return (int)(strtoul(ticket + SHIM_NAME_DIGITS, NULL, 16) >> 1);
}

void shim_code_launch(struct codec *codec, void *value)
{
	struct shim_launch *launch = value;

	codec_blob(codec, &launch->spec.start, &launch->spec.size);
	CODE(codec, launch->flags);
	codec_flag(codec, &launch->detaches);
}

static int receive_launch(struct arena *arena, int socket, struct shim_launch *launch,
			  struct spec *spec, struct error *err)
{
	AUTO_CLOSE int file = -1;

	TRY(message_expect(socket, SHIM_LAUNCH, &file, err));
	TRY(codec_read(arena, shim_code_launch, file, launch, err));
	if (!launch->spec.start)
		return error_set(err, EPROTO, "the shim was handed no plan");
	return codec_decode(arena, spec_code, launch->spec, spec, err);
}

static int receive_descriptors(const struct spec *spec, int *socket, int *control,
			       struct mount_imports *imports, struct error *err)
{
	int highest = STDERR_FILENO;

	LIST_EACH(fd, spec->command.kept_fds)
		highest = MAX(highest, *fd);
	if (fd_move_above(socket, highest) < 0 || fd_move_above(control, highest) < 0)
		return error_errno(err, "cannot make room for descriptor %d", highest);
	for (;;) {
		AUTO_MESSAGE struct message message;

		TRY(message_receive(*socket, messages_of_shim, PHASE_HANDING_OVER, &message, err));
		if (message.type == SHIM_PROCEED)
			return 0;
		if (fd_move_above(&message.fd, highest) < 0 ||
		    (message.type == SHIM_DESCRIPTOR && dup2(message.fd, message.value) < 0))
			return error_errno(err, "cannot take descriptor %d over", message.value);
		if (message.type == SHIM_IMPORT && (unsigned int)message.value < MOST_IMPORTS)
			imports->fds[message.value] = fd_take(&message.fd);
	}
}

static int start_helper(struct sandbox *sandbox, int control)
{
	static const struct message_rule requests[] = {
		{.type = SHIM_HELPER, .phases = PHASE_ONLY, .fd = FD_ALWAYS}, {0}};
	AUTO_MESSAGE struct message request;
	struct error err;

	TRY(message_receive(control, requests, PHASE_ONLY, &request, &err));
	if (inner_helper_fork(&sandbox->helpers, request.value, request.fd, &err) < 0)
		message_send_failure(request.fd, &err);
	return 0;
}

static void outlive_init(struct sandbox *sandbox, int socket, int control)
{
	AUTO_CLOSE int process = pidfd_open(sandbox->init, 0);
	AUTO_CLOSE int signals = signals_open();
	struct pollfd polled[] = {{.fd = process, .events = POLLIN},
				  {.fd = socket, .events = POLLRDHUP},
				  {.fd = control, .events = POLLIN},
				  {.fd = signals, .events = POLLIN}};
	struct signalfd_siginfo ignored;

	while (process >= 0 && TEMP_FAILURE_RETRY(poll(polled, COUNT_OF(polled), -1)) > 0 &&
	       !polled[0].revents && !polled[1].revents &&
	       (!polled[2].revents || start_helper(sandbox, control) == 0))
		if (read(signals, &ignored, sizeof(ignored)) > 0)
			helpers_reap(&sandbox->helpers);

	int status = spawn_destroy(sandbox, -1);

	if (WIFSIGNALED(status))
		message_send(socket, INIT_EXITED, status);
}

static int serve(int *socket, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct sandbox sandbox = SANDBOX_NONE;
	struct shim_launch launch = {0};
	struct spec spec = {0};
	AUTO_CLOSE int control = -1;
	int launchers_end = -1;

	TRY(receive_launch(&arena, *socket, &launch, &spec, err));

	struct init_request request = {.spec = launch.spec, .flags = launch.flags, .output = -1};

	if (launch.detaches && daemon(0, 0) < 0)
		return error_errno(err, "the shim cannot detach");
	if (socket_pair(&control, &launchers_end) < 0)
		return error_errno(err, "the shim cannot make a socket");
	message_give_fd(*socket, SHIM_HELLO, getpid(), launchers_end);
	TRY(receive_descriptors(&spec, socket, &control, &request.imports, err));
	TRY(spawn_init(request, -1, *socket, &sandbox.init, err));
	message_send(*socket, INIT_PID, sandbox.init);
	/* A pipe must see its end when the command closes it. */
	fd_close_others((int[]){*socket, control}, 2);
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	outlive_init(&sandbox, *socket, control);
	open_to_caller(&spec);
	return 0;
}

int shim_serve(const char *ticket, const char *caller, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	int64_t uid = 0;

	if (strlen(ticket) != SHIM_NAME_DIGITS + SHIM_SECRET_DIGITS ||
	    !text_to_number(caller, UINT32_MAX, &uid))
		return error_set(err, EINVAL, "shim: this command is for fortify's own use");

	AUTO_CLOSE int socket =
		socket_connect(arena_format(&arena, SHIM_ADDRESS, ticket), SOCK_SEQPACKET);

	if (socket < 0)
		return error_errno(err, "shim: cannot reach the launcher");
	if (!socket_peer_is(socket, (uid_t)uid))
		return error_set(err, EPERM, "shim: the set-up socket is not UID %s's", caller);
	signals_block_all();
	message_send_data(socket, SHIM_TICKET, shim_secret(ticket), FORTIFY_SOURCE_DIGEST,
			  sizeof(FORTIFY_SOURCE_DIGEST));
	if (serve(&socket, err) < 0)
		message_send_failure(socket, err);
	return 0;
}
