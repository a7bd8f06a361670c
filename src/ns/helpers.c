/* Init's side of the helpers that are processes outside the PID namespace. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/kernel.h"
#include "base/socket.h"
#include "mount/filesystem.h"
#include "ns/helper_link.h"
#include "ns/state.h"

/* If the helper has given up, its own words are waiting on the socket. */
static int check_sent(int result, struct error *err)
{
	if (result < 0 && errno != EPIPE && errno != ECONNRESET)
		return error_errno(err, "cannot reach a helper process");
	return 0;
}

int init_call_helper(const struct init *init, enum init_message type, int *link, struct error *err)
{
	int helpers_end = -1;

	if (socket_pair(link, &helpers_end) < 0 ||
	    message_give_fd(init->socket, type, 0, helpers_end) < 0)
		return error_errno(err, "cannot ask for a helper process");
	return 0;
}

/* The guard knows processes by the host's numbers. From a detached copy, ".." leads nowhere. */
int init_lend_proc(const struct init *init, int proc, struct error *err)
{
	return check_sent(message_give_fd(init->guard, LINK_PROC, 0, filesystem_clone(proc, "")),
			  err);
}

static int invite(int link, int proc, bool to_network, bool to_mounts, struct error *err)
{
	const char *const paths[] = {"self/ns/ipc", "self/ns/uts",
				     to_network ? "self/ns/net" : NULL,
				     to_mounts ? "self/ns/mnt" : NULL};

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		if (paths[i])
			TRY(check_sent(
				message_give_fd(link, LINK_NAMESPACE, 0,
						openat(proc, paths[i], O_RDONLY | O_CLOEXEC)),
				err));
	return check_sent(message_send(link, LINK_JOIN, 0), err);
}

int init_invite_agent(int link, int proc, struct error *err)
{
	return invite(link, proc, true, false, err);
}

int init_invite_file_server(int link, int proc, struct error *err)
{
	return invite(link, proc, false, false, err);
}

/* Nothing else runs in the sandbox yet, so only the guard can use the moment. */
static int let_guard_attach(struct init *init, int proc, struct error *err)
{
	int way = WATCH_NONE;

	if (prctl(PR_SET_DUMPABLE, 1) < 0)
		return error_errno(err, "cannot let the guard attach");
	TRY(invite(init->guard, proc, !init->spec->host_network, true, err));
	TRY(message_expect_value(init->guard, LINK_READY, &way, err));
	init->watch_way = way == WATCH_TRACER ? WATCH_TRACER : WATCH_LISTENER;
	return prctl(PR_SET_DUMPABLE, 0) < 0 ? error_errno(err, "cannot protect init") : 0;
}

int init_submit_to_guard(struct init *init, int proc, struct error *err)
{
	const struct spec *spec = init->spec;
	AUTO_ARENA struct arena arena = {0};
	filter_program program = {0};

	TRY(let_guard_attach(init, proc, err));
	TRY(watch_compile(&arena, spec->filter, &spec->calls, &spec->watch, init->watch_way,
			  &program, err));
	if ((init->watch_way == WATCH_TRACER ? filter_install(&program, 0)
					     : message_give_fd(init->guard, LINK_LISTENER, 0,
							       filter_listen(&program))) == 0)
		return 0;
	error_errno(err, "%s: cannot have each exec judged", spec->guard_origin);
	if (err->code == EBUSY)
		error_remedy(
			err,
			"the kernel allows one judge, and a sandbox around this one has it: move the rule there");
	return -err->code;
}

int init_announce_command(const struct init *init, int *answers, struct error *err)
{
	int guards_end = -1;

	if (socket_pair(answers, &guards_end) < 0 ||
	    message_give_fd(*answers, LINK_COMMAND, init->is_guest,
			    fd_from_words(&init->spec->command.words)) < 0 ||
	    message_give_fd(init->guard, LINK_START, 0, guards_end) < 0)
		return error_errno(err, "cannot tell the guard of the command");
	return 0;
}

/* Init waits for this process and cannot end the sandbox before it, so a fatal rule comes here too.
 */
void init_hear_refusal(int answers, struct error *err)
{
	struct error refusal;

	if (!message_is_waiting(answers))
		return;
	if (message_expect(answers, LINK_KILL, NULL, &refusal) == 0)
		kill(getpid(), SIGKILL);
	else if (refusal.kind == ERROR_EXEC)
		*err = refusal;
}
