#include "proxy/guard/resume.h"

/* Other kernels have overwritten the first argument, and decided against a restart, by the stop. */
#if defined(__x86_64__)

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "base/fd.h"

enum {
	NATIVE_CODE_SEGMENT = 0x33,
	SYSCALL_INSTRUCTION_SIZE = 2,
	ERESTARTNOHAND = 514, /* The kernel's: EINTR if a handler runs, and otherwise a restart. */
	LARGEST_STATUS = 1 << 20,
};

struct resumed_write {
	pid_t pid;
	struct user_regs_struct cut; /* As the call would return now. */
	size_t asked;		     /* Of the call that is being made in its place. */
};

/* Begun again, a wait with a timeout would last too long. */
static bool waits_for_ever(const struct user_regs_struct *call)
{
	switch (call->orig_rax) {
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return (int)call->r10 < 0;
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return call->r10 == 0;
	case SYS_rt_sigtimedwait:
		return call->rdx == 0;
	case SYS_io_getevents:
		return call->r8 == 0;
	default:
		return call->orig_rax == SYS_semop;
	}
}

static bool lists_signal(const char *status, const char *field, int signal)
{
	const char *line = strstr(status, field);

	return line && strtoull(line + strlen(field), NULL, 16) >> (signal - 1) & 1;
}

static bool ignores(pid_t pid, int signal)
{
	AUTO_ARENA struct arena arena = {0};
	const char *status =
		fd_read_file(&arena, arena_format(&arena, "%d/status", pid), LARGEST_STATUS, NULL);

	if (!status)
		return false;
	if (signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH)
		return !lists_signal(status, "\nSigCgt:", signal);
	return lists_signal(status, "\nSigIgn:", signal);
}

static void *pointer(uint64_t address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool read_memory(pid_t pid, void *address, void *bytes, size_t size)
{
	return process_vm_readv(pid, &(struct iovec){.iov_base = bytes, .iov_len = size}, 1,
				&(struct iovec){.iov_base = address, .iov_len = size}, 1,
				0) == (ssize_t)size;
}

/* What is left of the buffer in which CALL was cut short. Empty if it was not, or is no write. */
static struct iovec find_rest(pid_t pid, const struct user_regs_struct *call)
{
	struct iovec buffers[IOV_MAX];
	struct msghdr list = {.msg_iov = pointer(call->rsi), .msg_iovlen = call->rdx};
	size_t done = call->rax;

	if (call->orig_rax == SYS_write || call->orig_rax == SYS_sendto)
		return (struct iovec){.iov_base = pointer(call->rsi + done),
				      .iov_len = call->rdx - done};
	if (call->orig_rax != SYS_writev &&
	    (call->orig_rax != SYS_sendmsg ||
	     !read_memory(pid, pointer(call->rsi), &list, sizeof(list))))
		return (struct iovec){0};
	if (list.msg_iovlen > IOV_MAX ||
	    !read_memory(pid, list.msg_iov, buffers, list.msg_iovlen * sizeof(*buffers)))
		return (struct iovec){0};
	for (size_t i = 0; i < list.msg_iovlen; done -= buffers[i++].iov_len)
		if (done < buffers[i].iov_len)
			return (struct iovec){.iov_base = (char *)buffers[i].iov_base + done,
					      .iov_len = buffers[i].iov_len - done};
	return (struct iovec){0};
}

/* Steps the tracee back to its system call instruction, to write REST with it. */
static bool write_rest(struct resumed_writes *writes, pid_t pid, const struct user_regs_struct *cut,
		       struct iovec rest)
{
	const bool sends = cut->orig_rax == SYS_sendto || cut->orig_rax == SYS_sendmsg;
	struct user_regs_struct next = *cut;

	next.rip -= SYSCALL_INSTRUCTION_SIZE;
	next.orig_rax = (uint64_t)-1;
	next.rax = sends ? SYS_sendto : SYS_write;
	next.rsi = (uintptr_t)rest.iov_base;
	next.rdx = rest.iov_len;
	next.r10 = cut->orig_rax == SYS_sendmsg ? cut->rdx : cut->r10;
	next.r8 = next.r9 = 0;
	if (rest.iov_len == 0 || (sends && (int)next.r10 & ~(MSG_NOSIGNAL | MSG_MORE)) ||
	    ptrace(PTRACE_SETREGS, pid, NULL, &next) < 0)
		return false;
	LIST_ADD(writes->arena, writes->open,
		 (struct resumed_write){.pid = pid, .cut = *cut, .asked = rest.iov_len});
	return true;
}

static void forget(struct resumed_writes *writes, struct resumed_write *write)
{
	*write = writes->open.items[--writes->open.count];
}

/* A thread that execs takes its leader's ID, and no one hears of that leader's end. */
static struct resumed_write *find(struct resumed_writes *writes, pid_t pid)
{
	struct user_regs_struct now;

	LIST_EACH(write, writes->open) {
		if (write->pid != pid)
			continue;
		if (ptrace(PTRACE_GETREGS, pid, NULL, &now) == 0 && now.rsp == write->cut.rsp)
			return write;
		forget(writes, write);
		break;
	}
	return NULL;
}

static void finish(struct resumed_writes *writes, struct resumed_write *write)
{
	ptrace(PTRACE_SETREGS, write->pid, NULL, &write->cut);
	forget(writes, write);
}

bool resume_at_signal(struct resumed_writes *writes, pid_t pid, int signal)
{
	struct resumed_write *write = find(writes, pid);
	struct user_regs_struct call;

	if (write)
		finish(writes, write);
	if (ptrace(PTRACE_GETREGS, pid, NULL, &call) < 0 || call.cs != NATIVE_CODE_SEGMENT)
		return false;
	if (call.rax == (uint64_t)-EINTR && waits_for_ever(&call)) {
		call.rax = (uint64_t)-ERESTARTNOHAND;
		ptrace(PTRACE_SETREGS, pid, NULL, &call);
	}
	/* A write raises these two itself, when it cannot go on. */
	if ((int64_t)call.rax <= 0 || signal == SIGPIPE || signal == SIGXFSZ)
		return false;

	const struct iovec rest = find_rest(pid, &call);

	return rest.iov_len > 0 && ignores(pid, signal) && write_rest(writes, pid, &call, rest);
}

/* If another signal has cut this part short, its own stop comes next. */
bool resume_at_call_stop(struct resumed_writes *writes, pid_t pid)
{
	struct resumed_write *write = find(writes, pid);
	struct __ptrace_syscall_info info = {0};

	if (!write || ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info) < 0)
		return false;
	if (info.op != PTRACE_SYSCALL_INFO_EXIT)
		return true;
	if (info.exit.rval > 0)
		write->cut.rax += (uint64_t)info.exit.rval;

	const struct resumed_write done = *write;

	finish(writes, write);
	return (size_t)info.exit.rval == done.asked &&
	       write_rest(writes, pid, &done.cut, find_rest(pid, &done.cut));
}

bool resume_give_up(struct resumed_writes *writes, pid_t pid)
{
	struct resumed_write *write = find(writes, pid);

	if (!write)
		return false;
	write->cut.orig_rax = (uint64_t)-1;
	finish(writes, write);
	return true;
}

#else

bool resume_at_signal(struct resumed_writes *writes, pid_t pid, int signal)
{
	return false;
}

bool resume_at_call_stop(struct resumed_writes *writes, pid_t pid)
{
	return false;
}

bool resume_give_up(struct resumed_writes *writes, pid_t pid)
{
	return false;
}

#endif
