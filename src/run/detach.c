#include "run/detach.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/socket.h"
#include "base/status.h"
#include "run/events.h"

/* All that the child says to its parent, unless it fails. The data is the ID. */
enum {
	DETACH_STARTED = 1
};

static const struct message_rule messages_from_child[] = {
	{.type = DETACH_STARTED, .phases = PHASE_ONLY}, {0}};

/* Standard error stays until the start, for warnings and for a password prompt. */
static int drop_descriptors(const struct policy *policy, int caller)
{
	AUTO_ARENA struct arena arena = {0};
	LIST(int) kept = {0};

	LIST_ADD(&arena, kept, caller);
	POLICY_EACH(setting, policy, OPTION_KEEP_FD)
		LIST_ADD(&arena, kept, (int)setting->number);
	POLICY_EACH(setting, policy, OPTION_STATUS_FD)
		LIST_ADD(&arena, kept, (int)setting->number);
	if (fd_close_others(kept.items, kept.count) < 0)
		return -1;

	AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	return dup2(null, STDIN_FILENO) < 0 ? -1 : dup2(null, STDOUT_FILENO);
}

int detach_fork(const struct policy *policy, int *caller, struct run_outcome *outcome,
		struct error *err)
{
	AUTO_CLOSE int parents_end = -1;
	AUTO_CLOSE int childs_end = -1;
	struct message message;
	pid_t child = 0;

	/* One that is not open must not come to mean this socket. */
	POLICY_EACH(setting, policy, OPTION_KEEP_FD)
		if (fcntl((int)setting->number, F_GETFD) < 0)
			return error_set(err, EBADF, "--keep-fd %s: that descriptor is not open",
					 setting->text);
	if (socket_pair(&parents_end, &childs_end) < 0 || (child = fork()) < 0)
		return error_errno(err, "--detach: cannot start a process");
	if (child == 0) {
		fd_close(&parents_end);
		*caller = fd_take(&childs_end);
		if (drop_descriptors(policy, *caller) >= 0)
			return 0;
		error_errno(err, "--detach: cannot close the caller's descriptors");
		detach_fail(*caller, err);
	}
	fd_close(&childs_end);
	events_forget_early();
	if (message_receive(parents_end, messages_from_child, PHASE_ONLY, &message, err) < 0) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		return -err->code;
	}
	memcpy(outcome->detached_id, message.data, sizeof(outcome->detached_id) - 1);
	return 0;
}

void detach_succeed(int *caller, const char *id, int log)
{
	struct error err;

	if (dup2(log, STDERR_FILENO) < 0 || setsid() < 0 || chdir("/") < 0) {
		error_errno(&err, "--detach: cannot leave the caller");
		detach_fail(*caller, &err);
	}
	message_send_data(*caller, DETACH_STARTED, 0, id, strlen(id));
	fd_close(caller);
}

void detach_fail(int caller, const struct error *failure)
{
	message_send_failure(caller, failure);
	_exit(STATUS_SETUP);
}
