/*
 * Answers chown for IDs that the user namespace does not have, where the kernel would say EINVAL.
 * These depend on the caller, and libseccomp would take longer than a launch, so the instructions
 * are written here.
 */
#include <errno.h>
#include <seccomp.h>
#include <sys/syscall.h>

#include "seccomp/filter.h"
#include "seccomp/instructions.h"

enum {
	MOST_GROUPS = 200, /* A jump reaches 255 instructions. With more, any group is ignored. */
	/* Where a jump leads, until the program's length is known. */
	NEXT = 0,
	IGNORE = 253,
	REFUSE = 254,
	PASS = 255,
};

#define UNCHANGED UINT32_MAX

#ifndef SYS_chown
#define SYS_chown SYS_fchown
#define SYS_lchown SYS_fchown
#endif

static uint32_t unless_denied(const struct filter_calls *calls, int number)
{
	LIST_EACH(call, calls->denied)
		if (*call == number)
			return INT32_MAX;
	return (uint32_t)number;
}

static uint8_t distance(uint8_t jump, size_t to_ignore)
{
	return jump < IGNORE ? jump : (uint8_t)(to_ignore + jump - IGNORE);
}

void filter_answer_chown(struct arena *arena, const struct filter_calls *calls,
			 filter_program *program)
{
	const struct filter_chown *chown = &calls->chown;
	const bool lists_groups = !chown->ignores_all && chown->groups.count <= MOST_GROUPS;
	const uint8_t other = chown->ignores_all ? IGNORE : chown->refuses_others ? REFUSE : PASS;
	filter_program whole = {0};

	if (other == PASS && chown->groups.count == 0)
		return;

	const struct sock_filter start[] = {
		LOAD(offsetof(struct seccomp_data, arch)),
		IF_EQUAL(seccomp_arch_native(), NEXT, PASS),
		LOAD(offsetof(struct seccomp_data, nr)),
		IF_EQUAL(unless_denied(calls, SYS_fchownat), 7, NEXT),
		IF_EQUAL(unless_denied(calls, SYS_chown), 2, NEXT),
		IF_EQUAL(unless_denied(calls, SYS_lchown), 1, NEXT),
		IF_EQUAL(unless_denied(calls, SYS_fchown), NEXT, PASS),
		/* The group goes to the index register, and the owner stays in the accumulator. */
		LOAD(ARGUMENT(2)),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		LOAD(ARGUMENT(1)),
		BPF_STMT(BPF_JMP | BPF_JA, 3),
		/* For fchownat() they come one later. */
		LOAD(ARGUMENT(3)),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		LOAD(ARGUMENT(2)),

		IF_EQUAL(UNCHANGED, 1, NEXT),
		IF_EQUAL(chown->uid, NEXT, other),
		BPF_STMT(BPF_MISC | BPF_TXA, 0),
		IF_EQUAL(UNCHANGED, PASS, NEXT),
		IF_EQUAL(chown->gid, PASS, chown->groups.count > 0 ? NEXT : other),
	};

	for (size_t i = 0; i < COUNT_OF(start); i++)
		LIST_ADD(arena, whole, start[i]);
	for (size_t i = 0; lists_groups && i < chown->groups.count; i++)
		LIST_ADD(arena, whole,
			 (struct sock_filter)IF_EQUAL(chown->groups.items[i], IGNORE,
						      i + 1 < chown->groups.count ? NEXT : other));
	for (size_t i = 0; i < whole.count; i++) {
		whole.items[i].jt = distance(whole.items[i].jt, whole.count - i - 1);
		whole.items[i].jf = distance(whole.items[i].jf, whole.count - i - 1);
	}
	LIST_ADD(arena, whole, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO));
	LIST_ADD(arena, whole,
		 (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
	LIST_EACH(step, *program)
		LIST_ADD(arena, whole, *step);
	*program = whole;
}
