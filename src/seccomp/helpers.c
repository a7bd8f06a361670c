/*
 * The table of roles. No filter lets a helper start a program or signal a process. A call that does
 * many jobs is allowed only for those that the role has: fcntl(F_SETOWN) is a way to send signals,
 * and a Unix datagram socket can reach any other, even as one of a pair.
 */
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "seccomp/roles.h"

#define KEEPS(name) (1ULL << CAP_##name)

#define LOOKING "faccessat faccessat2 lstat newfstatat readlink readlinkat stat statx "
#define CARRYING_CLIPS "lseek memfd_create poll ppoll pread64 recvfrom write writev "
#define ASKING_SERVERS "connect gettimeofday poll ppoll read recvfrom sendto write writev "

/* clang-format off */
#define CHOICES(...) (const struct role_choice[]){__VA_ARGS__, {.call = ""}}
#define ONLY(name, ...) {.call = #name, .tests = {__VA_ARGS__}}
#define MASKED(number, bits, wanted) {.argument = (number), .mask = (bits), .value = (wanted)}
/* clang-format on */
#define IS(number, wanted) MASKED(number, UINT32_MAX, wanted)
#define TYPE_IS(type) MASKED(1, ~(uint32_t)(SOCK_NONBLOCK | SOCK_CLOEXEC), type)

#define FCNTL(command) ONLY(fcntl, IS(1, command))
#define IOCTL(request) ONLY(ioctl, IS(1, request))
#define PTRACE(request) ONLY(ptrace, IS(0, request))
#define SETTING(level, option) ONLY(setsockopt, IS(1, level), IS(2, option))
#define GETTING(level, option) ONLY(getsockopt, IS(1, level), IS(2, option))
#define SOCKET(family, type, protocol) ONLY(socket, IS(0, family), TYPE_IS(type), IS(2, protocol))
#define IP_SOCKETS(type) SOCKET(AF_INET, type, 0), SOCKET(AF_INET6, type, 0)
#define OWN_FD_LIMIT ONLY(prlimit64, IS(0, 0), IS(1, RLIMIT_NOFILE))
#define OPENING_TO_READ ONLY(openat, MASKED(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY))

/* For fdopendir(), and for libevent. */
#define DESCRIPTOR_FLAGS FCNTL(F_GETFD), FCNTL(F_SETFD), FCNTL(F_GETFL)
#define NAME_SERVER_SOCKETS                                                                        \
	IP_SOCKETS(SOCK_DGRAM), IP_SOCKETS(SOCK_STREAM), SETTING(IPPROTO_IP, IP_RECVERR),          \
		SETTING(IPPROTO_IPV6, IPV6_RECVERR)
#ifdef __x86_64__
#define SETTING_REGISTERS PTRACE(PTRACE_GETREGS), PTRACE(PTRACE_SETREGS)
#else
#define SETTING_REGISTERS PTRACE(PTRACE_GETREGSET), PTRACE(PTRACE_SETREGSET)
#endif

const char role_basic_calls[] =
	"brk clock_gettime close exit_group futex getpid getrandom madvise mmap mremap munmap recvmsg restart_syscall sendmsg shutdown";

