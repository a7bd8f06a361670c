/* A shell inside feels like one outside. */
#include <unistd.h>

#include "harness/console.h"

SUITE(terminal);

#define INNER "inner> "
#define SAYS_UP "echo u\\p; "

static struct console *open_inner_shell(void)
{
	struct console *console = console_open();

	console_run(console, "fortify exec --env PS1=inner\\>\\  bash --norc", INNER);
	return console;
}

/* Bash restores the modes after some deaths, so they are looked at from a plain script. */
static void check_modes_survive(struct console *console, const char *launch, const char *keys)
{
	succeeds(format("cat >script <<'END'\ntrap : INT; before=$(stty -g) || exit\n%s\n"
			"[ $before = $(stty -g) ] && echo modes=kept. || echo modes=lost.\nEND",
			launch));
	console_type(console, "bash script\r");
	if (keys) {
		console_see(console, "up\r");
		console_type(console, keys);
	}
	console_see(console, "modes=");
	cr_expect_str_eq(console_see(console, "."), "kept", "%s", launch);
	console_see(console, PROMPT);
}

Test(terminal, it_is_private_and_has_a_name)
{
	struct console *console = open_inner_shell();

	console_run(console, "echo $(tty) $(ls /dev/pts) >/dev/tty", "/dev/pts/0 0 ptmx\r\n");
	console_run(console, "exit 3", "exit\r\n");
	console_see_status(console, 3);
}

Test(terminal, the_inner_shell_has_job_control)
{
	struct console *console = open_inner_shell();

	console_run(console, "sh -c '" SAYS_UP "read x; echo \\[$x]; exec sleep 600'", "up\r");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_see(console, INNER);
	console_run(console, "fg", "sleep 600");
	console_run(console, "text", "[text]");
	console_type(console, CTRL_C);
	console_see(console, INNER);
	console_run(console, "echo status=$?", "status=130");
}

Test(terminal, ctrl_c_reaches_the_handler_once)
{
	struct console *console = console_open();

	console_run(console,
		    "fortify exec sh -c 'trap \"n=\\$((n+1))\" INT; " SAYS_UP
		    "until [ $n ]; do sleep .02; done; sleep .3; echo got=$n; exit 9'",
		    "up\r");
	console_type(console, CTRL_C);
	console_see(console, "got=1");
	console_see_status(console, 9);
}

Test(terminal, ctrl_c_ends_a_loop_around_it)
{
	struct console *console = console_open();

	console_run(console,
		    "bash -c \"while :; do fortify exec sh -c '" SAYS_UP "exec sleep 600'; done\"",
		    "up\r");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
}

Test(terminal, ctrl_z_stops_the_job_and_fg_resumes_it)
{
	struct console *console = console_open();

	console_run(console, "fortify exec sh -c '" SAYS_UP "read x; echo \\[$x]'", "up\r");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_see_status(console, 148);
	console_run(console, "fg", "read x");
	console_run(console, "text", "[text]");
	console_see_status(console, 0);
}

Test(terminal, the_size_follows_the_window)
{
	struct console *console = console_open();

	console_run(console,
		    "fortify exec sh -c 'trap \"stty size; exit\" WINCH; stty size; "
		    "while :; do sleep .02; done'",
		    "24 80");
	console_resize(console, 50, 132);
	console_see(console, "50 132");
}

Test(terminal, in_the_background_it_writes_but_leaves_the_keyboard_alone)
{
	struct console *console = console_open();

	console_run(console, "set -b; fortify exec sh -c '" SAYS_UP "read x; echo \\[$x]' &",
		    "up\r");
	console_see(console, "Stopped");
	console_run(console, "echo $((6 * 7))", "42");
	console_run(console, "fg", "read x");
	console_run(console, "text", "[text]");
	console_see_status(console, 0);
}

Test(terminal, bg_lets_a_stopped_job_finish)
{
	struct console *console = console_open();

	/* Under dash, a Ctrl-Z between its vfork and exec would stop only the child. */
	console_run(console,
		    "fortify exec --ro . bash -c '" SAYS_UP
		    "until [ -e go ]; do sleep .02; done; echo $((6 * 7))'",
		    "up\r");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_run(console, "bg; touch go; wait", "42");
	console_see_status(console, 0);
}

Test(terminal, a_pager_after_it_keeps_the_keyboard)
{
	struct console *console = console_open();

	console_run(console, "fortify exec seq 1000000 | less", "23\r\n");
	console_type(console, " ");
	console_see(console, "46\r\n");
	console_type(console, "q");
	console_see_status(console, 0);
}

Test(terminal, a_pager_inside_gets_the_keyboard)
{
	struct console *console = console_open();

	console_run(console, "seq 1000 | fortify exec less", "23\r\n");
	console_type(console, " ");
	console_see(console, "46\r\n");
	console_type(console, "q");
	console_see_status(console, 0);
}

Test(terminal, only_terminals_are_replaced)
{
	struct console *console = console_open();

	console_run(console, "fortify exec sh -c 'read x; echo \"$x\"; tty >&2' >file", "\n");
	console_run(console, "text", "/dev/pts/0");
	console_see_status(console, 0);
	prints("od -An -c file | xargs -d '\\n' | tr -d ' '", "text\\n");
}

Test(terminal, all_output_arrives_before_it_returns)
{
	struct console *console = console_open();

	console_run(console, "fortify exec seq 100000", "\n99999\r\n100000\r\n");
}

