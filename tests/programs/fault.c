/*
 * fault TASK CALL ERROR COMMAND...: makes one system call of fortify's fail with that errno.
 *
 * strace counts calls in each process alike, so a failure in the launcher would hide those of init.
 * Here the command is task 1, and the Nth thread or child of task T is task 100 * T + N. Other
 * programs are followed, since sudo leads to a fortify again, but their calls never fail. With a
 * TASK of 0 nothing fails, and descriptor 9 gets a line "TASK CALL ERROR NAME" for each choice.
 * Otherwise it gets the name of the call that has failed.
 *
 * Setuid programs work under it only if its file has CAP_SYS_PTRACE.
 */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MOST_TASKS = 1024
};

struct task {
	pid_t pid;
	unsigned long number, children, calls;
	bool is_failing, is_waiting, is_foreign;
};

struct tracer {
	struct task tasks[MOST_TASKS];
	unsigned long target, call;
	long error;
	struct stat fortify;
};

static struct task *find(struct tracer *tracer, pid_t pid)
{
	struct task *task = tracer->tasks;

	while (task < tracer->tasks + MOST_TASKS - 1 && task->pid && task->pid != pid)
		task++;
	task->pid = pid;
	return task;
}

static bool is_among(const char *name, const char *names)
{
	char word[64];

	snprintf(word, sizeof(word), " %s ", name);
	return strstr(names, word);
}

/* writev() answers FUSE, and where that fails, the kernel fails the request too. We could not. */
static bool can_fail(const char *name)
{
	return !is_among(
		name,
		" exit exit_group getpid getppid gettid getuid geteuid getgid getegid getpgrp umask brk futex close munmap "
		"wait4 kill rt_sigprocmask rt_sigaction rt_sigreturn set_tid_address set_robust_list rseq arch_prctl uname "
		"writev ");
}

/* Any call can run out of memory, or be refused by a security module. */
static void list_choices(const struct task *task, const char *name)
{
	static const struct {
		int error;
		const char *names;
	} fitting[] = {
		{.error = ENOMEM},
		{.error = EPERM},
		{.error = EIO,
		 .names =
			 " open openat openat2 read pread64 write getdents64 newfstatat statx readlink readlinkat access "
			 "faccessat2 fdatasync syncfs unlink unlinkat rmdir rename renameat renameat2 getxattr fgetxattr "},
		{.error = EINTR,
		 .names =
			 " read write poll ppoll epoll_wait recvmsg recvfrom sendmsg sendto connect accept4 flock waitid "},
		{.error = ENOSPC,
		 .names =
			 " openat write mkdir mkdirat mknodat symlink symlinkat link linkat rename renameat renameat2 setxattr "
			 "fdatasync copy_file_range clone clone3 unshare mount move_mount inotify_add_watch epoll_ctl "},
		{.error = EMFILE,
		 .names =
			 " open openat openat2 socket socketpair accept4 pipe2 memfd_create pidfd_open open_tree fsopen fsmount "
			 "epoll_create1 signalfd4 inotify_init1 landlock_create_ruleset "},
	};

	/* There, EPERM means that a container has no Landlock, as explain and doctor then say. */
	const bool skips_refusal = strcmp(name, "landlock_create_ruleset") == 0;

	for (size_t i = 0; i < sizeof(fitting) / sizeof(*fitting); i++)
		if (fitting[i].names ? is_among(name, fitting[i].names)
				     : !(skips_refusal && fitting[i].error == EPERM))
			dprintf(9, "%lu %lu %d %s:%s\n", task->number, task->calls,
				fitting[i].error, name, strerrorname_np(fitting[i].error));
}

#ifdef __x86_64__
static void on_call(struct tracer *tracer, struct task *task)
{
	struct __ptrace_syscall_info info = {0};

	ptrace(PTRACE_GET_SYSCALL_INFO, task->pid, sizeof(info), &info);
	if (task->is_failing)
		ptrace(PTRACE_POKEUSER, task->pid, offsetof(struct user_regs_struct, rax),
		       -tracer->error);
	task->is_failing = false;
	if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
		return;

	char *name = seccomp_syscall_resolve_num_arch(info.arch, (int)info.entry.nr);

	if (name && can_fail(name)) {
		task->is_failing = ++task->calls == tracer->call && task->number == tracer->target;
		if (!tracer->target)
			list_choices(task, name);
	}
	if (task->is_failing) {
		dprintf(9, "failed %s\n", name);
		ptrace(PTRACE_POKEUSER, task->pid, offsetof(struct user_regs_struct, orig_rax),
		       -1L);
	}
	free(name);
}
#else
#error "setting a call's number is written for x86-64 only"
#endif

static void resume(const struct task *task, long number)
{
	ptrace(task->is_foreign ? PTRACE_CONT : PTRACE_SYSCALL, task->pid, NULL, number);
}

static struct stat program_of(pid_t pid)
{
	struct stat status = {0};
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	stat(path, &status);
	return status;
}

/* A new task may stop before its parent has told of it. */
static void on_birth(struct tracer *tracer, struct task *parent)
{
	unsigned long pid = 0;

	ptrace(PTRACE_GETEVENTMSG, parent->pid, NULL, &pid);

	struct task *child = find(tracer, (pid_t)pid);

	child->number = 100 * parent->number + ++parent->children;
	child->is_foreign = parent->is_foreign;
	if (child->is_waiting)
		resume(child, 0);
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
	if (event == PTRACE_EVENT_EXEC)
		task->is_foreign = program_of(task->pid).st_ino != tracer->fortify.st_ino;
	if (!task->is_waiting)
		resume(task,
		       event || (number & ~0x80) == SIGTRAP || number == SIGSTOP ? 0 : number);
}

int main(int count, char **arguments)
{
	const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			     PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
	pid_t launcher = count > 4 && fcntl(9, F_SETFD, FD_CLOEXEC) == 0 ? fork() : -1;
	int result = 99;
	int status = 0;

	if (launcher == 0 && ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
		execvp(arguments[4], arguments + 4);
	if (launcher <= 0 || wait(NULL) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, launcher, NULL, options) < 0)
		return 99;

	struct tracer tracer = {.tasks = {{.pid = launcher, .number = 1}},
				.target = strtoul(arguments[1], NULL, 10),
				.call = strtoul(arguments[2], NULL, 10),
				.error = strtol(arguments[3], NULL, 10),
				.fortify = program_of(launcher)};

	ptrace(PTRACE_SYSCALL, launcher, NULL, 0L);
	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
		if (WIFSTOPPED(status))
			on_stop(&tracer, find(&tracer, pid), status);
		else if (pid == launcher)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return result;
}
