#include "ns/early.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/socket.h"
#include "ns/state.h"

/* Init makes the others itself, while the launcher goes on. */
#define FIRST_NAMESPACES (CLONE_NEWUSER | CLONE_NEWPID)

enum {
	PATIENCE_MS = 1000
};

/* All that init goes by until it has its spec. */
static struct spec presumed_spec(void)
{
	return (struct spec){.ids = {.mapping = MAPPING_OWN, .uid = geteuid(), .gid = getegid()}};
}

static bool is_as_presumed(const struct init_request *request, const struct spec *spec)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (init_request_standard(request, fd) != fd)
			return false;
	for (size_t i = 0; i < MOST_IMPORTS; i++)
		if (request->imports.fds[i] > 0)
			return false;
	return spec->ids.mapping == MAPPING_OWN && spec->ids.uid == geteuid() &&
	       spec->ids.gid == getegid() && spec->command.kept_fds.count == 0 &&
	       !spec->host_network && !spec->has_network_agent && !spec->has_file_server &&
	       !spec->guard_origin && !spec->limits.has_memory_cgroup;
}

/* Looking a path up can make the host mount it, and init's copy of the mounts would lack that. */
static bool have_mounts_changed(const struct early_init *early)
{
	return poll(&(struct pollfd){.fd = early->mounts, .events = POLLPRI}, 1, 0) != 0;
}

_Noreturn static void become_init(struct spec presumed, int socket)
{
	struct arena arena = {0};

	signals_block_all();
	if (unshare(INIT_NAMESPACES & ~FIRST_NAMESPACES) < 0) {
		struct error err;

		process_refuse_namespaces(&err);
		init_give_up(socket, &err);
	}
	init_main(&(struct init_request){.spec = codec_encode(&arena, spec_code, &presumed),
					 .parent_ids = {.uid = presumed.ids.uid,
							.gid = presumed.ids.gid},
					 .output = -1,
					 .is_early = true},
		  socket);
}

struct early_init early_start(void)
{
	const struct spec presumed = presumed_spec();

	/* Root's sandbox gets other IDs. */
	if (presumed.ids.uid == 0)
		return (struct early_init){0};

	AUTO_CLOSE int mounts = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int inits = -1;
	const pid_t pid =
		mounts < 0 || socket_pair(&ours, &inits) < 0 ? -1 : kernel_fork(FIRST_NAMESPACES);

	if (pid < 0)
		return (struct early_init){0};
	if (pid == 0)
		become_init(presumed, inits);
	return (struct early_init){
		.pid = pid, .socket = fd_take(&ours), .mounts = fd_take(&mounts)};
}

/* The spec is a packet of its own, and so is not sent if it is too large for one. */
bool early_hand_over(struct early_init *early, const struct init_request *request,
		     const struct spec *spec, pid_t *pid, int *socket)
{
	if (!early || !early->pid || !is_as_presumed(request, spec) || have_mounts_changed(early) ||
	    message_send(early->socket, INIT_SPEC, (int)request->flags) < 0 ||
	    send(early->socket, request->spec.start, request->spec.size, MSG_NOSIGNAL) < 0)
		return false;
	*pid = early->pid;
	*socket = early->socket;
	close(early->mounts);
	*early = (struct early_init){0};
	return true;
}

void early_dismiss(struct early_init *early)
{
	if (!early || !early->pid)
		return;
	process_kill(early->pid, PATIENCE_MS);
	close(early->socket);
	close(early->mounts);
	*early = (struct early_init){0};
}

static int receive(struct early_spec *early, int socket, struct error *err)
{
	int flags = 0;

	TRY(message_expect_value(socket, INIT_SPEC, &flags, err));

	const ssize_t size = recv(socket, NULL, 0, MSG_PEEK | MSG_TRUNC);
	char *bytes = size < 0 ? NULL : arena_alloc(&early->arena, (size_t)size);

	if (!bytes || recv(socket, bytes, (size_t)size, 0) < 0)
		return error_errno(err, "cannot read the set-up socket");
	early->flags = (unsigned int)flags;
	return codec_decode(&early->arena, spec_code,
			    (struct bytes){.start = bytes, .size = (size_t)size}, &early->spec,
			    err);
}

void early_receive(struct early_spec *early, int socket)
{
	struct error err;

	if (receive(early, socket, &err) < 0)
		init_give_up(socket, &err);
	sem_post(&early->has_come);
}
