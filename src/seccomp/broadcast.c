/* Refuses kill(-1), and new limits for init: either would end the sandbox. It is written by hand,
 * since libseccomp would take longer than the command. */
#include <errno.h>
#include <seccomp.h>

#include "seccomp/filter.h"
#include "seccomp/instructions.h"

static uint32_t number_of(uint32_t abi, const char *call)
{
	return abi ? (uint32_t)seccomp_syscall_resolve_name_arch(abi, call) : 0;
}

int filter_refuse_broadcast(unsigned int features)
{
	const uint32_t own = seccomp_arch_native();
	const uint32_t second = filter_second_abi(features);
	struct sock_filter steps[] = {
		LOAD(offsetof(struct seccomp_data, arch)),
		IF_EQUAL(own, 0, 3),
		LOAD(offsetof(struct seccomp_data, nr)),
		IF_EQUAL(SCMP_SYS(kill), 4, 0),
		IF_EQUAL(SCMP_SYS(prlimit64), 5, 12),
		LOAD(offsetof(struct seccomp_data, nr)),
		IF_EQUAL(number_of(second, "kill"), 1, 0),
		IF_EQUAL(number_of(second, "prlimit64"), 2, 9),
		/* kill() */
		LOAD(ARGUMENT(0)),
		IF_EQUAL((uint32_t)-1, 6, 7),
		/* prlimit(), with both halves of the pointer to the new limit */
		LOAD(ARGUMENT(0)),
		IF_EQUAL(1, 0, 5),
		LOAD(ARGUMENT(2)),
		IF_EQUAL(0, 0, 2),
		LOAD(ARGUMENT(2) ^ sizeof(uint32_t)),
		IF_EQUAL(0, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return filter_install(&(filter_program){.items = steps, .count = COUNT_OF(steps)}, 0);
}
