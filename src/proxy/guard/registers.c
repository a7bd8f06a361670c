#include "proxy/guard/registers.h"

#include <elf.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ptrace.h>

#include <sys/uio.h>
#include <sys/user.h>

#include "base/error.h"

#if defined(__x86_64__)

int registers_refuse_call(pid_t pid, int error)
{
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) < 0)
		return -1;
	registers.orig_rax = (uint64_t)-1;
	registers.rax = (uint64_t)-error;
	return (int)ptrace(PTRACE_SETREGS, pid, NULL, &registers);
}

#elif defined(__aarch64__)

/* A 32-bit tracee has a shorter set. The result is in the first register of either. */
int registers_refuse_call(pid_t pid, int error)
{
	union {
		struct user_regs_struct wide;
		int32_t narrow;
	} registers;
	struct iovec all = {&registers, sizeof(registers)};

	if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &all) < 0)
		return -1;
	if (all.iov_len == sizeof(registers.wide))
		registers.wide.regs[0] = (uint64_t)-error;
	else
		registers.narrow = -error;
	if (ptrace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL,
		   &(struct iovec){&(int){-1}, sizeof(int)}) < 0)
		return -1;
	return (int)ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &all);
}

#else

int registers_refuse_call(pid_t pid, int error)
{
	errno = ENOSYS;
	return -1;
}

#endif
