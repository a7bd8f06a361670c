#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/status.h"

enum {
	END_PATIENCE_MS = 1000
};

/*
 * The signal comes only if the parent dies after this call, so its socket is checked afterwards.
 * Every change of IDs clears the signal.
 */
int process_die_with_parent(int socket, struct error *err)
{
	struct pollfd lifeline = {.fd = socket};

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || poll(&lifeline, 1, 0) < 0)
		return error_errno(err, "cannot tie the sandbox to its launcher");
	if (lifeline.revents)
		_exit(STATUS_SETUP);
	return 0;
}

static struct {
	pid_t self, parent;
} noted;

void process_note_parent(void)
{
	noted.self = getpid();
	noted.parent = getppid();
}

int process_open_parent(void)
{
	const pid_t parent = noted.self == getpid() ? noted.parent : getppid();

	/* It is outside our PID namespace. */
	if (parent == 0) {
		errno = ENOTSUP;
		return -1;
	}

	AUTO_CLOSE int process = pidfd_open(parent, 0);
	const pid_t its_session = getsid(parent);

	/* A child is born into its parent's session, so one in another has adopted us. */
	if (getppid() == parent &&
	    (its_session < 0 || its_session == getsid(0) || getsid(0) == getpid()))
		return fd_take(&process);
	errno = ESRCH;
	return -1;
}

int process_await(pid_t child, int patience_ms)
{
	AUTO_CLOSE int process = patience_ms < 0 ? -1 : pidfd_open(child, 0);
	int status = 0;

	if (process >= 0 &&
	    TEMP_FAILURE_RETRY(
		    poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, patience_ms)) == 0)
		return -1;
	TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return status;
}

int process_kill(pid_t child, int patience_ms)
{
	if (child <= 0)
		return 0;
	kill(child, SIGKILL);
	return process_await(child, patience_ms);
}

int process_refuse_namespaces(struct error *err)
{
	error_errno(err, "cannot create namespaces");
	return error_classify(err, ERROR_NAMESPACES);
}

void helpers_reap(struct helpers *helpers)
{
	size_t kept = 0;

	LIST_EACH(pid, helpers->pids)
		if (waitpid(*pid, NULL, WNOHANG) == 0)
			helpers->pids.items[kept++] = *pid;
	helpers->pids.count = kept;
}

void helpers_kill(const struct helpers *helpers, pid_t pid)
{
	LIST_EACH(own, helpers->pids)
		if (*own == pid)
			kill(pid, SIGKILL);
}

void helpers_end(struct helpers *helpers)
{
	const int64_t deadline = clock_milliseconds() + END_PATIENCE_MS;

	LIST_EACH(pid, helpers->pids)
		kill(*pid, SIGKILL);
	LIST_EACH(pid, helpers->pids)
		process_await(*pid, clock_until(deadline));
	arena_free(&helpers->arena);
	*helpers = (struct helpers){0};
}

size_t process_raise_descriptor_limit(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_max;
}
