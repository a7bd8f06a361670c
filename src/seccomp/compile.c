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
#include "seccomp/filter.h"
#include "seccomp/names.h"

#define REFUSE SCMP_ACT_ERRNO(EPERM)
#define UNKNOWN SCMP_ACT_ERRNO(ENOSYS)

/* One program in the making. */
struct rules {
	struct arena *arena;
	unsigned int features;
	const struct filter_calls *calls;
	uint32_t action; /* For what is reported. */
	scmp_filter_ctx filter;
	filter_program common; /* A comparison and a return for each call_is_common(). */
};

typedef int rule_adder(struct rules *rules);

/* libseccomp translates to a second ABI by name, so it is not told of calls that it may not know.
 */
static int add_rule(struct rules *rules, uint32_t action, int call)
{
	if (call == CALL_UNKNOWN)
		return -ENOSYS;
	if (!call_is_common(call))
		return seccomp_rule_add(rules->filter, action, call, 0);
	LIST_ADD(rules->arena, rules->common,
		 (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
	LIST_ADD(rules->arena, rules->common,
		 (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action));
	return 0;
}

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
static int refuse_families(scmp_filter_ctx filter, int call, uint64_t allowed)
{
	unsigned int family = AF_UNSPEC;

	allowed |= 1 << AF_UNIX | 1 << AF_INET | 1 << AF_INET6 | 1 << AF_NETLINK;
	for (; allowed; allowed >>= 1, family++)
		if (!(allowed & 1))
			TRY(refuse_if(filter, call, SCMP_A0(SCMP_CMP_EQ, family)));
	return refuse_if(filter, call, SCMP_A0(SCMP_CMP_GE, family));
}

uint32_t filter_second_abi(unsigned int features)
{
	if (!(features & FILTER_MULTIARCH))
		return 0;
	if (seccomp_arch_native() == SCMP_ARCH_X86_64)
		return SCMP_ARCH_X86;
	return seccomp_arch_native() == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM : 0;
}

/* The rules that are added afterwards hold for it too. */
static int add_second_abi(struct rules *rules)
{
	const uint32_t abi = filter_second_abi(rules->features);

	return abi ? seccomp_arch_add(rules->filter, abi) : 0;
}

static int add_argument_rules(struct rules *rules)
{
	const struct filter_calls *calls = rules->calls;
	scmp_filter_ctx filter = rules->filter;

	/*
	 * For the native ABI only. The 32-bit C library goes through socketcall, which keeps the
	 * family where no filter can read it; libseccomp would refuse every socket there.
	 */
	TRY(refuse_families(filter, SCMP_SYS(socket), calls->allowed_families));
	TRY(refuse_families(filter, SCMP_SYS(socketpair), calls->allowed_families));
	TRY(add_second_abi(rules));
	TRY(refuse_if(filter, SCMP_SYS(ioctl), int_equal(1, TIOCSTI)));
	TRY(refuse_if(filter, SCMP_SYS(ioctl), int_equal(1, TIOCLINUX)));
	/* Every other kind of namespace takes a capability, which only this kind can give. */
	if (!(rules->features & FILTER_USERNS)) {
		TRY(refuse_if(filter, SCMP_SYS(clone), bits_set(0, CLONE_NEWUSER)));
		TRY(refuse_if(filter, SCMP_SYS(unshare), bits_set(0, CLONE_NEWUSER)));
	}
	return 0;
}

static bool is_allowed(const struct filter_calls *calls, int number)
{
	LIST_EACH(call, calls->allowed)
		if (*call == number)
			return true;
	return false;
}

static int add_call_rules(struct rules *rules)
{
	TRY(add_second_abi(rules));
	for (size_t i = 0; i < filter_group_count; i++) {
		text_list names = text_split(rules->arena, filter_groups[i].names, " ");
		uint32_t action =
			filter_groups[i].needs & ~rules->features ? REFUSE : SCMP_ACT_ALLOW;

		LIST_EACH(name, names)
			if (!is_allowed(rules->calls, call_number(*name)))
				TRY(add_rule(rules, action, call_number(*name)));
	}
	LIST_EACH(call, rules->calls->allowed)
		TRY(add_rule(rules, SCMP_ACT_ALLOW, *call));
	return 0;
}

/* Where socketcall hides the family, no 32-bit socket can be opened at all. */
static int add_denials(struct rules *rules)
{
	const struct filter_calls *calls = rules->calls;

	TRY(add_second_abi(rules));
	LIST_EACH(call, calls->denied)
		TRY(add_rule(rules, REFUSE, *call));
	for (unsigned int family = 0; family < 64; family++)
		if (calls->denied_families >> family & 1)
			TRY(filter_deny_family(rules->filter, family));
	return 0;
}

/*
 * A listener's answer outranks a tracer's, so the command could let a call pass with one of its
 * own. Where ours is a listener, the kernel gives the same error itself.
 */
static int add_report_rules(struct rules *rules)
{
	TRY(add_second_abi(rules));
	LIST_EACH(call, rules->calls->allowed)
		TRY(add_rule(rules, rules->action, *call));
	return seccomp_rule_add(rules->filter, SCMP_ACT_ERRNO(EBUSY), SCMP_SYS(seccomp), 2,
				int_equal(0, SECCOMP_SET_MODE_FILTER),
				bits_set(1, SECCOMP_FILTER_FLAG_NEW_LISTENER));
}

static int add_choice(struct rules *rules, const struct role_choice *choice)
{
	struct scmp_arg_cmp tests[COUNT_OF(choice->tests)];
	unsigned int count = 0;

	for (; count < COUNT_OF(tests) && choice->tests[count].mask; count++)
		tests[count] = SCMP_CMP(choice->tests[count].argument, SCMP_CMP_MASKED_EQ,
					choice->tests[count].mask, choice->tests[count].value);
	return seccomp_rule_add_array(rules->filter, SCMP_ACT_ALLOW, call_number(choice->call),
				      count, tests);
}

/* Its features are the role's variant. */
static int add_role_rules(struct rules *rules)
{
	const struct role *role = &roles[rules->features - FILTER_ROLES];
	text_list names =
		text_split(rules->arena,
			   arena_format(rules->arena, "%s %s", role_basic_calls, role->calls), " ");

	rules->features = 0;
	LIST_EACH(name, names)
		TRY(add_rule(rules, SCMP_ACT_ALLOW, call_number(*name)));
	for (const struct role_choice *choice = role->choices; choice && *choice->call; choice++)
		TRY(add_choice(rules, choice));
	return 0;
}

/* Its features are the variant. */
static int add_seal_rules(struct rules *rules)
{
	const unsigned int seals = rules->features - FILTER_SEALS;

	rules->features = seals & SEAL_MULTIARCH ? FILTER_MULTIARCH : 0;
	TRY(add_second_abi(rules));
	return filter_add_seals(rules->filter, seals);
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

/* Whatever these do not answer goes on to libseccomp's program. */
static void append_common_calls(const struct rules *rules, filter_program *program)
{
	const uint32_t native = seccomp_arch_native();
	const uint32_t second = filter_second_abi(rules->features);
	const struct sock_filter start[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second ? second : native, 1, 0),
		BPF_STMT(BPF_JMP | BPF_JA, rules->common.count + 1),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};

	for (size_t i = 0; rules->common.count > 0 && i < COUNT_OF(start); i++)
		LIST_ADD(rules->arena, *program, start[i]);
	LIST_EACH(step, rules->common)
		LIST_ADD(rules->arena, *program, *step);
}

static int append_program(struct rules rules, uint32_t otherwise, rule_adder *add_rules,
			  filter_program *program)
{
	__attribute__((cleanup(release))) scmp_filter_ctx filter = seccomp_init(otherwise);

	if (!filter)
		return -ENOMEM;
	rules.filter = filter;
	TRY(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, UNKNOWN));
	TRY(add_rules(&rules));
	append_common_calls(&rules, program);
	return export_to(rules.arena, filter, program);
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

void filter_append_reporting(struct arena *arena, const filter_program *program, uint32_t action,
			     filter_program *joined)
{
	LIST_EACH(step, *program) {
		LIST_ADD(arena, *joined, *step);
		if (step->code == (BPF_RET | BPF_K) && step->k == REFUSE)
			joined->items[joined->count - 1].k = action;
	}
	continue_where_allowed(joined);
}

int filter_compile_calls(struct arena *arena, unsigned int features,
			 const struct filter_calls *calls, filter_program *program)
{
	return append_program((struct rules){.arena = arena, .features = features, .calls = calls},
			      UNKNOWN, add_call_rules, program);
}

static int compile_and_join(struct arena *arena, unsigned int features,
			    const struct filter_calls *calls, filter_program *program)
{
	const uint32_t abis[] = {seccomp_arch_native(), filter_second_abi(features), 0};
	filter_program by_number = {0};

	TRY(append_program((struct rules){.arena = arena, .features = features, .calls = calls},
			   SCMP_ACT_ALLOW, add_argument_rules, program));
	continue_where_allowed(program);
	TRY(filter_compile_calls(arena, features, calls, &by_number));
	return filter_fold(arena, &by_number, abis, program);
}

static int report(int result, struct error *err)
{
	errno = -result;
	return errno ? error_errno(err, "cannot compile the system call filter") : 0;
}

int filter_compile(struct arena *arena, unsigned int features, const struct filter_calls *calls,
		   filter_program *program, struct error *err)
{
	if (features >= FILTER_SEALS)
		return report(append_program((struct rules){.arena = arena, .features = features},
					     SCMP_ACT_ALLOW, add_seal_rules, program),
			      err);
	if (features >= FILTER_ROLES && roles[features - FILTER_ROLES].keeps_rights)
		return 0;
	if (features >= FILTER_ROLES)
		return report(append_program((struct rules){.arena = arena, .features = features},
					     REFUSE, add_role_rules, program),
			      err);
	return report(compile_and_join(arena, features, calls, program), err);
}

int filter_compile_denials(struct arena *arena, unsigned int features,
			   const struct filter_calls *calls, filter_program *program,
			   struct error *err)
{
	return report(
		append_program((struct rules){.arena = arena, .features = features, .calls = calls},
			       SCMP_ACT_ALLOW, add_denials, program),
		err);
}

int filter_compile_reports(struct arena *arena, unsigned int features,
			   const struct filter_calls *calls, uint32_t action,
			   filter_program *program, struct error *err)
{
	return report(append_program((struct rules){.arena = arena,
						    .features = features,
						    .calls = calls,
						    .action = action},
				     SCMP_ACT_ALLOW, add_report_rules, program),
		      err);
}
