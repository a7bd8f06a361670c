#include "ns/filter.h"

#include "base/kernel.h"

int filter_load(unsigned int features, struct error *err)
{
	const struct filter_variant *variant = &filter_variants[features];
	struct sock_fprog program = {
		.len = (unsigned short)variant->length,
		.filter = (struct sock_filter *)&filter_instructions[variant->start],
	};

	if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) < 0)
		return error_errno(err, "cannot load the system call filter");
	return 0;
}
