#include "ns/guard.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/kernel.h"
#include "base/message.h"
#include "base/status.h"
#include "ns/peek.h"
#include "ns/privilege.h"

/* A search along PATH tries the same command several times, which is worth one line. */
struct last_refusal {
	uint32_t pid;
	const struct command_rule *rule;
};

/* Returns the errno to refuse it with, or 0. */
static int judge(const struct guard *guard, const struct seccomp_notif *call,
		 const struct command_rule **rule)
{
	const command_rule_list *rules = &guard->plan->command_rules;
	AUTO_ARENA struct arena arena = {0};
	struct exec_attempt attempt = {0};
	int result = peek_program(&arena, call, &attempt);

	if (result < 0 || !judge_is_concerned(rules, &attempt))
		return -result;
	result = peek_arguments(&arena, call, &attempt);
	if (result < 0)
		return -result;
	*rule = judge_exec(&arena, rules, &attempt);
	return *rule ? EPERM : 0;
}

static void report(struct guard *guard, const struct seccomp_notif *call,
		   const struct command_rule *rule, struct last_refusal *last)
{
	bool kills = rule && rule->action == COMMAND_KILL;

	if (call->data.args[1] == guard->starting && rule && !kills)
		guard->refusal = rule;
	else if (last->pid != call->pid || last->rule != rule)
		message_send(guard->socket, MESSAGE_DENIED,
			     rule ? (int)(rule - guard->plan->command_rules.items) : -1);
	*last = (struct last_refusal){call->pid, rule};
	if (kills)
		kill(-1, SIGKILL);
}

static void *serve(void *argument)
{
	struct guard *guard = argument;
	struct last_refusal last = {0};

	guard->result = privilege_confine_thread("cap_sys_ptrace=ep", FILTER_DEVEL, &guard->err);
	sem_post(&guard->is_confined);
	TEMP_FAILURE_RETRY(sem_wait(&guard->is_armed));
	for (;;) {
		const struct command_rule *rule = NULL;
		struct seccomp_notif call = {0};

		if (ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0) {
			if (errno != EINTR && errno != ENOENT)
				_exit(STATUS_SETUP);
			continue;
		}

		int error = judge(guard, &call, &rule);
		struct seccomp_notif_resp answer = {
			call.id, .error = -error,
			.flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};

		if (error == EPERM)
			report(guard, &call, rule, &last);
		ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	}
	return NULL;
}

int guard_start(struct guard *guard, const struct plan *plan, int socket, struct error *err)
{
	pthread_t thread;

	if (plan->command_rules.count == 0)
		return 0;
	guard->plan = plan;
	guard->socket = socket;
	sem_init(&guard->is_confined, 0, 0);
	sem_init(&guard->is_armed, 0, 0);
	/* It inherits the launcher's mask, which blocks every signal. */
	errno = pthread_create(&thread, NULL, serve, guard);
	return errno ? error_errno(err, "cannot start a thread") : 0;
}

int guard_arm(struct guard *guard, struct error *err)
{
	const unsigned int listens = SECCOMP_FILTER_FLAG_NEW_LISTENER;
	AUTO_ARENA struct arena arena = {0};
	filter_program program = {0};

	if (!guard->plan)
		return 0;
	TRY(filter_compile_guard(&arena, guard->plan->filter, &program, err));
	TEMP_FAILURE_RETRY(sem_wait(&guard->is_confined));
	if (guard->result < 0) {
		*err = guard->err;
		return guard->result;
	}
	/* Since Linux 5.19, a signal need not make an exec fail while it is being judged. */
	guard->listener =
		filter_install(&program, listens | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
	if (guard->listener < 0 && errno == EINVAL)
		guard->listener = filter_install(&program, listens);
	if (guard->listener < 0) {
		error_errno(err, "%s: cannot have each exec judged",
			    guard->plan->command_rules.items[0].origin);
		if (err->code == EBUSY)
			error_remedy(
				err,
				"the kernel allows one judge, and a sandbox around this one has it: move the rule there");
		return -err->code;
	}
	/* Only quicker, and only since Linux 6.6. */
	ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	sem_post(&guard->is_armed);
	return 0;
}
