/* Starts a shim under the other UID, and hands it the launch. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "base/socket.h"
#include "base/text.h"
#include "run/ids/setuid.h"
#include "run/ids/shim.h"
#include "version.h"

static text_list switch_command(struct arena *arena, const struct plan_ids *ids, const char *ticket)
{
	const char *askpass = getenv("SUDO_ASKPASS");

	if (ids->method == IDS_SETUID)
		return text_split(arena, arena_format(arena, "fortify shim %s 0", ticket), " ");
	if (ids->method == IDS_FSU)
		return text_split(arena, arena_format(arena, "fsu %d %s", ids->identity, ticket),
				  " ");

	text_list words = text_split(arena,
				     ids->method == IDS_SYSTEMD ? "machinectl shell --quiet --uid"
				     : askpass && *askpass	? "sudo -A -u"
								: "sudo -u",
				     " ");
	const char *rest[] = {
		ids->account, "--",   ids->method == IDS_SYSTEMD ? ".host" : NULL, ids->fortify,
		"shim",	      ticket, arena_format(arena, "%u", geteuid())};

	for (size_t i = 0; i < COUNT_OF(rest); i++)
		if (rest[i])
			LIST_ADD(arena, words, rest[i]);
	return words;
}

static int reap_switcher(struct shim *shim)
{
	int status = 0;

	if (shim->switcher > 0)
		TEMP_FAILURE_RETRY(waitpid(shim->switcher, &status, 0));
	shim->switcher = 0;
	return status;
}

/* Anyone can connect to an abstract socket. Returns -1 for whoever is not the shim's UID. */
static int accept_from(int listener, uid_t uid)
{
	AUTO_CLOSE int peer = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	return peer >= 0 && socket_peer_is(peer, uid) ? fd_take(&peer) : -1;
}

/* Returns ": " and the first line in OUTPUT, which may be -1; or "" if there is none. */
static const char *quote_output(struct arena *arena, int output)
{
	char text[256] = "";

	if (output < 0 || pread(output, text, sizeof(text) - 1, 0) < 0)
		return "";
	text[strcspn(text, "\r\n")] = '\0';
	return *text ? arena_format(arena, ": %s", text) : "";
}

/* There may be a password prompt, so this has no deadline, and Ctrl-Z stops us along with it. */
static int await_shim(const struct plan_ids *ids, const char *switcher, int output, int listener,
		      struct shim *shim, int *socket, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	sigset_t endings;
	sigset_t others;

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigfillset(&others);
	sigdelset(&others, SIGTSTP);
	sigdelset(&others, SIGTTIN);
	sigdelset(&others, SIGTTOU);

	AUTO_CLOSE int process = pidfd_open(shim->switcher, 0);
	AUTO_CLOSE int signals = signalfd(-1, &endings, SFD_CLOEXEC);
	struct pollfd polled[] = {{.fd = listener, .events = POLLIN},
				  {.fd = process, .events = POLLIN},
				  {.fd = signals, .events = POLLIN}};

	while (*socket < 0) {
		if (process < 0 || signals < 0 ||
		    (ppoll(polled, COUNT_OF(polled), NULL, &others) < 0 && errno != EINTR))
			return error_errno(err, "cannot wait for %s", switcher);
		if (polled[2].revents)
			return error_set(err, EINTR, "interrupted while waiting for %s", switcher);
		if (polled[1].revents) {
			const char *end = program_describe_end(&arena, reap_switcher(shim));

			error_set(err, EPERM, "%s %s without starting fortify as UID %u%s",
				  switcher, end, ids->host_uid, quote_output(&arena, output));
			return ids->fortify
				       ? error_remedy(err, "you must be allowed to run %s as %s",
						      ids->fortify, ids->account)
				       : -EPERM;
		}
		if (polled[0].revents)
			*socket = accept_from(listener, ids->host_uid);
	}
	return 0;
}

static int send_launch(const struct spawn_request *request, bool detaches, int socket)
{
	AUTO_ARENA struct arena arena = {0};
	const struct shim_launch launch = {
		.spec = codec_encode(&arena, spec_code, &request->plan->spec),
		.flags = request->init.flags,
		.detaches = detaches};

	return message_give_fd(socket, SHIM_LAUNCH, 0, codec_write(shim_code_launch, &launch));
}

static int send_descriptors(const struct spawn_request *request, int socket)
{
	if (spawn_send_standard_fds(&request->init, socket, SHIM_DESCRIPTOR) < 0)
		return -1;
	LIST_EACH(fd, request->plan->spec.command.kept_fds)
		if (message_send_fd(socket, SHIM_DESCRIPTOR, *fd, *fd) < 0)
			return -1;
	for (int i = 0; i < MOST_IMPORTS; i++)
		if (request->init.imports.fds[i] > 0)
			if (message_send_fd(socket, SHIM_IMPORT, i, request->init.imports.fds[i]) <
			    0)
				return -1;
	return message_send(socket, SHIM_PROCEED, 0);
}

