#include "seccomp/filter.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/kernel.h"

int filter_install(const filter_program *program, unsigned int flags)
{
	struct sock_fprog whole = {.len = (unsigned short)program->count, .filter = program->items};

	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &whole);
}

int filter_listen(const filter_program *program)
{
	const unsigned int listens = SECCOMP_FILTER_FLAG_NEW_LISTENER;
	/* Since Linux 5.19, a signal need not make a call fail once it has been received. */
	int listener = filter_install(program, listens | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);

	if (listener < 0 && errno == EINVAL)
		listener = filter_install(program, listens);
	/* Only quicker, and only since Linux 6.6. */
	if (listener >= 0)
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	return listener;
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
