#include "run/remote.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/path.h"
#include "base/socket.h"
#include "base/text.h"
#include "probe/probe.h"
#include "run/control_protocol.h"
#include "run/host.h"

enum {
	LARGEST_DESCRIPTION = 1 << 28,
	/* For a launcher to clean up.  */
	END_PATIENCE_MS = 8000,
};

struct remote {
	struct listing listing;
	int socket;
	int process;
	pid_t pid;
};

#define AUTO_REMOTE __attribute__((cleanup(hang_up)))

static void hang_up(struct remote *remote)
{
	fd_close(&remote->socket);
	fd_close(&remote->process);
}

/* The listing is only a hint: what counts is who answers. */
static int reach_any_version(struct remote *remote, struct arena *arena, const char *name,
			     struct error *err)
{
	*remote = (struct remote){.socket = -1, .process = -1};
	TRY(registry_find(arena, name, &remote->listing, err));
	remote->socket = socket_connect(registry_socket(arena, remote->listing.id), SOCK_SEQPACKET);
	if (remote->socket < 0)
		return error_errno(err, "cannot reach the sandbox %s", name);
	remote->process = process_open_peer(remote->socket, &remote->pid);
	if (remote->process >= 0)
		return 0;
	if (recv(remote->socket, (char[1]){0}, 1, MSG_PEEK | MSG_DONTWAIT) <= 0 && errno != EAGAIN)
		return error_set(err, ESRCH, "the sandbox has ended");
	error_set(err, EPERM, "the sandbox %s was started in other namespaces than these", name);
	return error_remedy(err, "run this where it was started");
}

static int reach(struct remote *remote, struct arena *arena, const char *name, struct error *err)
{
	TRY(reach_any_version(remote, arena, name, err));
	if (!remote->listing.is_other_version)
		return 0;
	name = remote->listing.name ? remote->listing.name : remote->listing.id;
	error_set(err, EPROTO, "the sandbox %s was started by another version of fortify", name);
	return error_remedy(
		err, "use that fortify, or start the sandbox anew after: fortify kill %s", name);
}

static int refuse_stopped(const struct remote *remote, struct error *err)
{
	error_set(err, EAGAIN, "the sandbox's fortify is stopped");
	return error_remedy(err, "continue it with fg or bg, or kill -CONT %d", remote->pid);
}

static int ask(struct remote *remote, enum control_message type, int value, int fd,
	       struct message *answer, struct error *err)
{
	enum {
		LOOK_AGAIN_MS = 100
	};

	*answer = (struct message){.fd = -1};

	/* If it has refused us, its words are waiting on the socket. */
	message_send_fd(remote->socket, type, value, fd);
	while (poll(&(struct pollfd){.fd = remote->socket, .events = POLLIN}, 1, LOOK_AGAIN_MS) ==
	       0)
		if (process_is_stopped(remote->pid))
			return refuse_stopped(remote, err);
	if (message_receive(remote->socket, messages_of_control, PHASE_ANSWER, answer, err) < 0)
		return err->code == EPIPE ? error_set(err, ESRCH, "the sandbox has ended")
					  : -err->code;
	return 0;
}

int remote_describe(struct arena *arena, const char *name, struct description *description,
		    struct error *err)
{
	AUTO_REMOTE struct remote remote;
	struct message answer;

	TRY(reach(&remote, arena, name, err));
	if (ask(&remote, CONTROL_SHOW, 0, -1, &answer, err) < 0 && err->code != EAGAIN)
		return -err->code;

	AUTO_CLOSE int file = answer.fd;

	*description = (struct description){
		.listing = remote.listing,
		.details = cJSON_Parse(fd_read_all(arena, file, LARGEST_DESCRIPTION, NULL)),
		.processes = processes_beneath(arena, answer.value ? answer.value : remote.pid)};
	return 0;
}

static int change(const char *name, enum control_message type, const struct setting *setting,
		  int *warning, struct error *err)
{
	const enum option_id id = option_id(setting->option);
	AUTO_FACTS struct facts facts = {0};
	AUTO_REMOTE struct remote remote;
	struct message answer;

	TRY(reach(&remote, &facts.arena, name, err));
	probe_caller(&(struct policy){0}, &facts);

	const char *value = !control_grants_path(id)
				    ? setting->text
				    : path_absolute(&facts.arena, setting->text,
						    facts.caller.directory, facts.caller.home);

	if (!value)
		return error_set(err, ENOENT, "%s: the working directory no longer exists",
				 policy_describe(&facts.arena, setting));

	AUTO_CLOSE int file = fd_from_bytes(value, strlen(value));

	TRY(ask(&remote, type, (int)id, file, &answer, err));
	*warning = answer.fd;
	return answer.value;
}

