/* Files that would give the caller's rights to whoever runs them on the host. */
#include "harness/accounts.h"
#include "harness/kernel.h"

SUITE(setuid);

Test(setuid, nor_under_the_guard_or_without_namespaces)
{
	scenario("setuid", "no_call_sets_the_bits --monitor");
	scenario("setuid", kernel_has(KERNEL_TRUNCATE_RULE, "")
				   ? "no_call_sets_the_bits --engine landlock"
				   : "nor_where_openat2_is_closed --engine landlock");
}

Test(setuid, the_refusal_names_the_option)
{
	succeeds("touch file");
	fails("fortify exec --rw . chmod u+s file", "add --allow-setuid");
	fails("fortify exec --rw . sh -c 'true; install -m 4755 file copy'", "add --allow-setuid");
	fails(EXEC "--rw . --monitor files.py chmod 2755 file", "add --allow-setuid");
	prints("fortify exec --rw . sh -c 'chmod 755 file; exit 4755' || echo quiet", "quiet");
}

Test(setuid, fortify_itself_does_without_openat2)
{
	succeeds("mkdir data; echo text >data/file");
	prints(EXEC
	       "--rw . fortify exec --engine landlock --ro data cat $PWD/data/file 2>/dev/null",
	       "text");
}
