#include "seccomp/filter.h"

#include "base/kernel.h"

int filter_install(const filter_program *program, unsigned int flags)
{
	struct sock_fprog whole = {.len = (unsigned short)program->count, .filter = program->items};

	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &whole);
}

int filter_choose(struct arena *arena, unsigned int features, const struct filter_calls *calls,
		  filter_program *program, struct error *err)
{
	const struct filter_variant *variant = &filter_variants[features];

	if (calls && (calls->allowed.count > 0 || calls->allowed_families))
		TRY(filter_compile(arena, features, calls, program, err));
	else
		*program = (filter_program){
			.items = (struct sock_filter *)&filter_instructions[variant->start],
			.count = variant->length};
	if (calls) {
		filter_answer_chown(arena, calls, program);
		filter_refuse_modes(arena, features, &calls->modes, program);
	}
	return 0;
}

int filter_load(unsigned int features, const struct filter_calls *calls, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	filter_program program = {0};

	TRY(filter_choose(&arena, features, calls, &program, err));
	if (filter_install(&program, 0) < 0)
		return error_errno(err, "cannot load the system call filter");
	return 0;
}
