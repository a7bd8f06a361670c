/* attempt ACTION [ARGUMENT]: tries one thing, and prints "ok" or the name of the error. */
#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Makes a terminal of its own the controlling one, so that the kernel itself would agree. */
static int own_terminal(void)
{
	int master = posix_openpt(O_RDWR);

	/* A group leader cannot start a session. */
	if (fork() > 0)
		_exit(wait(NULL) < 0);
	if (master < 0 || unlockpt(master) < 0 || setsid() < 0)
		return -1;
	return open(ptsname(master), O_RDWR);
}

static long request(const char *number)
{
	return syscall(SYS_ioctl, own_terminal(), strtoul(number, NULL, 0), "\0\0\0\0\0\0\0");
}

#ifdef __x86_64__
static long call32(long number, long first, long second, long third)
{
	int result = 0;

	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(number), "b"(first), "c"(second), "d"(third)
			 : "memory", "r8", "r9", "r10", "r11");
	errno = -result;
	return result;
}

static long request32(const char *number)
{
	void *low = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT,
			 -1, 0);

	return call32(54, own_terminal(), strtol(number, NULL, 0), (long)low);
}

static long getpid32(const char *unused)
{
	(void)unused;
	return call32(20, 0, 0, 0);
}
#endif

static long call(const char *number)
{
	return syscall(strtol(number, NULL, 0), 0, 0, 0, 0, 0, 0);
}

/* The process is not stopped, and is let go when this one exits. */
static long trace(const char *pid)
{
	return ptrace(PTRACE_SEIZE, (pid_t)strtol(pid, NULL, 0), NULL, NULL);
}

static long open_socket(const char *family)
{
	return socket((int)strtol(family, NULL, 0), SOCK_DGRAM, 0);
}

/* A name that starts with "@" is abstract. */
static long use_address(const char *name, bool serve)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + strlen(name);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (fd < 0)
		return -1;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", name);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	if (!serve)
		return connect(fd, (struct sockaddr *)&address, size);
	return bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, 64) < 0 ? -1 : pause();
}

static long connect_to(const char *name)
{
	return use_address(name, false);
}

static long listen_on(const char *name)
{
	return use_address(name, true);
}

static long simple(const char *name)
{
	if (strcmp(name, "userns") == 0)
		return unshare(CLONE_NEWUSER);
	if (strcmp(name, "mount") == 0)
		return unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0
			       ? -1
			       : mount("tmpfs", "/tmp", "tmpfs", 0, NULL);
	if (strcmp(name, "chroot") == 0)
		return unshare(CLONE_NEWUSER) < 0 ? -1 : chroot("/tmp");
	if (strcmp(name, "ptrace") == 0)
		return ptrace(PTRACE_TRACEME, 0, NULL, NULL);
	if (strcmp(name, "keyctl") == 0)
		return syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_THREAD_KEYRING, 1);
	if (strcmp(name, "clone3") == 0)
		return syscall(SYS_clone3, NULL, 0);
	if (strcmp(name, "setsid") == 0)
		return setsid();
	errno = EDOM;
	return -1;
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		long (*run)(const char *argument);
	} actions[] = {
		{.name = "ioctl", .run = request},	{.name = "syscall", .run = call},
		{.name = "socket", .run = open_socket}, {.name = "connect", .run = connect_to},
		{.name = "listen", .run = listen_on},	{.name = "trace", .run = trace},
#ifdef __x86_64__
		{.name = "ioctl32", .run = request32},	{.name = "getpid32", .run = getpid32},
#endif
	};
	long (*run)(const char *argument) = simple;

	if (count < 2)
		return 2;
	for (size_t i = 0; i < sizeof(actions) / sizeof(actions[0]); i++)
		if (strcmp(actions[i].name, arguments[1]) == 0)
			run = actions[i].run;
	puts(run(arguments[count - 1]) < 0 ? strerrorname_np(errno) : "ok");
	return 0;
}
