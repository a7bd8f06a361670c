/*
 * The filter is two libseccomp programs, joined. The first refuses by argument and passes the rest
 * on; the second is the allow-list. In one program, allowing ioctl would override refusing TIOCSTI.
 */
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "ns/filter.h"

#define REFUSE SCMP_ACT_ERRNO(EPERM)
#define UNKNOWN SCMP_ACT_ERRNO(ENOSYS)

typedef int rule_adder(scmp_filter_ctx filter, unsigned int features);

static int refuse_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
	return seccomp_rule_add_array(filter, REFUSE, call, 1, &condition);
}

static struct scmp_arg_cmp bits_set(unsigned int argument, scmp_datum_t bits)
{
	return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, bits, bits);
}

/* The kernel reads these arguments as 32 bits wide, whatever the register's upper half holds. */
static struct scmp_arg_cmp int_equal(unsigned int argument, scmp_datum_t value)
{
	return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value);
}

/* Leaves AF_UNIX, AF_INET, AF_INET6 and AF_NETLINK. No namespace holds AF_VSOCK, for one. */
static int refuse_families(scmp_filter_ctx filter, int call)
{
	for (unsigned int family = AF_UNSPEC; family < AF_NETLINK; family++)
		if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
			TRY(refuse_if(filter, call, SCMP_A0(SCMP_CMP_EQ, family)));
	return refuse_if(filter, call, SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
}

/* The 32-bit ABI that --multiarch adds, or 0. */
static uint32_t second_abi(unsigned int features)
{
	if (!(features & FILTER_MULTIARCH))
		return 0;
	if (seccomp_arch_native() == SCMP_ARCH_X86_64)
		return SCMP_ARCH_X86;
	return seccomp_arch_native() == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM : 0;
}

/* The rules that are added afterwards hold for it too. */
static int add_second_abi(scmp_filter_ctx filter, unsigned int features)
{
	return second_abi(features) ? seccomp_arch_add(filter, second_abi(features)) : 0;
}

static int add_argument_rules(scmp_filter_ctx filter, unsigned int features)
{
	/*
	 * For the native ABI only. The 32-bit C library goes through socketcall, which keeps the
	 * family where no filter can read it; libseccomp would refuse every socket there.
	 */
	TRY(refuse_families(filter, SCMP_SYS(socket)));
	TRY(refuse_families(filter, SCMP_SYS(socketpair)));
	TRY(add_second_abi(filter, features));
	TRY(refuse_if(filter, SCMP_SYS(ioctl), int_equal(1, TIOCSTI)));
	TRY(refuse_if(filter, SCMP_SYS(ioctl), int_equal(1, TIOCLINUX)));
	/* Every other kind of namespace takes a capability, which only this kind can give. */
	if (!(features & FILTER_USERNS)) {
		TRY(refuse_if(filter, SCMP_SYS(clone), bits_set(0, CLONE_NEWUSER)));
		TRY(refuse_if(filter, SCMP_SYS(unshare), bits_set(0, CLONE_NEWUSER)));
	}
	return 0;
}

static int add_call_rules(scmp_filter_ctx filter, unsigned int features)
{
	AUTO_ARENA struct arena arena = {0};

	TRY(add_second_abi(filter, features));
	for (size_t i = 0; i < filter_group_count; i++) {
		text_list names = text_split(&arena, filter_groups[i].names, " ");
		uint32_t action = filter_groups[i].needs & ~features ? REFUSE : SCMP_ACT_ALLOW;

		LIST_EACH(name, names) {
			int call = seccomp_syscall_resolve_name(*name);

			if (call != __NR_SCMP_ERROR)
				TRY(seccomp_rule_add(filter, action, call, 0));
		}
	}
	return 0;
}

static int export_to(struct arena *arena, scmp_filter_ctx filter, filter_program *program)
{
	AUTO_CLOSE int file = memfd_create("filter", MFD_CLOEXEC);
	size_t size = 0;

	if (file < 0)
		return -errno;
	TRY(seccomp_export_bpf(filter, file));

	const char *bytes = lseek(file, 0, SEEK_SET) < 0
				    ? NULL
				    : fd_read_all(arena, file,
						  BPF_MAXINSNS * sizeof(struct sock_filter), &size);

	if (!bytes)
		return -errno;
	for (size_t offset = 0; offset < size; offset += sizeof(struct sock_filter)) {
		struct sock_filter instruction;

		memcpy(&instruction, bytes + offset, sizeof(instruction));
		LIST_ADD(arena, *program, instruction);
	}
	return 0;
}

static void release(scmp_filter_ctx *filter)
{
	seccomp_release(*filter);
}

static int append_program(struct arena *arena, unsigned int features, uint32_t otherwise,
			  rule_adder *add_rules, filter_program *program)
{
	__attribute__((cleanup(release))) scmp_filter_ctx filter = seccomp_init(otherwise);

	if (!filter)
		return -ENOMEM;
	TRY(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, UNKNOWN));
	TRY(add_rules(filter, features));
	return export_to(arena, filter, program);
}

static void continue_where_allowed(filter_program *program)
{
	for (size_t i = 0; i < program->count; i++) {
		struct sock_filter *instruction = &program->items[i];

		if (instruction->code == (BPF_RET | BPF_K) && instruction->k == SCMP_ACT_ALLOW)
			*instruction = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA,
								    program->count - i - 1);
	}
}

int filter_compile_calls(struct arena *arena, unsigned int features, filter_program *program)
{
	return append_program(arena, features, UNKNOWN, add_call_rules, program);
}

static int compile_and_join(struct arena *arena, unsigned int features, filter_program *program)
{
	const uint32_t abis[] = {seccomp_arch_native(), second_abi(features), 0};
	filter_program calls = {0};

	TRY(append_program(arena, features, SCMP_ACT_ALLOW, add_argument_rules, program));
	continue_where_allowed(program);
	TRY(filter_compile_calls(arena, features, &calls));
	return filter_fold(arena, &calls, abis, program);
}

int filter_compile(struct arena *arena, unsigned int features, filter_program *program,
		   struct error *err)
{
	errno = -compile_and_join(arena, features, program);
	return errno ? error_errno(err, "cannot compile the system call filter") : 0;
}
