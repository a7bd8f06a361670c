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
		filter_program built = {.items = (struct sock_filter *)filter_instructions +
						 variant->start,
					.count = variant->length};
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
	} calls[] = {
		{.name = "statmount", .number = 457},	 {.name = "listmount", .number = 458},
		{.name = "mseal", .number = 462},	 {.name = "setxattrat", .number = 463},
		{.name = "getxattrat", .number = 464},	 {.name = "listxattrat", .number = 465},
		{.name = "removexattrat", .number = 466}};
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
		cr_assert_eq(
			filter_compile_denials(
				&arena, FILTER_MULTIARCH,
				&(struct filter_calls){.denied = {.items = &number, .count = 1}},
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
