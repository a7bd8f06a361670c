/*
 * Refuses to give a file a setuid or setgid bit. Shares are nosuid only inside: on the host, such a
 * file would give the caller's rights to whoever runs it. The instructions are written here, since
 * libseccomp cannot compare the arguments of a call that it does not know.
 */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "seccomp/filter.h"
#include "seccomp/instructions.h"
#include "seccomp/names.h"

enum {
	/* Where a jump leads, until the program's length is known. */
	NEXT = 0,
	CHECK = 253,
	UNKNOWN = 254,
	PASS = 255,
	MAKES_A_FILE = O_CREAT | (O_TMPFILE & ~O_DIRECTORY),
};

/* mkdir() is missing, since the kernel takes these bits out of its mode. */
static const struct mode_call {
	const char *name;
	unsigned int mode;
	unsigned int flags; /* The argument that says whether the mode counts; or 0. */
} mode_calls[] = {
	{.name = "openat", .mode = 3, .flags = 2},
	{.name = "open", .mode = 2, .flags = 1},
	{.name = "creat", .mode = 1},
	{.name = "chmod", .mode = 1},
	{.name = "fchmod", .mode = 1},
	{.name = "fchmodat", .mode = 2},
	{.name = "fchmodat2", .mode = 2},
	{.name = "mknod", .mode = 1},
	{.name = "mknodat", .mode = 2},
};

#define ADD(instruction) LIST_ADD(arena, *program, (struct sock_filter)instruction)

static void add_call(struct arena *arena, uint32_t abi, const struct mode_call *call,
		     filter_program *program)
{
	const int common = call_number(call->name);
	const int number = call_is_common(common)
				   ? common
				   : seccomp_syscall_resolve_name_arch(abi, call->name);

	if (number < 0)
		return;
	ADD(IF_EQUAL((uint32_t)number, NEXT, call->flags ? 4 : 2));
	if (call->flags) {
		ADD(LOAD(ARGUMENT(call->flags)));
		ADD(IF_ANY_BIT(MAKES_A_FILE, NEXT, PASS));
	}
	ADD(LOAD(ARGUMENT(call->mode)));
	ADD(IF_ANY_BIT(0, CHECK, CHECK));
}

/* What is added for one ABI ends in the check and its two answers. */
static void resolve_jumps(filter_program *program, size_t first)
{
	for (size_t i = first; i < program->count; i++) {
		uint8_t *jumps[] = {&program->items[i].jt, &program->items[i].jf};
		const size_t to_end = program->count - i - 1;

		for (size_t j = 0; j < COUNT_OF(jumps); j++)
			if (*jumps[j] >= CHECK)
				*jumps[j] =
					(uint8_t)(to_end -
						  (*jumps[j] == CHECK ? 3 : *jumps[j] == UNKNOWN));
	}
}

static void add_abi(struct arena *arena, uint32_t abi, const struct filter_modes *modes,
		    filter_program *program)
{
	const size_t first = program->count;

	ADD(LOAD(offsetof(struct seccomp_data, arch)));
	ADD(IF_EQUAL(abi, NEXT, PASS));
	ADD(LOAD(offsetof(struct seccomp_data, nr)));
	for (size_t i = 0; i < COUNT_OF(mode_calls); i++)
		add_call(arena, abi, &mode_calls[i], program);
	/* Its mode is out of sight. Programs fall back to openat(), as on an older kernel. */
	ADD(IF_EQUAL(SYS_openat2, modes->keeps_openat2 ? PASS : UNKNOWN, PASS));
	ADD(IF_ANY_BIT(modes->refused, NEXT, PASS));
	ADD(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
	ADD(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS));
	resolve_jumps(program, first);
}

void filter_refuse_modes(struct arena *arena, unsigned int features,
			 const struct filter_modes *modes, filter_program *program)
{
	filter_program whole = {0};

	if (!modes->refused)
		return;
	add_abi(arena, seccomp_arch_native(), modes, &whole);
	if (filter_second_abi(features))
		add_abi(arena, filter_second_abi(features), modes, &whole);
	LIST_EACH(step, *program)
		LIST_ADD(arena, whole, *step);
	*program = whole;
}

bool filter_call_sets_mode(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(mode_calls); i++)
		if (text_equal(name, mode_calls[i].name))
			return true;
	return false;
}