int remote_grant(struct arena *arena, const char *name, const struct setting *setting,
		 const char **warning, struct error *err)
{
	AUTO_CLOSE int file = -1;
	const int result = change(name, CONTROL_GRANT, setting, &file, err);

	*warning = file < 0 ? NULL : fd_read_all(arena, file, LARGEST_DESCRIPTION, NULL);
	return result;
}

int remote_revoke(const char *name, const struct setting *setting, struct error *err)
{
	AUTO_CLOSE int none = -1;

	return change(name, CONTROL_REVOKE, setting, &none, err);
}

int remote_decline(const char *name, int question, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_REMOTE struct remote remote;
	struct message answer;

	TRY(reach(&remote, &arena, name, err));
	return ask(&remote, CONTROL_DECLINE, question, -1, &answer, err);
}

int remote_watch(const char *name, pid_t *launcher, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_REMOTE struct remote remote;

	TRY(reach(&remote, &arena, name, err));
	message_send(remote.socket, CONTROL_WATCH, 0);
	*launcher = remote.pid;
	return fd_take(&remote.socket);
}

static void wake(const struct remote *remote)
{
	if (process_is_stopped(remote->pid))
		pidfd_send_signal(remote->process, SIGCONT, NULL, 0);
}

int remote_signal(const char *name, int number, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_REMOTE struct remote remote;
	struct message answer;

	TRY(reach(&remote, &arena, name, err));
	if (number == SIGCONT || number == SIGKILL)
		wake(&remote);
	return ask(&remote, CONTROL_SIGNAL, number, -1, &answer, err);
}

int remote_end(const char *name, struct error *err)
{
	enum {
		ROUND_MS = 100
	};
	AUTO_ARENA struct arena arena = {0};
	AUTO_REMOTE struct remote remote;

	TRY(reach_any_version(&remote, &arena, name, err));
	/* Every version passes this signal on to its command, and takes its sandbox along when it
	 * dies. */
	if (remote.listing.is_other_version)
		pidfd_send_signal(remote.process, SIGTERM, NULL, 0);
	else
		message_send(remote.socket, CONTROL_END, 0);

	const int64_t deadline = clock_milliseconds() + END_PATIENCE_MS;
	int grace_seconds = 0;

	do {
		if (!grace_seconds && message_is_waiting(remote.socket))
			message_expect_value(remote.socket, CONTROL_ANSWER, &grace_seconds,
					     &(struct error){0});
		wake(&remote);
		if (clock_until(deadline + grace_seconds * INT64_C(1000)) == 0)
			pidfd_send_signal(remote.process, SIGKILL, NULL, 0);
	} while (poll(&(struct pollfd){.fd = remote.process, .events = POLLIN}, 1, ROUND_MS) == 0);
	host_sweep();
	return 0;
}

int remote_enter(struct arena *arena, const char *name, const char **id, text_list *own_variables,
		 int *socket, struct error *err)
{
	AUTO_REMOTE struct remote remote;
	AUTO_MESSAGE struct message answer = {.fd = -1};
	size_t size = 0;

	TRY(reach(&remote, arena, name, err));
	TRY(ask(&remote, CONTROL_ENTER, 0, -1, &answer, err));

	const char *names = fd_read_all(arena, answer.fd, LARGEST_DESCRIPTION, &size);

	if (!names)
		return error_errno(err, "cannot read the sandbox's variables");
	*id = remote.listing.id;
	*own_variables = text_split_nuls(arena, names, size);
	*socket = fd_take(&remote.socket);
	return answer.value;
}

int remote_join(struct arena *arena, const char *name, const text_list *terms, const char **id,
		int *socket, struct error *err)
{
	AUTO_CLOSE int file = fd_from_words(terms);
	AUTO_REMOTE struct remote remote;
	struct message answer;
	const int result = reach(&remote, arena, name, err);

	if (remote.listing.id && !text_equal(remote.listing.name, name))
		return error_set(err, ESRCH, "no running sandbox has the name %s", name);
	TRY(result);
	if (file < 0)
		return error_errno(err, "cannot describe the policy");
	TRY(ask(&remote, CONTROL_JOIN, 0, file, &answer, err));
	*id = remote.listing.id;
	*socket = fd_take(&remote.socket);
	return answer.value;
}
