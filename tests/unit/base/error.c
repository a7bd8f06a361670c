#include "base/error.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>

Test(error, a_long_message_keeps_the_thing_and_the_cause)
{
	struct error err;

	errno = ENOENT;
	error_errno(&err, "cannot share %5000s", "x");
	cr_expect_eq(error_context(&err, "--ro"), -ENOENT);
	cr_expect_eq(strstr(err.text, "--ro: cannot share"), err.text);
	cr_expect_not_null(strstr(err.text, "x: No such file or directory"));
}
