/* What becomes of one call that waits for the guard. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <seccomp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/socket.h"
#include "base/text.h"
#include "ns/helper_link.h"
#include "proxy/guard/peek.h"
#include "proxy/guard/state.h"

enum {
	LARGEST_COMMAND = 6 << 20 /* The kernel takes no more. */
};

static bool is_exec(const struct seccomp_notif *call)
{
	return call->data.nr == seccomp_syscall_resolve_name_arch(call->data.arch, "execve") ||
	       call->data.nr == seccomp_syscall_resolve_name_arch(call->data.arch, "execveat");
}

/* The file that execvp() would take. */
static struct file_identity find_program(struct arena *arena, const struct spec *spec,
					 const char *name)
{
	const char *search = spec_variable(spec, "PATH");
	text_list directories = text_split(arena, search && !strchr(name, '/') ? search : ".", ":");
	struct stat status;

	LIST_EACH(directory, directories) {
		const char *start = **directory == '/'
					    ? *directory
					    : path_join(arena, spec->command.directory, *directory);
		const char *path = name[0] == '/' ? name : path_join(arena, start, name);

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    faccessat(AT_FDCWD, path, X_OK, 0) == 0)
			return (struct file_identity){.device = status.st_dev,
						      .inode = status.st_ino};
	}
	return (struct file_identity){0};
}

static int judge_start(const struct guard *guard, struct start *start, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_MESSAGE struct message message;
	size_t size = 0;

	TRY(message_receive(start->socket, messages_to_helper, PHASE_STARTING, &message, err));

	const char *bytes = fd_read_all(&arena, message.fd, LARGEST_COMMAND, &size);
	const text_list words = text_split_nuls(&arena, bytes ? bytes : "", size);

	if (words.count == 0)
		return error_errno(err, "cannot read the command");

	const char *name = words.items[0];
	const struct exec_attempt attempt = {
		.names = {path_name(name), path_name(name)},
		.file = find_program(&arena, guard->spec, name),
		.arguments = {.items = words.items + 1, .count = words.count - 1}};

	start->is_entered = message.value;
	start->rule = judge_exec(&arena, &guard->plan->rules, &attempt);
	if (!start->rule)
		return 0;
	error_set(&start->refusal, EPERM, "cannot run %s: refused by %s", name,
		  start->rule->origin);
	error_classify(&start->refusal, ERROR_EXEC);
	return 0;
}

/* One whose socket has been closed is over, and its PID may be another's by now. */
static void forget_old_starts(struct guard *guard)
{
	size_t kept = 0;

	LIST_EACH(start, guard->starts) {
		if (poll(&(struct pollfd){.fd = start->socket}, 1, 0) == 0)
			guard->starts.items[kept++] = *start;
		else
			close(start->socket);
	}
	guard->starts.count = kept;
}

static const struct start *find_start(struct guard *guard, pid_t pid)
{
	struct message message;
	struct error ignored;

	while (message_is_waiting(guard->link) &&
	       message_receive(guard->link, messages_to_helper, PHASE_SERVING, &message,
			       &ignored) == 0) {
		struct start start = {.pid = socket_peer_pid(message.fd), .socket = message.fd};

		if (judge_start(guard, &start, &ignored) == 0)
			LIST_ADD(&guard->arena, guard->starts, start);
		else
			close(start.socket);
	}
	forget_old_starts(guard);
	LIST_EACH(start, guard->starts)
		if (start->pid == pid)
			return start;
	return NULL;
}

/* RULE is NULL if the arguments could not be read. */
static int refuse(struct guard *guard, const struct seccomp_notif *call,
		  const struct command_rule *rule)
{
	if (guard->last_refused != call->pid || guard->last_rule != rule)
		message_send(guard->launcher.socket, GUARD_DENIED,
			     rule ? (int)(rule - guard->plan->rules.items) : -1);
	guard->last_refused = call->pid;
	guard->last_rule = rule;
	if (!rule || rule->action != COMMAND_KILL)
		return EPERM;
	message_send(guard->link, LINK_KILL, 0);
	return GUARD_NO_ANSWER;
}

/* Whoever asked for that command hears of its refusal, so the launcher need not. */
static int answer_start(struct guard *guard, const struct seccomp_notif *call,
			const struct start *start)
{
	if (!start->rule)
		return 0;
	if (start->rule->action == COMMAND_KILL && !start->is_entered) {
		refuse(guard, call, start->rule);
		message_send(start->socket, LINK_KILL, 0);
	} else {
		message_send_failure(start->socket, &start->refusal);
	}
	return EPERM;
}

static int judge_exec_call(struct guard *guard, const struct seccomp_notif *call)
{
	const command_rule_list *rules = &guard->plan->rules;
	const struct start *start = find_start(guard, (pid_t)call->pid);
	AUTO_ARENA struct arena arena = {0};
	struct exec_attempt attempt = {0};

	if (start)
		return answer_start(guard, call, start);

	int result = peek_program(&arena, call, &attempt);

	if (result == 0 && !judge_is_concerned(rules, &attempt))
		return 0;
	if (result == 0)
		result = peek_arguments(&arena, call, &attempt);
	if (result < 0)
		return result == -EPERM ? refuse(guard, call, NULL) : -result;

	const struct command_rule *rule = judge_exec(&arena, rules, &attempt);

	return rule ? refuse(guard, call, rule) : 0;
}

int guard_judge(struct guard *guard, const struct seccomp_notif *call)
{
	if (monitor_refuses(guard, call))
		return EPERM;
	return guard->plan->rules.count > 0 && is_exec(call) ? judge_exec_call(guard, call) : 0;
}
