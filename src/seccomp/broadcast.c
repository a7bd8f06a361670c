/* Refuses kill(-1). It is written by hand, since libseccomp would take longer than the command. */
#include <errno.h>
#include <seccomp.h>

#include "seccomp/filter.h"
#include "seccomp/instructions.h"

int filter_refuse_broadcast(unsigned int features)
{
	const uint32_t own = seccomp_arch_native();
	const uint32_t second = filter_second_abi(features);
	struct sock_filter steps[] = {
		LOAD(offsetof(struct seccomp_data, arch)),
		IF_EQUAL(own, 0, 2),
		LOAD(offsetof(struct seccomp_data, nr)),
		IF_EQUAL(SCMP_SYS(kill), 2, 5),
		LOAD(offsetof(struct seccomp_data, nr)),
		IF_EQUAL(second ? (uint32_t)seccomp_syscall_resolve_name_arch(second, "kill") : 0,
			 0, 3),
		LOAD(ARGUMENT(0)),
		IF_EQUAL((uint32_t)-1, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return filter_install(&(filter_program){.items = steps, .count = COUNT_OF(steps)}, 0);
}
