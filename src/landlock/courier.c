/*
 * A thread of the supervisor's that passes trapped calls on to the broker. Under Yama only an
 * ancestor may open a process's memory, and the broker is none. Most calls concern no place that
 * the broker serves, which their first bytes show; so a launch may never need one.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "landlock/parts.h"
#include "ns/helper_link.h"

struct courier {
	const struct init *init;
	sem_t has_listener;
	int listener;
	int broker; /* The socket to it; -1 until it is needed. */
};

static bool names_address(const struct seccomp_notif *call)
{
	return call->data.nr == SYS_connect || call->data.nr == SYS_bind;
}

static bool may_concern_broker(const struct seccomp_notif *call, size_t argument)
{
	static const char *const places[] = {"/dev/shm/", "/dev/pt", "/tmp/"};
	union {
		sa_family_t family;
		char path[sizeof("/dev/shm/") - 1];
	} start = {.path = ""};
	const struct iovec local = {.iov_base = &start, .iov_len = sizeof(start.path)};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct iovec remote = {.iov_base = (void *)(uintptr_t)call->data.args[argument],
				     .iov_len = local.iov_len};

	/* Some containers refuse this call, but not the broker's way. */
	if (process_vm_readv((pid_t)call->pid, &local, 1, &remote, 1, 0) < 0)
		return true;
	if (names_address(call))
		return start.family == AF_INET || start.family == AF_INET6;
	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (memcmp(start.path, places[i], strlen(places[i])) == 0)
			return true;
	return false;
}

static bool is_for_broker(const struct spec *spec, const struct seccomp_notif *call)
{
	const bool starts_with_descriptor =
		names_address(call) || (int)call->data.args[0] == AT_FDCWD;

	return (pid_t)call->pid != getpid() &&
	       (call->data.nr == SYS_socket || call->data.nr == SYS_listen ||
		spec->landlock.is_monitored || may_concern_broker(call, starts_with_descriptor));
}

static bool pass_on(struct courier *courier, const struct seccomp_notif *call)
{
	struct error ignored;
	char path[32];

	if (courier->broker < 0 &&
	    (init_call_helper(courier->init, INIT_BROKER, &courier->broker, &ignored) < 0 ||
	     message_send_fd(courier->broker, LINK_LISTENER, 0, courier->listener) < 0))
		return false;
	snprintf(path, sizeof(path), "/proc/%u/mem", call->pid);

	AUTO_CLOSE int memory = open(path, O_RDONLY | O_CLOEXEC);

	return (memory < 0 || message_send_fd(courier->broker, LINK_MEMORY, 0, memory) == 0) &&
	       message_send_data(courier->broker, LINK_CALL, 0, call, sizeof(*call)) == 0;
}

static void *carry(void *argument)
{
	struct courier *courier = argument;

	TEMP_FAILURE_RETRY(sem_wait(&courier->has_listener));
	for (;;) {
		struct seccomp_notif call = {0};

		/* It fails if the caller has been interrupted, or is dead. */
		if (ioctl(courier->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
			continue;

		struct seccomp_notif_resp response = {.id = call.id};

		if (!is_for_broker(courier->init->spec, &call))
			response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		else if (pass_on(courier, &call))
			continue;
		else
			response.error = -ENOSYS;
		/* Without its launcher, the supervisor ends the sandbox. It may be the caller. */
		while (ioctl(courier->listener, SECCOMP_IOCTL_NOTIF_SEND, &response) < 0 &&
		       errno != ENOENT)
			shutdown(courier->init->socket, SHUT_RDWR);
	}
	return NULL;
}

static int compile(struct arena *arena, const struct spec *spec, filter_program *program,
		   struct error *err)
{
	filter_program watch = {0};

	if (spec->landlock.is_monitored)
		TRY(watch_compile(arena, spec->filter, &spec->calls, &spec->watch, WATCH_LISTENER,
				  &watch, err));
	filter_append_reporting(arena, &watch, SECCOMP_RET_ERRNO | EPERM, program);
	filter_append_traps(arena, spec->landlock.has_loopback, program);
	return 0;
}

/* The thread comes first, since the filter must not hold for it. */
int courier_start(struct init *init, struct spec *spec, struct error *err)
{
	static struct courier courier = {.broker = -1};
	AUTO_ARENA struct arena arena = {0};
	filter_program program = {0};
	pthread_t thread;

	courier.init = init;
	init->watch_way = WATCH_LISTENER;
	TRY(compile(&arena, spec, &program, err));
	sem_init(&courier.has_listener, 0, 0);
	errno = pthread_create(&thread, NULL, carry, &courier);
	if (errno || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "cannot start a thread");
	courier.listener = filter_listen(&program);
	if (courier.listener >= 0)
		return sem_post(&courier.has_listener);
	if (errno == EBUSY && !spec->landlock.is_monitored && !spec->landlock.has_proxy) {
		spec->landlock.seals |= spec->host_network ? 0 : SEAL_NETWORK;
		return 0;
	}
	error_errno(err, "cannot watch the command's calls");
	if (err->code == EBUSY)
		error_remedy(
			err,
			"the kernel allows one listener, and a sandbox around this one has it: leave out --allow-host and --monitor");
	return -err->code;
}
