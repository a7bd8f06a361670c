/* fortify behaves like the command itself: statuses, signals, pipes and lifetime. */
#include <signal.h>
#include <sys/wait.h>

#include "harness/shell.h"

SUITE(process);

Test(process, the_status_is_the_commands)
{
	exits("fortify exec sh -c 'exit 42'", 42, "");
	exits("fortify exec sh -c 'kill -TERM $$'", 128 + SIGTERM, "");
	exits("fortify exec sh -c 'kill -KILL $$'", 128 + SIGKILL, "");
	exits("fortify exec no-such-program", 127, "command not found");
	exits("touch plain; fortify exec --ro . ./plain", 126, "Permission denied");
	exits("fortify exec /usr", 126, "cannot run /usr");
}

Test(process, options_end_at_the_command)
{
	prints("fortify exec printf '%s|' --ro '' -- 'a b'; echo", "--ro||--|a b|");
}

Test(process, variables_directory_and_umask_reach_the_command)
{
	prints("B=mine fortify exec --env A=1=2 --env B --env UNSET --env HOME=/x "
	       "sh -c 'echo $A $B ${UNSET-unset} $HOME'",
	       "1=2 mine unset /x");
	prints("fortify exec --chdir /usr/bin pwd", "/usr/bin");
	refuses("fortify exec --chdir /nowhere pwd", "--chdir /nowhere", "No such file");
	prints("umask 027; fortify exec sh -c umask", "0027");
}

Test(process, a_signal_arrives_once_and_its_handler_finishes)
{
	const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGWINCH, SIGRTMIN + 1};

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		/* To the whole group, as a supervisor would send it. */
		pid_t launcher = background(
			format("%d", numbers[i]),
			format("exec fortify exec bash -c 'trap \"echo got; sleep .1; end=1\" %d; "
			       "echo up; until [ $end ]; do sleep .02; done; sleep .1; echo done; exit 3'",
			       numbers[i]));

		eventually(format("grep up $T/%d.log", numbers[i]));
		kill(-launcher, numbers[i]);
		cr_expect_eq(world_wait(launcher, "the launcher"), W_EXITCODE(3, 0));
		prints(format("xargs <$T/%d.log", numbers[i]), "up got done");
	}
}

Test(process, pipes_carry_every_byte)
{
	prints("head -c 5M /dev/urandom >data; cat data | fortify exec cat | cmp - data; echo same",
	       "same");
	prints("echo | fortify exec stat -Lc %F /dev/stdin /dev/stdout | xargs", "fifo fifo");
	prints("fortify exec sh -c 'echo out; echo err >/dev/stderr' 2>err; cat err", "out\nerr");
}

Test(process, a_pipe_ends_when_the_command_closes_it)
{
	prints("fortify exec --ro . sh -c 'exec >&-; until [ -e seen ]; do sleep .02; done' |"
	       "{ cat; touch seen; echo closed; }",
	       "closed");
	exits("fortify exec yes | head -n1", 128 + SIGPIPE, "");
}

Test(process, what_the_caller_ignored_blocked_or_closed_does_not_matter)
{
	prints("parent deaf fortify exec grep -E '^Sig(Blk|Ign)' /proc/self/status | cut -f2 | uniq",
	       "0000000000000000");
	exits("parent deaf fortify exec sh -c 'exit 5'", 5, "");
	prints("fortify exec --rw . sh -c 'cat && echo >&2 && echo fine >file' <&- >&- 2>&-; cat file",
	       "fine");
}

Test(process, the_thread_that_started_it_may_end)
{
	prints("parent thread fortify exec sh -c 'sleep .4; echo alive'", "alive");
}

Test(process, the_command_leads_a_group_only_if_it_would_outside)
{
	prints(EXEC "attempt setsid; :", succeeds("attempt setsid; :"));
	prints("set -m; " EXEC "attempt setsid; :", succeeds("set -m; attempt setsid; :"));
}

Test(process, orphans_are_reaped_and_nothing_is_left_to_the_caller)
{
	prints("fortify exec sh -c '(true &); sleep .2; ps -eo stat= | grep -c Z; sleep 600 &'",
	       "0");
	exits("fortify exec no-such-program", 127, "");
	refuses("fortify exec --chdir /nowhere true", "");
	cr_expect_eq(world_count_children(), 0);
	succeeds("sleep 600 &");
	cr_expect_eq(world_count_children(), 1);
}

Test(process, nothing_survives_a_kill_at_any_instant)
{
	prints(killer("fortify exec sh -c 'sleep 600 & sleep 600'"), "0");
	prints(killer("sh -c 'sleep 600 & sleep 600'"), "1");
}

Test(process, leftovers_get_sigterm_and_then_sigkill)
{
	prints("fortify exec sh -c \"(trap 'echo term' TERM; touch up; while :; do sleep .02; done) &"
	       " until [ -e up ]; do sleep .02; done\" 2>/dev/null",
	       "term");
	cr_expect_eq(world_count_children(), 0);
}

Test(process, linger_waits_for_leftovers_and_keeps_the_status)
{
	prints("fortify exec sh -c '(sleep 30; echo late) & echo first'", "first");
	prints("fortify exec --linger 5m sh -c '(sleep .3; echo late) & exit 4' || echo $?",
	       "late\n4");
	prints("fortify exec --linger 100ms sh -c 'sleep 600 &'; echo over", "over");
}
