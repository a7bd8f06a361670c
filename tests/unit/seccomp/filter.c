#include "seccomp/filter.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#include "seccomp/names.h"

static uint32_t answer(const filter_program *program, uint32_t abi, int number)
{
	struct seccomp_data call = {.nr = number, .arch = abi, .args = {1}};
	uint32_t result = 0;

	if (filter_evaluate(program, &call, sizeof(call), &result) < 0)
		cr_assert_fail("the program cannot be evaluated");
	return result;
}

/* With harmless arguments, what was built in must answer as libseccomp's own program does. */
Test(filter, folding_changes_no_answer)
{
	const uint32_t abis[] = {SCMP_ARCH_X86_64, SCMP_ARCH_X86, SCMP_ARCH_AARCH64, SCMP_ARCH_ARM};
	const int starts[] = {-8, 0xf0000, 0x40000000};

	for (unsigned int features = 0; features < FILTER_VARIANTS; features++) {
		AUTO_ARENA struct arena arena = {0};
		const struct filter_variant *variant = &filter_variants[features];
		filter_program built = {(struct sock_filter *)filter_instructions + variant->start,
					variant->length};
		filter_program reference = {0};
		int differences = 0;

		cr_assert_eq(filter_compile_calls(&arena, features, &(struct filter_calls){0},
						  &reference),
			     0);
		for (size_t i = 0; i < COUNT_OF(abis) * COUNT_OF(starts) * 600; i++) {
			uint32_t abi = abis[i % COUNT_OF(abis)];
			size_t rest = i / COUNT_OF(abis);
			int number = starts[rest / 600] + (int)(rest % 600);

			differences +=
				answer(&built, abi, number) != answer(&reference, abi, number);
		}
		cr_expect_eq(differences, 0, "variant %u: %d", features, differences);
	}
}

/* The numbers are from the kernel's syscall tables. */
Test(filter, calls_newer_than_libseccomp_are_named_allowed_and_denied)
{
	static const struct {
		const char *name;
		int number;
	} calls[] = {{"statmount", 457},    {"listmount", 458},	 {"mseal", 462},
		     {"setxattrat", 463},   {"getxattrat", 464}, {"listxattrat", 465},
		     {"removexattrat", 466}};
	const uint32_t second =
		seccomp_arch_native() == SCMP_ARCH_X86_64 ? SCMP_ARCH_X86 : SCMP_ARCH_ARM;

	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		AUTO_ARENA struct arena arena = {0};
		int number = calls[i].number;
		filter_program plain = {0};
		filter_program wide = {0};
		filter_program denials = {0};
		struct error err;

		cr_expect_eq(call_number(calls[i].name), number);
		cr_expect_str_eq(call_name(&arena, second, number), calls[i].name);
		cr_assert_eq(filter_choose(&arena, 0, NULL, &plain, &err), 0);
		cr_assert_eq(filter_choose(&arena, FILTER_MULTIARCH, NULL, &wide, &err), 0);
		cr_assert_eq(filter_compile_denials(&arena, FILTER_MULTIARCH,
						    &(struct filter_calls){.denied = {&number, 1}},
						    &denials, &err),
			     0);
		cr_expect_eq(answer(&plain, seccomp_arch_native(), number), SCMP_ACT_ALLOW);
		cr_expect_eq(answer(&plain, second, number), SCMP_ACT_ERRNO(ENOSYS));
		cr_expect_eq(answer(&wide, second, number), SCMP_ACT_ALLOW);
		cr_expect_eq(answer(&denials, second, number), SCMP_ACT_ERRNO(EPERM));
	}
}

Test(filter, the_common_numbers_agree_with_libseccomp_where_it_knows_them)
{
	AUTO_ARENA struct arena arena = {0};
	int known = 0;

	for (int number = call_number("pidfd_send_signal"); call_is_common(number); number++) {
		int theirs = seccomp_syscall_resolve_name(call_name(&arena, 0, number));

		cr_expect(theirs < 0 || theirs == number, "%d is %d there", number, theirs);
		known += theirs == number;
	}
	cr_expect_geq(known, 15);
}

static bool helper_may(unsigned int variant, const char *name, uint64_t first, uint64_t third)
{
	struct seccomp_data call = {call_number(name), seccomp_arch_native(),
				    .args = {first, 0, third}};
	filter_program program = {0};
	uint32_t result = 0;
	struct error err;

	cr_assert_eq(filter_choose(NULL, variant, NULL, &program, &err), 0);
	cr_assert_eq(filter_evaluate(&program, &call, sizeof(call), &result), 0);
	return result == SCMP_ACT_ALLOW;
}

Test(filter, no_helper_can_start_signal_or_attach_and_few_can_write)
{
	static const char *const never[] = {
		"execve", "execveat",	       "clone",	    "clone3",	"kill",
		"tgkill", "pidfd_send_signal", "renameat2", "mprotect", "process_vm_writev",
		"ioctl"};
	static const char *const mounting[] = {"setns", "unshare", "mount"};

	for (unsigned int variant = FILTER_VARIANTS; variant < FILTER_SEALS; variant++) {
		const bool is_guard = variant == FILTER_GUARD;
		const bool changes_files = variant == FILTER_KEEPER || variant == FILTER_SWEEPER;

		cr_expect(helper_may(variant, "exit_group", 0, 0));
		for (size_t i = 0; i < COUNT_OF(never); i++)
			cr_expect_not(helper_may(variant, never[i], 0, 0), "%u: %s", variant,
				      never[i]);
		cr_expect_eq(helper_may(variant, "socket", AF_UNIX, 0), variant == FILTER_DIALER);
		for (size_t i = 0; i < COUNT_OF(mounting); i++)
			cr_expect_eq(helper_may(variant, mounting[i], 0, 0),
				     variant == FILTER_KEEPER);
		cr_expect_eq(helper_may(variant, "unlinkat", 0, 0), changes_files);
		cr_expect_eq(helper_may(variant, "openat", 0, O_WRONLY), changes_files);
		cr_expect_not(helper_may(variant, "ptrace", PTRACE_SEIZE, 0));
		cr_expect_not(helper_may(variant, "ptrace", PTRACE_POKEDATA, 0));
		cr_expect_eq(helper_may(variant, "ptrace", PTRACE_CONT, 0), is_guard);
		cr_expect_eq(helper_may(variant, "openat", 0, O_RDONLY),
			     is_guard || changes_files || variant == FILTER_RESOLVER);
		cr_expect_eq(helper_may(variant, "socket", AF_INET, 0),
			     variant == FILTER_RELAY || variant == FILTER_NETWORK_AGENT ||
				     variant == FILTER_RESOLVER || variant == FILTER_SEARCH);
	}
}

Test(filter, the_sound_filter_reaches_nothing_by_itself)
{
	cr_expect(helper_may(FILTER_DIALER, "connect", 0, 0));
	cr_expect(helper_may(FILTER_DIALER, "openat2", 0, 0));
	cr_expect_not(helper_may(FILTER_SOUND, "connect", 0, 0));
	cr_expect_not(helper_may(FILTER_SOUND, "openat2", 0, 0));
}
