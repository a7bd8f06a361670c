/*
 * Which system calls a sandbox may make. One that is in no group gets ENOSYS, so that programs fall
 * back as on an older kernel; clone3 is left out on purpose, because a filter cannot see its flags.
 * Names that only other architectures have are passed over; an unknown one fails the build.
 */
#include "seccomp/filter.h"

const struct filter_group filter_groups[] = {
	/* Descriptors */
	{.needs = 0,
	 .names =
		 "close close_range copy_file_range dup dup2 dup3 fadvise64 fadvise64_64 "
		 "arm_fadvise64_64 fallocate fcntl fcntl64 fdatasync flock fsync ftruncate ftruncate64 "
		 "ioctl lseek _llseek pipe pipe2 pread64 preadv preadv2 pwrite64 pwritev pwritev2 read "
		 "readahead readv sendfile sendfile64 splice sync sync_file_range sync_file_range2 "
		 "arm_sync_file_range syncfs tee vmsplice write writev cachestat"},
	/* Files */
	{.needs = 0,
	 .names =
		 "access chdir chmod chown chown32 creat faccessat faccessat2 fchdir fchmod fchmodat "
		 "fchmodat2 fchown fchown32 fchownat fstat fstat64 fstatat64 fstatfs fstatfs64 futimesat "
		 "getcwd getdents getdents64 lchown lchown32 link linkat lstat lstat64 mkdir mkdirat "
		 "mknod mknodat name_to_handle_at newfstatat open openat openat2 readlink readlinkat "
		 "rename renameat renameat2 rmdir stat stat64 statfs statfs64 statx symlink symlinkat "
		 "truncate truncate64 umask unlink unlinkat utime utimensat utimensat_time64 utimes "
		 "fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr "
		 "lremovexattr lsetxattr removexattr setxattr getxattrat listxattrat removexattrat "
		 "setxattrat listmount statmount"},
	/* Waiting */
	{.needs = 0,
	 .names =
		 "epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd "
		 "eventfd2 futex futex_requeue futex_time64 futex_wait futex_waitv futex_wake "
		 "inotify_add_watch inotify_init inotify_init1 inotify_rm_watch io_cancel io_destroy "
		 "io_getevents io_pgetevents io_pgetevents_time64 io_setup io_submit pause poll ppoll "
		 "ppoll_time64 pselect6 pselect6_time64 select _newselect"},
	/* Memory */
	{.needs = 0,
	 .names =
		 "brk cacheflush get_mempolicy madvise map_shadow_stack mbind membarrier memfd_create "
		 "memfd_secret mincore mlock mlock2 mlockall mmap mmap2 mprotect mremap mseal msync "
		 "munlock munlockall munmap pkey_alloc pkey_free pkey_mprotect remap_file_pages "
		 "riscv_flush_icache set_mempolicy set_mempolicy_home_node"},
	/* Processes */
	{.needs = 0,
	 .names =
		 "arch_prctl clone execve execveat exit exit_group fork get_robust_list get_thread_area "
		 "get_tls getcpu getpgid getpgrp getpid getppid getpriority getrandom getrlimit "
		 "getrusage getsid gettid ioprio_get ioprio_set kcmp nice personality pidfd_open prctl "
		 "prlimit64 process_mrelease restart_syscall rseq sched_get_priority_max "
		 "sched_get_priority_min sched_getaffinity sched_getattr sched_getparam "
		 "sched_getscheduler sched_rr_get_interval sched_rr_get_interval_time64 "
		 "sched_setaffinity sched_setattr sched_setparam sched_setscheduler sched_yield "
		 "set_robust_list set_thread_area set_tid_address set_tls setpgid setpriority setrlimit "
		 "setsid sysinfo ugetrlimit uname unshare vfork wait4 waitid waitpid"},
	/* Credentials, and giving up more */
	{.needs = 0,
	 .names =
		 "capget capset chroot getegid getegid32 geteuid geteuid32 getgid getgid32 getgroups "
		 "getgroups32 getresgid getresgid32 getresuid getresuid32 getuid getuid32 setfsgid "
		 "setfsgid32 setfsuid setfsuid32 setgid setgid32 setgroups setgroups32 setregid "
		 "setregid32 setresgid setresgid32 setresuid setresuid32 setreuid setreuid32 setuid "
		 "setuid32 landlock_add_rule landlock_create_ruleset landlock_restrict_self seccomp"},
	/* Signals */
	{.needs = 0,
	 .names =
		 "kill pidfd_send_signal rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo "
		 "rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64 rt_tgsigqueueinfo "
		 "sigaction sigaltstack signal signalfd signalfd4 sigpending sigprocmask sigreturn "
		 "sigsuspend tgkill tkill"},
	/* Time */
	{.needs = 0,
	 .names =
		 "adjtimex alarm clock_adjtime clock_adjtime64 clock_getres clock_getres_time64 "
		 "clock_gettime clock_gettime64 clock_nanosleep clock_nanosleep_time64 getitimer "
		 "gettimeofday nanosleep setitimer time timer_create timer_delete timer_getoverrun "
		 "timer_gettime timer_gettime64 timer_settime timer_settime64 timerfd_create "
		 "timerfd_gettime timerfd_gettime64 timerfd_settime timerfd_settime64 times"},
	/* Sockets and IPC */
	{.needs = 0,
	 .names =
		 "accept accept4 bind connect getpeername getsockname getsockopt listen recv recvfrom "
		 "recvmmsg recvmmsg_time64 recvmsg send sendmmsg sendmsg sendto setsockopt shutdown "
		 "socket socketcall socketpair ipc mq_getsetattr mq_notify mq_open mq_timedreceive "
		 "mq_timedreceive_time64 mq_timedsend mq_timedsend_time64 mq_unlink msgctl msgget msgrcv "
		 "msgsnd semctl semget semop semtimedop semtimedop_time64 shmat shmctl shmdt shmget"},

	{.needs = FILTER_USERNS, .names = "setdomainname sethostname setns"},
	{.needs = FILTER_MOUNT,
	 .names = "fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree "
		  "open_tree_attr pivot_root umount umount2"},
	{.needs = FILTER_DEVEL,
	 .names = "perf_event_open pidfd_getfd process_madvise process_vm_readv "
		  "process_vm_writev ptrace"},
	{.needs = FILTER_MULTIARCH, .names = "modify_ldt"},

	{.needs = FILTER_NEVER,
	 .names =
		 "acct add_key bpf clock_settime clock_settime64 delete_module fanotify_init fanotify_mark "
		 "finit_module init_module io_uring_enter io_uring_register io_uring_setup ioperm iopl "
		 "kexec_file_load kexec_load keyctl lookup_dcookie migrate_pages move_pages "
		 "open_by_handle_at quotactl quotactl_fd reboot request_key settimeofday stime swapoff "
		 "swapon sysfs syslog uselib userfaultfd ustat vhangup vm86 vm86old"},
};

const size_t filter_group_count = COUNT_OF(filter_groups);
