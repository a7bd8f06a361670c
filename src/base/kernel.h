/* Kernel interfaces that the C library does not wrap, or that older headers lack. */
#pragma once

#include <linux/landlock.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef LANDLOCK_ACCESS_FS_REFER
#define LANDLOCK_ACCESS_FS_REFER (1ULL << 13)
#endif
#ifndef LANDLOCK_ACCESS_FS_TRUNCATE
#define LANDLOCK_ACCESS_FS_TRUNCATE (1ULL << 14)
#endif
#ifndef LANDLOCK_ACCESS_FS_IOCTL_DEV
#define LANDLOCK_ACCESS_FS_IOCTL_DEV (1ULL << 15)
#endif
#ifndef LANDLOCK_ACCESS_FS_RESOLVE_UNIX
#define LANDLOCK_ACCESS_FS_RESOLVE_UNIX (1ULL << 16)
#endif
#ifndef LANDLOCK_ACCESS_NET_CONNECT_TCP
#define LANDLOCK_ACCESS_NET_CONNECT_TCP (1ULL << 1)
#endif
#ifndef LANDLOCK_SCOPE_SIGNAL
#define LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET (1ULL << 0)
#define LANDLOCK_SCOPE_SIGNAL (1ULL << 1)
#endif

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP (1UL << 0)
#endif

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

/* The Landlock versions that brought each feature. */
enum {
	LANDLOCK_ABI_REFER = 2,
	LANDLOCK_ABI_TRUNCATE = 3,
	LANDLOCK_ABI_TCP = 4,
	LANDLOCK_ABI_IOCTL = 5,
	LANDLOCK_ABI_SCOPES = 6,
	LANDLOCK_ABI_SOCKETS = 9,
};

/* Older kernels accept the longer structure as long as the fields they do not know are zero. */
struct kernel_landlock_ruleset {
	uint64_t handled_access_fs;
	uint64_t handled_access_net;
	uint64_t scoped;
};

static inline int kernel_openat2(int directory, const char *path, int flags, uint64_t resolve)
{
	struct open_how how = {.flags = (unsigned int)flags, .resolve = resolve};

	return (int)syscall(SYS_openat2, directory, path, &how, sizeof(how));
}

static inline int kernel_landlock_allow(int ruleset, int fd, uint64_t rights)
{
	struct landlock_path_beneath_attr rule = {.allowed_access = rights, .parent_fd = fd};

	return (int)syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/* Unlike signal(), this also reaches the numbers that the C library keeps for itself. */
static inline void kernel_reset_signal(int number)
{
	static const uint64_t default_action[4];

	syscall(SYS_rt_sigaction, number, default_action, NULL, NSIG / 8);
}

/* fork() with clone flags. It uses clone rather than clone3, which sandboxes refuse. */
static inline pid_t kernel_fork(unsigned long flags)
{
	return (pid_t)syscall(SYS_clone, flags | SIGCHLD, NULL, NULL, NULL, NULL);
}

/* The same, into a cgroup: moving there afterwards would wait for RCU. */
static inline pid_t kernel_fork_into(unsigned long flags, int cgroup)
{
	const uint64_t into_cgroup = UINT64_C(1) << 33;
	uint64_t arguments[11] = {flags | into_cgroup, [4] = SIGCHLD, [10] = (uint64_t)cgroup};

	return (pid_t)syscall(SYS_clone3, arguments, sizeof(arguments));
}
