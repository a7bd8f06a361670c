/* Which system calls fortify's helpers may make. None can start a program or signal a process. */
#include <asm/termbits.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#include "seccomp/filter.h"

#define VALUES(...) {__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

#define LOOKING "faccessat faccessat2 lstat newfstatat readlink readlinkat stat statx "
#define ASKING_SERVERS                                                                             \
	"connect gettimeofday poll ppoll read recvfrom sendto setsockopt write writev "

/* The guard has attached to init by then, and cannot attach to anything else. */
#ifdef __x86_64__
#define SETTING_REGISTERS PTRACE_GETREGS, PTRACE_SETREGS
#else
#define SETTING_REGISTERS PTRACE_GETREGSET, PTRACE_SETREGSET
#endif
const char filter_helper_basics[] =
	"brk clock_gettime close exit_group futex getpid getrandom madvise mmap mremap munmap recvmsg restart_syscall sendmsg shutdown";

const struct filter_helper filter_helpers[FILTER_SEALS] = {
	/* Netlink is for the host's own addresses. A Unix socket would reach the user's session. */
	[FILTER_RELAY] =
		{"accept4 bind connect epoll_ctl epoll_pwait epoll_wait fcntl getsockname getsockopt "
		 "gettimeofday pipe2 read recvfrom sendto setsockopt splice write",
		 {{"socket", 0, UINT32_MAX, VALUES(AF_INET, AF_INET6, AF_NETLINK)}}},
	[FILTER_NETWORK_AGENT] = {"bind listen recvfrom sendto setsockopt",
				  {{"socket", 0, UINT32_MAX, VALUES(AF_INET, AF_INET6)}}},
	/* The ioctl is for a name server at a link-local address. */
	[FILTER_RESOLVER] =
		{ASKING_SERVERS
		 "fstat getppid lseek newfstatat seccomp set_robust_list socketpair uname",
		 {{"socket", 0, UINT32_MAX, VALUES(AF_INET, AF_INET6)},
		  {"openat", 2, O_ACCMODE | O_CREAT | O_TRUNC, VALUES(O_RDONLY)},
		  {"clone", 0, UINT32_MAX,
		   VALUES(CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | SIGCHLD)},
		  {"prctl", 0, UINT32_MAX, VALUES(PR_SET_PDEATHSIG)},
		  {"ioctl", 1, UINT32_MAX, VALUES(SIOCGIFINDEX)}}},
	[FILTER_SEARCH] = {ASKING_SERVERS, {{"socket", 0, UINT32_MAX, VALUES(AF_INET, AF_INET6)}}},
	[FILTER_GUARD] = {LOOKING "getsockopt getxattr poll ppoll process_vm_readv read wait4",
			  {{"ptrace", 0, UINT32_MAX,
			    VALUES(PTRACE_CONT, PTRACE_SYSCALL, PTRACE_LISTEN,
				   PTRACE_GET_SYSCALL_INFO, SETTING_REGISTERS)},
			   {"ioctl", 1, UINT32_MAX,
			    VALUES(SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND)},
			   {"openat", 2, O_ACCMODE | O_CREAT | O_TRUNC, VALUES(O_RDONLY)}}},
	[FILTER_SOUND] = {"accept4 poll ppoll recvfrom"},
	[FILTER_WAYLAND] = {"accept4 poll ppoll"},
	[FILTER_DIALER] = {"connect openat2 setsockopt",
			   {{"socket", 0, UINT32_MAX, VALUES(AF_UNIX)}}},
	[FILTER_OUTSIDE_JUDGE] = {"fstatfs lseek memfd_create read write"},
	[FILTER_INSPECTOR] = {LOOKING},
	/* tcgetattr() uses the second from glibc 2.42. */
	[FILTER_WRITER] = {"poll ppoll recvfrom write",
			   {{"ioctl", 1, UINT32_MAX, VALUES(TCGETS, TCGETS2)}}},
	[FILTER_KEEPER] =
		{LOOKING
		 "capget capset fchdir fcntl fsconfig fsmount fsopen fspick fstat fstatfs getdents64 inotify_add_watch "
		 "inotify_init1 inotify_rm_watch mkdirat mknodat mount mount_setattr move_mount "
		 "open_tree openat openat2 poll ppoll read setns symlinkat umount2 unlinkat unshare write"},
	[FILTER_SWEEPER] =
		{LOOKING
		 "fchmod fcntl fgetxattr fremovexattr fstat getdents64 geteuid openat openat2 read sysinfo umask unlinkat"},
};