const struct role roles[ROLE_COUNT] = {
	/* tcgetattr() uses the second ioctl from glibc 2.42. */
	[ROLE_WRITER] = {.name = "fortify-writer",
			 .calls = "poll ppoll recvfrom write",
			 .choices = CHOICES(IOCTL(TCGETS), IOCTL(TCGETS2))},
	/* It copies bytes without looking at them. */
	[ROLE_LOGGER] = {.name = "fortify-output",
			 .calls = "linkat lseek openat poll ppoll read renameat unlinkat write"},
	[ROLE_COPIER] = {.name = "fortify-copy",
			 .calls = "poll ppoll read splice write",
			 .choices = CHOICES(IOCTL(FIONREAD))},
	[ROLE_LOG_READER] = {.name = "fortify-log", .calls = "poll ppoll read"},
	/* qsort() asks how much memory there is. */
	[ROLE_PARSER] = {.name = "fortify-parse", .calls = "sysinfo write"},
	[ROLE_KEEPER] =
		{.name = "fortify-keeper",
		 .capabilities = KEEPS(DAC_OVERRIDE) | KEEPS(SYS_CHROOT) | KEEPS(SYS_ADMIN),
		 .calls = LOOKING
		 "capget capset fchdir fsconfig fsmount fsopen fspick fstat fstatfs getdents64 "
		 "inotify_add_watch inotify_init1 inotify_rm_watch mkdirat mknodat mount mount_setattr "
		 "move_mount open_tree openat openat2 poll ppoll read symlinkat umount2 unlinkat write",
		 .choices = CHOICES(DESCRIPTOR_FLAGS, FCNTL(F_DUPFD_CLOEXEC),
				    ONLY(setns, IS(1, CLONE_NEWNS)),
				    ONLY(unshare, IS(0, CLONE_NEWNS)))},
	[ROLE_SWEEPER] =
		{.name = "fortify-sweep",
		 .calls = LOOKING
		 "fchmod fgetxattr fremovexattr fstat getdents64 geteuid openat openat2 read sysinfo umask unlinkat",
		 .choices = CHOICES(DESCRIPTOR_FLAGS, FCNTL(F_OFD_GETLK))},
	/*
	 * Its capabilities are for the arguments of a process that is not dumpable, and for the
	 * files that such a one can run. It has attached to init, and can attach to nothing else.
	 */
	[ROLE_GUARD] = {.name = "fortify-guard",
			.capabilities = KEEPS(SYS_PTRACE) | KEEPS(DAC_OVERRIDE),
			.calls = LOOKING "getxattr poll ppoll process_vm_readv read wait4",
			.choices = CHOICES(PTRACE(PTRACE_CONT), PTRACE(PTRACE_SYSCALL),
					   PTRACE(PTRACE_LISTEN), PTRACE(PTRACE_GET_SYSCALL_INFO),
					   SETTING_REGISTERS, IOCTL(SECCOMP_IOCTL_NOTIF_RECV),
					   IOCTL(SECCOMP_IOCTL_NOTIF_SEND),
					   GETTING(SOL_SOCKET, SO_PEERCRED), OPENING_TO_READ)},
	/* /proc shows it a command of root's only if it has all of that one's capabilities. */
	[ROLE_BROKER] =
		{.name = "fortify-broker",
		 .capabilities = KEEPS(DAC_OVERRIDE),
		 .calls = LOOKING
		 "bind connect fstat linkat openat poll ppoll pread64 read recvfrom sendto unlinkat",
		 .choices = CHOICES(
			 IP_SOCKETS(SOCK_STREAM), IP_SOCKETS(SOCK_DGRAM),
			 SETTING(SOL_SOCKET, SO_BINDTODEVICE),
			 SETTING(SOL_SOCKET, SO_ATTACH_FILTER), SETTING(SOL_SOCKET, SO_LOCK_FILTER),
			 SETTING(IPPROTO_TCP, TCP_MD5SIG_EXT), SETTING(IPPROTO_TCP, TCP_SYNCNT),
			 IOCTL(SECCOMP_IOCTL_NOTIF_ADDFD), IOCTL(SECCOMP_IOCTL_NOTIF_SEND),
			 IOCTL(TIOCGPTN), IOCTL(FIONBIO), FCNTL(F_GETFL))},
	[ROLE_INSPECTOR] = {.name = "fortify-inspect",
			    .capabilities = KEEPS(DAC_READ_SEARCH),
			    .calls = LOOKING},
	/* Netlink is for the host's own addresses. A Unix socket would reach the user's session. */
	[ROLE_RELAY] =
		{.name = "fortify-relay",
		 .calls = "accept4 bind connect epoll_ctl epoll_pwait epoll_wait getsockname "
			  "gettimeofday pipe2 read recvfrom sendto splice write",
		 .choices = CHOICES(
			 IP_SOCKETS(SOCK_STREAM), SOCKET(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE),
			 DESCRIPTOR_FLAGS, ONLY(fcntl, IS(1, F_SETFL), MASKED(2, O_ASYNC, 0)),
			 FCNTL(F_SETPIPE_SZ), SETTING(SOL_SOCKET, SO_LINGER),
			 SETTING(IPPROTO_TCP, TCP_NODELAY), SETTING(IPPROTO_TCP, TCP_CONGESTION),
			 GETTING(SOL_SOCKET, SO_ERROR), GETTING(IPPROTO_TCP, TCP_INFO))},
	[ROLE_NETWORK_AGENT] = {.name = "fortify-agent",
				.capabilities = KEEPS(NET_ADMIN) | KEEPS(NET_BIND_SERVICE),
				.calls = "bind listen recvfrom sendto",
				.choices = CHOICES(IP_SOCKETS(SOCK_STREAM),
						   SETTING(SOL_SOCKET, SO_REUSEADDR),
						   SETTING(IPPROTO_IP, IP_FREEBIND))},
	/* The ioctl is for a name server at a link-local address. */
	[ROLE_RESOLVER] =
		{.name = "fortify-resolve",
		 .calls = ASKING_SERVERS
		 "fstat getppid lseek newfstatat seccomp set_robust_list uname",
		 .choices = CHOICES(
			 NAME_SERVER_SOCKETS,
			 OPENING_TO_READ, IOCTL(SIOCGIFINDEX),
			 ONLY(socketpair, IS(0, AF_UNIX), TYPE_IS(SOCK_SEQPACKET)),
			 ONLY(clone, IS(0, CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | SIGCHLD)),
			 ONLY(prctl, IS(0, PR_SET_PDEATHSIG)), ONLY(rt_sigaction, IS(0, SIGCHLD))),
		 .variables = "LOCALDOMAIN RES_OPTIONS"},
	[ROLE_SEARCH] = {.name = "fortify-resolve",
			 .calls = ASKING_SERVERS,
			 .choices = CHOICES(NAME_SERVER_SOCKETS)},
	/* Root may have named another user's socket. */
	[ROLE_DIALER] = {.name = "fortify-dial",
			 .capabilities = KEEPS(DAC_OVERRIDE),
			 .calls = "connect openat2",
			 .choices = CHOICES(SOCKET(AF_UNIX, SOCK_STREAM, 0),
					    SETTING(SOL_SOCKET, SO_PASSCRED))},
	[ROLE_SOUND] = {.name = "fortify-sound", .calls = "accept4 poll ppoll recvfrom"},
	[ROLE_WAYLAND] = {.name = "fortify-wayland",
			  .calls = "accept4 poll ppoll",
			  .choices = CHOICES(OWN_FD_LIMIT)},
	[ROLE_X11_RELAY] = {.name = "fortify-x11",
			    .calls = "accept4 poll ppoll",
			    .choices = CHOICES(OWN_FD_LIMIT)},
	[ROLE_X11_BRIDGE] = {.name = "fortify-bridge", .calls = CARRYING_CLIPS},
	[ROLE_FRAME] = {.name = "fortify-frame", .calls = CARRYING_CLIPS "pipe2 read"},
	[ROLE_NOTIFIER] = {.name = "fortify-notify",
			   .calls = "poll ppoll recvfrom",
			   .variables = "DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR"},
	[ROLE_JUDGE] = {.name = "fortify-judge", .calls = "fstatfs lseek memfd_create read write"},
	/* F_NOTIFY has signals sent only to its caller. */
	[ROLE_LOGIN] =
		{.name = "fortify-login",
		 .calls = "fdatasync flock fstat mkdirat newfstatat openat openat2 poll ppoll read "
			  "renameat sysinfo unlinkat write",
		 .choices = CHOICES(FCNTL(F_NOTIFY))},
	/* Its root is a directory that it serves, and it has descriptors of no others but those. */
	[ROLE_GIT_SERVER] =
		{.name = "fortify-git",
		 .calls = LOOKING
		 "epoll_ctl epoll_pwait epoll_wait fchmod fdatasync fstat fstatfs fsync ftruncate "
		 "getdents64 getgid getuid lseek memfd_create mkdirat openat openat2 pread64 pwritev2 read renameat "
		 "renameat2 symlinkat sysinfo umask unlinkat utimensat write writev",
		 .choices = CHOICES(DESCRIPTOR_FLAGS, FCNTL(F_DUPFD_CLOEXEC))},
	/* Its root is /proc, and it has descriptors of the two directories that it joins. */
	[ROLE_DOCUMENTS] =
		{.name = "fortify-files",
		 .calls = LOOKING
		 "access chmod fallocate fchmod fchmodat fgetxattr flistxattr flock fremovexattr fsetxattr "
		 "fstat fstatfs fsync ftruncate getdents64 getgid getuid linkat lseek mkdirat mknodat "
		 "openat poll ppoll pread64 pwritev2 read renameat renameat2 sendfile symlinkat truncate "
		 "umask unlinkat utimensat write writev",
		 .choices = CHOICES(FCNTL(F_GETFD), FCNTL(F_DUPFD_CLOEXEC), FCNTL(F_OFD_GETLK),
				    FCNTL(F_OFD_SETLK))},

	[ROLE_MOUNTER] = {.name = "fortify-mount", .keeps_rights = true},
	/* It plans the sandbox anew, and plans depend on variables. */
	[ROLE_GRANT] = {.name = "fortify-grant", .keeps_rights = true, .variables = "*"},
	[ROLE_WATCHER] = {.name = "fortify-watch", .keeps_rights = true, .variables = "*"},
	[ROLE_LEASE] = {.name = "fortify-lease", .keeps_rights = true},
	[ROLE_UNDO] = {.name = "fortify-undo", .keeps_rights = true},
	[ROLE_OBJECTS] = {.name = "fortify-objects", .keeps_rights = true, .variables = "PATH"},
	[ROLE_SECRETS] = {.name = "fortify-secrets", .keeps_rights = true},
	/* It plans and starts sidecars, as the launcher does. */
	[ROLE_DISPLAY] = {.name = "fortify-display", .keeps_rights = true, .variables = "*"},
	/* It starts the user's program as the user would. */
	[ROLE_RUNNER] = {.name = "fortify-run", .keeps_rights = true, .variables = "*"},
};