Test(terminal, it_is_restored_on_every_way_out)
{
	struct console *console = console_open();

	check_modes_survive(console, "fortify exec stty raw -echo", NULL);
	check_modes_survive(console, "fortify exec no-such-program", NULL);
	check_modes_survive(console, "fortify exec --chdir /nowhere true", NULL);
	check_modes_survive(console, "fortify exec sh -c 'stty raw; kill -KILL $$'", NULL);
	check_modes_survive(console, "fortify exec sh -c 'echo up; exec sleep 600'", CTRL_C);
	check_modes_survive(console, "timeout --foreground .3 fortify exec sleep 600", NULL);
}

Test(terminal, closing_the_window_hangs_the_command_up)
{
	struct console *console = console_open();

	console_run(console,
		    "fortify exec --rw . sh -c 'trap \"touch hung-up; exit\" HUP; " SAYS_UP
		    "while :; do sleep .02; done'",
		    "up\r");
	close(console->master);
	eventually("test -e hung-up");
}

Test(terminal, new_session_has_no_controlling_terminal)
{
	struct console *console = console_open();

	console_run(console, "fortify exec sh -c 'echo $((6 * 7)) >/dev/tty'", "42");
	console_see_status(console, 0);
	console_run(console, "fortify exec --new-session sh -c 'echo >/dev/tty'", "No such device");
	console_see_status(console, 2);
	console_run(console, "fortify exec --new-session sh -c '" SAYS_UP "exec sleep 600'",
		    "up\r");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
}

Test(terminal, launches_side_by_side_leave_it_as_it_was)
{
	struct console *console = console_open();

	check_modes_survive(
		console,
		"fortify exec sleep $((300 * SLOWDOWN))e-3 </dev/tty & sleep $((100 * SLOWDOWN))e-3\n"
		"fortify exec sh -c 'stty -a; sleep $0' $((500 * SLOWDOWN))e-3 >inner",
		NULL);
	succeeds("grep ' icanon' inner");
}

Test(terminal, ctrl_c_reaches_a_calling_script_even_if_the_command_handles_it)
{
	struct console *console = console_open();

	succeeds("cat >script <<'END'\n"
		 "fortify exec sh -c 'trap \"exit 1\" INT; echo up; while :; do sleep .02; done'\n"
		 "touch went-on\nEND");
	console_run(console, "sh script", "up\r");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
	fails("ls went-on", "No such file");
}

Test(terminal, ctrl_c_for_an_inner_shells_job_spares_a_calling_script)
{
	struct console *console = console_open();

	console_run(console, "sh -c 'fortify exec --env PS1=inner\\>\\  bash --norc; exit 7'",
		    INNER);
	console_run(console, "sh -c '" SAYS_UP "exec sleep 600'", "up\r");
	/* Init is slow to look, as on a busy machine. */
	succeeds(
		"init=$(pgrep -P $(fortify ps --json | jq '.[0].pid') -x 'fortify(-reaper)?'); kill -STOP $init\n"
		"{ sleep 0.5; kill -CONT $init; } &>/dev/null &");
	console_type(console, CTRL_C);
	console_see(console, INNER);
	console_type(console, "exit\r");
	console_see_status(console, 7);
}

Test(terminal, a_child_in_a_pipeline_gets_its_line)
{
	struct console *console = console_open();

	console_run(console,
		    "fortify exec sh -c '" SAYS_UP
		    "exec timeout --foreground 600 head -1' | sed -u s/x/s/",
		    "up\r");
	console_run(console, "text", "test");
	console_see_status(console, 0);
}

Test(terminal, lines_and_ctrl_d_may_be_typed_ahead)
{
	struct console *console = console_open();

	console_run(console, SAYS_UP "until [ -e go ]; do sleep .02; done; fortify exec wc -c",
		    "up\r");
	console_type(console, "123456\r" CTRL_D);
	console_see(console, "123456");
	succeeds("touch go");
	console_see(console, "7\r");
	console_see_status(console, 0);
}

Test(terminal, other_writers_keep_their_carriage_returns)
{
	struct console *console = console_open();

	/* One write, since the echo of Enter takes another way and could fall between two. */
	succeeds("mkfifo go; cat >script <<'END'\nprintf 'a\\nb\\n' >&2; read -r _ <go\nEND");
	console_run(console,
		    "fortify exec --ro . sh -c 'echo u\\p; read -r _; . ./script' 2> >(cat)",
		    "up\r\n");
	console_run(console, "", "a\r\nb\r\n");
	succeeds("echo >go");
	console_see_status(console, 0);
}

Test(terminal, a_command_that_wants_bare_newlines_gets_them)
{
	struct console *console = console_open();

	console_run(
		console,
		"fortify exec sh -c 'echo u\\p; read -r _; stty -opost; printf \"a\\nb\\r\\n\"; stty opost; echo c; read -r _'",
		"up\r\n");
	console_run(console, "", "a\nb\r\nc\r\n");
	console_type(console, "\r");
	console_see_status(console, 0);
}

/* Under a script the command does not lead its group, to which a shell returns when it exits. */
Test(terminal, a_shell_that_a_script_starts_exits_cleanly)
{
	static const char *const ways[] = {"exec", "enter work", "exec --deny-exec 'git push'"};
	struct console *console = console_open();

	succeeds(START_WORK(""));
	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		console_run(console,
			    format("bash -c \"fortify %s -- env PS1=inner\\>\\  dash -i; exit\"",
				   ways[i]),
			    INNER);
		console_type(console, "exit 3\r");
		console_see(console, "exit 3\r\n");
		console_see_status(console, 3);
	}
	succeeds("fortify kill work");
}
