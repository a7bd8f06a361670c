#include "run/outlet.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"

/* Says who writes. No writer's filter allows getppid(). */
static int write_signed(const struct outlet *outlet, char tag, const char *line)
{
	const char *who = getpid() == *(const pid_t *)outlet->context ? "launcher"
			  : getppid() < 0			      ? "confined"
								      : "unconfined";
	char text[64];

	snprintf(text, sizeof(text), "%s %s; ", who, line);
	return fd_write_all(outlet->fd, text, strlen(text));
}

static void two_lines_give(const char *expected)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int reading = -1;
	const pid_t launcher = getpid();
	struct outlet outlet = {.write = write_signed, .context = &launcher};

	cr_assert_eq(fd_pipe(&reading, &outlet.fd), 0);
	outlet_add(&outlet, 0, "one");
	outlet_add(&outlet, 0, "two");
	outlet_drain(&outlet, false);
	close(outlet.fd);
	cr_expect_str_eq(fd_read_all(&arena, reading, 1024, NULL), expected);
}

Test(outlet, a_writer_that_cannot_be_confined_writes_nothing_and_no_line_is_lost)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	two_lines_give("confined one; confined two; ");
	cr_assert_eq(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOMEM), SCMP_SYS(seccomp), 0), 0);
	cr_assert_eq(seccomp_load(filter), 0);
	seccomp_release(filter);
	two_lines_give("launcher one; launcher two; ");
}
