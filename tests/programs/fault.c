/*
 * fault TASK CALL COMMAND...: makes one system call of a launch's set-up fail with ENOMEM.
 *
 * strace counts calls in each process alike, so a failure in the launcher would hide those of init.
 * Here the command is task 1, and the Nth thread or child of task T is task 10 * T + N. With a TASK
 * of 0 nothing fails, and descriptor 9 gets a line "TASK CALL NAME" for each call that could have.
 */
#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MOST_TASKS = 64
};

struct task {
	pid_t pid;
	long number, children, calls;
	bool is_failing, is_waiting;
};

struct tracer {
	struct task tasks[MOST_TASKS];
	long target, call;
	bool is_over;
};

static struct task *find(struct tracer *tracer, pid_t pid)
{
	struct task *task = tracer->tasks;

	while (task < tracer->tasks + MOST_TASKS - 1 && task->pid && task->pid != pid)
		task++;
	task->pid = pid;
	return task;
}

static bool can_fail(const char *name)
{
	static const char never[] =
		" exit exit_group getpid getppid gettid getuid geteuid getegid getpgrp umask brk futex close munmap "
		"wait4 kill rt_sigprocmask rt_sigaction set_tid_address set_robust_list rseq arch_prctl uname ";
	char word[64];

	snprintf(word, sizeof(word), " %s ", name);
	return !strstr(never, word);
}

#ifdef __x86_64__
static void on_call(struct tracer *tracer, struct task *task)
{
	struct __ptrace_syscall_info info = {0};

	ptrace(PTRACE_GET_SYSCALL_INFO, task->pid, sizeof(info), &info);
	if (task->is_failing)
		ptrace(PTRACE_POKEUSER, task->pid, offsetof(struct user_regs_struct, rax),
		       (long)-ENOMEM);
	task->is_failing = false;
	if (info.op != PTRACE_SYSCALL_INFO_ENTRY || tracer->is_over)
		return;

	char *name = seccomp_syscall_resolve_num_arch(info.arch, (int)info.entry.nr);

	if (name && can_fail(name)) {
		task->is_failing = ++task->calls == tracer->call && task->number == tracer->target;
		if (!tracer->target)
			dprintf(9, "%ld %ld %s\n", task->number, task->calls, name);
	}
	if (task->is_failing)
		ptrace(PTRACE_POKEUSER, task->pid, offsetof(struct user_regs_struct, orig_rax),
		       -1L);
	free(name);
}
#else
#error "setting a call's number is written for x86-64 only"
#endif

/* A new task may stop before its parent has told of it. */
static void on_birth(struct tracer *tracer, struct task *parent)
{
	unsigned long pid = 0;

	ptrace(PTRACE_GETEVENTMSG, parent->pid, NULL, &pid);

	struct task *child = find(tracer, (pid_t)pid);

	child->number = 10 * parent->number + ++parent->children;
	if (child->is_waiting)
		ptrace(PTRACE_SYSCALL, child->pid, NULL, 0L);
}

static void on_stop(struct tracer *tracer, struct task *task, int status)
{
	const int event = status >> 16;
	const int number = WSTOPSIG(status);

	task->is_waiting = !task->number;
	if (number == (SIGTRAP | 0x80))
		on_call(tracer, task);
	if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
	    event == PTRACE_EVENT_CLONE)
		on_birth(tracer, task);
	if (event == PTRACE_EVENT_EXEC && task->number > 1) {
		tracer->is_over = true;
		ptrace(PTRACE_DETACH, task->pid, NULL, 0L);
	} else if (!task->is_waiting) {
		ptrace(PTRACE_SYSCALL, task->pid, NULL,
		       event || (number & ~0x80) == SIGTRAP || number == SIGSTOP ? 0L
										 : (long)number);
	}
}

int main(int count, char **arguments)
{
	const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			     PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
	pid_t launcher = count > 3 ? fork() : -1;
	int result = 99;
	int status = 0;

	if (launcher == 0 && ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
		execvp(arguments[3], arguments + 3);
	if (launcher <= 0 || wait(NULL) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, launcher, NULL, options) < 0)
		return 99;

	struct tracer tracer = {
		{{launcher, 1}}, strtol(arguments[1], NULL, 10), strtol(arguments[2], NULL, 10)};

	ptrace(PTRACE_SYSCALL, launcher, NULL, 0L);
	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
		if (WIFSTOPPED(status))
			on_stop(&tracer, find(&tracer, pid), status);
		else if (pid == launcher)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return result;
}
