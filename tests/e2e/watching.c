/* Command rules and --monitor change nothing that the command sees. */
#include <stdlib.h>

#include "harness/console.h"

SUITE(watching);

#define RULE "--deny-exec 'git push' "

static const char *const watchers[] = {RULE, "-q --monitor=exec,syscall ",
				       "--monitor=syscall --deny-syscall keyctl " RULE};

Test(watching, no_signal_interrupts_a_watched_call)
{
	const int count = 100000 / world_slowdown();

	prints(format(EXEC RULE "watched exec %d", count), "0");
	prints(format(EXEC "--monitor watched chdir %d 2>/dev/null", count), "0");
}

/* `make stress` runs these two at full size. */
Test(watching, dash_starts_and_changes_directory_every_time)
{
	const int count = getenv("STRESS") ? 100000 : 1500 / world_slowdown();

	world_allow_more_time(getenv("STRESS") ? 10 : 1);
	prints(format("fortify exec " RULE
		      "sh -c 'for i in $(seq %d); do dash -c \": & exec /bin/true\" || echo failed; done; echo done'",
		      count),
	       "done");
	prints(format("fortify exec --monitor dash -c 'for i in $(seq %d); do true & cd /usr || echo failed; done; echo done' 2>/dev/null",
		      count),
	       "done");
}

Test(watching, with_devel_a_debugger_works_and_explain_names_the_price)
{
	prints(EXEC "--devel " RULE "sh -c 'sleep 9 & exec attempt trace $!'", "ok");
	exits("fortify exec --devel " RULE "sh -c 'git push'", 126, "git refused by");
	exits("fortify exec --devel " RULE "git push", 126, "cannot run git: refused by");
	exits("fortify exec --devel --kill-on-exec id sh -c 'id; sleep 999'", 137,
	      "the sandbox is killed");
	exits(EXEC "--devel --monitor --deny-syscall sendmsg --deny-syscall mkdir mkdir a", 1,
	      "refused mkdir");
	prints("fortify explain --devel " RULE "| grep -c EINTR", "1");
	prints("fortify explain --allow-syscall ptrace --monitor | grep -c EINTR", "1");
	prints("fortify explain --devel | grep -c EINTR || :; fortify explain " RULE
	       "| grep -c EINTR || :",
	       "0\n0");
}

Test(watching, where_ptrace_is_taken_rules_hold_and_the_price_is_said)
{
	exits("strace -fo /dev/null fortify exec " RULE "sh -c 'git push'", 126, "git refused by",
	      "ptrace is refused here, or in use already");
}

Test(watching, processes_their_numbers_and_their_tracer_look_the_same)
{
	const char *look = "sh -c 'ps -eo pid=,ppid=,comm=; grep TracerPid /proc/$$/status'";
	const char *plain = succeeds(format("setsid -w fortify exec %s", look));

	for (size_t i = 0; i < COUNT_OF(watchers); i++)
		prints(format("setsid -w fortify exec %s %s", watchers[i], look), plain);
}

Test(watching, stops_and_signals_work_as_without_it)
{
	const char *script =
		"bash -c 'kill -STOP 1 2>&-; sleep 99 & kill -STOP $!; until grep -qi \"state:.t\" /proc/$!/status; do :; done\n"
		"kill -CONT $!; kill $!; wait $!; echo $?'";
	struct console *console = console_open();

	for (size_t i = 0; i < COUNT_OF(watchers); i++)
		prints(format("fortify exec %s %s", watchers[i], script), "143");
	console_run(console, "fortify exec " RULE "sh -c 'echo u\\p; read x; echo \\[$x]'", "up\r");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_see(console, PROMPT);
	console_run(console, "fg", "read x");
	console_run(console, "text", "[text]");
	console_see_status(console, 0);
}

#ifdef __x86_64__
Test(watching, an_ignored_signal_does_not_end_an_endless_wait)
{
	prints(EXEC "watched wait", "ok");
	prints(EXEC RULE "watched wait", "ok");
}

Test(watching, nor_does_it_cut_a_write_short)
{
	const char *each =
		"sh -c 'for call in write writev send sendmsg; do watched ignoring $call; watched handling $call; done' | xargs";
	const char *expected = "whole short whole short whole short whole short";

	prints(format(EXEC "%s", each), expected);
	for (size_t i = 0; i < COUNT_OF(watchers); i++)
		prints(format(EXEC "%s%s", watchers[i], each), expected);
}
#endif

Test(watching, the_commands_own_filters_neither_lift_it_nor_gain_a_tracer)
{
	prints(EXEC "watched listener", "ok");
	prints(EXEC "watched own-trace", "ENOSYS");
	prints(EXEC "watched untraced echo ran", "ran");
	for (size_t i = 0; i < COUNT_OF(watchers); i++) {
		prints(format(EXEC "%s watched listener", watchers[i]), "EBUSY");
		prints(format(EXEC "%s watched own-trace", watchers[i]), "ENOSYS");
		prints(format(EXEC "%s watched untraced echo ran", watchers[i]), "ENOSYS");
	}
}

Test(watching, it_needs_no_proc_inside)
{
	succeeds("ln -s /usr/bin/uname u; fortify exec --ro . --proc none ./u -r");
	exits("fortify exec --ro . --proc none --deny-exec 'uname -r' bash -c 'exec -a x ./u -r'",
	      126, "refused");
}