static int meet_shim(struct shim *shim, int socket, struct error *err)
{
	struct message message;

	TRY(message_receive(socket, messages_of_shim, PHASE_GREETING, &message, err));
	shim->pid = message.value;
	shim->control = message.fd;
	return 0;
}

static int check_ticket(int socket, const char *ticket, struct error *err)
{
	struct message shown;
	const int result = message_receive(socket, messages_of_shim, PHASE_TICKET, &shown, err);

	if (result < 0 && result != -EPROTO)
		return result;
	/* A sandbox of that UID could find the socket's name, but not the shim's command line. */
	if (result == 0 && shown.value != shim_secret(ticket))
		return error_set(err, EPERM, "another process of that UID posed as the shim");
	if (result == 0 && text_equal(shown.data, FORTIFY_SOURCE_DIGEST))
		return 0;
	error_set(err, EPROTO, "the fortify that runs as the other UID is another version");
	return error_remedy(err, "install this one, " FORTIFY_VERSION ", in its place");
}

static int hand_over(const struct spawn_request *request, const char *ticket, struct shim *shim,
		     int socket, struct error *err)
{
	/* sudo would compete with us for the keyboard. systemd would end a shim that left it. */
	bool detaches = request->plan->ids.method != IDS_SYSTEMD;

	TRY(check_ticket(socket, ticket, err));
	if (send_launch(request, detaches, socket) < 0)
		return error_errno(err, "cannot hand the plan to the shim");
	TRY(meet_shim(shim, socket, err));
	if (detaches)
		reap_switcher(shim);
	if (send_descriptors(request, socket) < 0)
		return error_errno(err, "cannot hand a descriptor to the shim");
	return 0;
}

static int start(const struct spawn_request *request, struct shim *shim, int *socket,
		 struct error *err)
{
	const struct plan_ids *ids = &request->plan->ids;
	AUTO_ARENA struct arena arena = {0};
	uint64_t bits[2];

	if (getrandom(bits, sizeof(bits), 0) < 0)
		return error_errno(err, "cannot draw a ticket");

	const char *ticket =
		arena_format(&arena, "%016" PRIx64 "%08" PRIx32, bits[0], (uint32_t)bits[1]);
	AUTO_CLOSE int listener = socket_listen(arena_format(&arena, SHIM_ADDRESS, ticket),
						SOCK_SEQPACKET | SOCK_NONBLOCK);
	text_list command = switch_command(&arena, ids, ticket);

	/* A shim that detaches becomes our child. */
	if (listener < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return error_errno(err, "cannot make the set-up socket");

	/* machinectl makes a terminal on its output raw, and prints a newline when it ends. */
	bool captures = ids->method == IDS_SYSTEMD || request->plan->has_status_stream;
	AUTO_CLOSE int output = captures ? memfd_create("switcher", MFD_CLOEXEC) : -1;

	if (captures && output < 0)
		return error_errno(err, "cannot make a file for the output of %s",
				   command.items[0]);
	if (ids->method == IDS_SETUID)
		TRY(setuid_start(ids, command.items, &shim->switcher, err));
	else if (program_start(command.items, captures ? output : STDERR_FILENO, &shim->switcher,
			       err) < 0)
		return error_remedy(err, "install %s, or choose another --method",
				    ids->method == IDS_SYSTEMD ? "systemd-container"
							       : command.items[0]);
	TRY(await_shim(ids, command.items[0], output, listener, shim, socket, err));
	return hand_over(request, ticket, shim, *socket, err);
}

int shim_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err)
{
	if (start(request, &sandbox->shim, &sandbox->socket, err) == 0)
		return 0;
	if (sandbox->shim.switcher > 0)
		kill(sandbox->shim.switcher, SIGTERM);
	return error_context(err, request->plan->ids.origin);
}

/* We may not signal another UID. The shim takes the shutdown as the order, and hangs up when it is
 * done. */
void shim_destroy(struct sandbox *sandbox, int patience_ms)
{
	struct shim *shim = &sandbox->shim;

	fd_close(&sandbox->mount_namespace);
	if (shim->pid > 0 && shutdown(sandbox->socket, SHUT_WR) == 0 &&
	    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = sandbox->socket}, 1, patience_ms)) == 0)
		patience_ms = 0;
	fd_close(&sandbox->socket);
	if (shim->switcher > 0)
		process_await(shim->switcher, patience_ms);
	if (shim->pid <= 0)
		return;
	fd_close(&shim->control);
	process_await(shim->pid, patience_ms);
}
