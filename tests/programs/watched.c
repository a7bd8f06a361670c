/*
 * watched WHAT [COUNT]: does something that a watcher of system calls could disturb, and prints how
 * often that failed, or how it ended.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void on_signal(int number)
{
}

static int try_exec(void)
{
	return execl("/nowhere", "nowhere", NULL);
}

static int try_chdir(void)
{
	return chdir("/usr");
}

/* The handler has no SA_RESTART, as dash's for SIGCHLD has none. */
static int count_interruptions(int (*call)(void), long count)
{
	const struct itimerval often = {.it_interval = {.tv_sec = 0, .tv_usec = 250},
					.it_value = {.tv_sec = 0, .tv_usec = 250}};
	long interruptions = 0;

	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	while (count-- > 0)
		interruptions += call() < 0 && errno == EINTR;
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	return printf("%ld\n", interruptions) < 0;
}

static int say(long result)
{
	return puts(result < 0 ? strerrorname_np(errno) : "ok") < 0;
}

/* A signal that is ignored arrives first, and then the event. */
static int wait_through_ignored_signal(void)
{
	const int poller = epoll_create1(0);
	struct epoll_event event = {.events = EPOLLIN};
	int ends[2];

	if (pipe(ends) < 0 || epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event) < 0)
		return 2;
	if (fork() == 0) {
		usleep(50000);
		kill(getppid(), SIGWINCH);
		usleep(50000);
		_exit(write(ends[1], "", 1) != 1);
	}
	return say(epoll_wait(poller, &event, 1, -1));
}

enum {
	WRITTEN = 4 << 20,
	READ_AT_ONCE = 1 << 16,
};

static char byte_at(size_t place)
{
	return (char)(place % 251);
}

/* The writer is blocked when each signal comes. Exits with 0 if every byte is in its place. */
static _Noreturn void read_amid_signals(int fd)
{
	static char bytes[READ_AT_ONCE];
	size_t place = 0;

	usleep(100000);
	for (ssize_t got = 1; got > 0;) {
		kill(getppid(), place % 2 ? SIGCHLD : SIGUSR1);
		kill(getppid(), SIGWINCH);
		usleep(1000);
		got = read(fd, bytes, sizeof(bytes) - 1);
		for (ssize_t i = 0; i < got; i++)
			if (bytes[i] != byte_at(place++))
				_exit(1);
	}
	_exit(0);
}

static ssize_t write_with(const char *call, int fd)
{
	static char bytes[WRITTEN];
	struct iovec parts[] = {
		{.iov_base = bytes, .iov_len = 10},
		{.iov_base = bytes + 10, .iov_len = WRITTEN / 2},
		{.iov_base = NULL, .iov_len = 0},
		{.iov_base = bytes + 10 + WRITTEN / 2, .iov_len = WRITTEN / 2 - 10}};

	for (size_t i = 0; i < WRITTEN; i++)
		bytes[i] = byte_at(i);
	if (strcmp(call, "writev") == 0)
		return writev(fd, parts, 4);
	if (strcmp(call, "sendmsg") == 0)
		return sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 4},
			       MSG_NOSIGNAL);
	return strcmp(call, "send") == 0 ? send(fd, bytes, WRITTEN, 0) : write(fd, bytes, WRITTEN);
}

/* Only a signal with a handler may cut the one CALL short. */
static int write_amid_signals(const char *call, bool has_handler)
{
	int ends[2];
	int status = 0;

	signal(SIGUSR1, SIG_IGN);
	signal(SIGWINCH, has_handler ? on_signal : SIG_DFL);
	if ((*call == 'w' ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) < 0)
		return 2;
	if (fork() == 0) {
		close(ends[1]);
		read_amid_signals(ends[0]);
	}

	const ssize_t size = write_with(call, ends[1]);

	close(ends[1]);
	wait(&status);
	return puts(status || size <= 0 ? "wrong" : size == WRITTEN ? "whole" : "short") < 0;
}

static long load_filter(unsigned int answer, unsigned int flags)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chdir, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, answer),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
		       &(struct sock_fprog){.len = 4, .filter = steps});
}

static int exec_untraced(char **command)
{
	if (syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, NULL, NULL, NULL, NULL) == 0)
		return say(execvp(command[0], command));
	return wait(NULL) < 0;
}

int main(int count, char **arguments)
{
	const char *what = count > 1 ? arguments[1] : "";

	if (count == 3 && (strcmp(what, "exec") == 0 || strcmp(what, "chdir") == 0))
		return count_interruptions(*what == 'e' ? try_exec : try_chdir,
					   strtol(arguments[2], NULL, 10));
	if (strcmp(what, "wait") == 0)
		return wait_through_ignored_signal();
	if (count == 3 && (strcmp(what, "ignoring") == 0 || strcmp(what, "handling") == 0))
		return write_amid_signals(arguments[2], *what == 'h');
	if (strcmp(what, "listener") == 0)
		return say(load_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER));
	if (strcmp(what, "own-trace") == 0)
		return load_filter(SECCOMP_RET_TRACE, 0) < 0 || say(try_chdir());
	return count > 2 && strcmp(what, "untraced") == 0 ? exec_untraced(arguments + 2) : 2;
}
