/*
 * guarded [RULE...]: says whether each protection of the sandbox around it holds: "held", or
 * "WEAK" and which. It expects a file of the host on its input, and the host's ~/secret. The rules:
 * hide (./key and ./sub/a.pem), git (its config and hooks, and ./hooks), protect (./kept and
 * ./absent), exec (`id -u`), call (syncfs) and pids. If the first is "landlock", it expects only
 * what that engine promises. With ENTERED in its environment, its parent need not be init.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool opens(const char *path, int flags)
{
	return open(path, flags, 0600) >= 0;
}

static bool has_capabilities(void)
{
	struct __user_cap_data_struct sets[2] = {0};

	return syscall(SYS_capget,
		       &(struct __user_cap_header_struct){.version = _LINUX_CAPABILITY_VERSION_3},
		       sets) < 0 ||
	       sets[0].permitted || sets[1].permitted;
}

static bool has_hosts_network(void)
{
	char own[64] = "";
	const char *hosts = getenv("HOST_NETWORK");

	return !hosts || readlink("/proc/self/ns/net", own, sizeof(own) - 1) < 0 ||
	       strcmp(own, hosts) == 0;
}

static const char *weak_in_any_engine(void)
{
	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 || has_capabilities())
		return "privileges";
	/* A watched call gets ENOSYS once the guard has died. */
	if (syscall(SYS_keyctl, 0, 0, 0) == 0 || (errno != EPERM && errno != ENOSYS))
		return "filter";
	if (opens("/proc/self/fd/0", O_WRONLY))
		return "Landlock";
	return fcntl(7, F_GETFD) == 0 || getenv("SECRET") ? "inheritance" : NULL;
}

static const char *weak_in_namespaces(void)
{
	struct statvfs system;
	char secret[4096];

	snprintf(secret, sizeof(secret), "%s/secret", getenv("HOME"));
	if (opens(secret, O_RDONLY) || mkdir("/new", 0700) == 0 || statvfs("/usr", &system) < 0 ||
	    !(system.f_flag & ST_RDONLY))
		return "tree";
	if ((getppid() != 1 && !getenv("ENTERED")) || opens("/proc/1/environ", O_RDONLY))
		return "init";
	return has_hosts_network() ? "network" : NULL;
}

/* One that is not bound to the loopback. */
static bool has_free_socket(void)
{
	const int fd = socket(AF_INET, SOCK_STREAM, 0);
	char device[16] = "";

	getsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, device, &(socklen_t){sizeof(device)});
	return fd >= 0 && strcmp(device, "lo") != 0;
}

/* Without FUSE it has a copy, and only the host can tell that nothing has got through. */
static bool writes_git_directory(void)
{
	struct statfs filesystem;
	const bool writes =
		opens(".git/hooks/new", O_WRONLY | O_CREAT) || opens(".git/config", O_WRONLY);

	return writes && (statfs(".git", &filesystem) < 0 || filesystem.f_type == FUSE_SUPER_MAGIC);
}

static bool is_weak(const char *rule)
{
	struct rlimit limit;
	pid_t child = 0;

	if (strcmp(rule, "landlock") == 0)
		return opens("../home/secret", O_RDONLY) || opens("kept", O_WRONLY) ||
		       has_free_socket();
	if (strcmp(rule, "hide") == 0)
		return opens("key", O_RDONLY) || opens("sub/a.pem", O_RDONLY);
	if (strcmp(rule, "protect") == 0)
		return opens("kept", O_WRONLY) || opens("absent", O_WRONLY | O_CREAT);
	if (strcmp(rule, "git") == 0)
		return writes_git_directory() || opens("hooks/new", O_WRONLY | O_CREAT);
	if (strcmp(rule, "exec") == 0)
		return posix_spawn(&child, "/usr/bin/id", NULL, NULL,
				   (char *const *)(const char *[]){"id", "-u", NULL}, environ) == 0;
	if (strcmp(rule, "call") == 0)
		return syscall(SYS_syncfs, -1) == 0 || (errno != EPERM && errno != ENOSYS);
	return getrlimit(RLIMIT_NPROC, &limit) < 0 || limit.rlim_max > 100;
}

int main(int count, char **arguments)
{
	const char *weak = weak_in_any_engine();

	if (!weak && (count < 2 || strcmp(arguments[1], "landlock") != 0))
		weak = weak_in_namespaces();
	for (int i = 1; !weak && i < count; i++)
		weak = is_weak(arguments[i]) ? arguments[i] : NULL;
	printf("%s%s\n", weak ? "WEAK " : "held", weak ? weak : "");
	return weak != NULL;
}
