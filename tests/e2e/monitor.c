/* --monitor */
#include "harness/shell.h"
#include "harness/world.h"

SUITE(monitor);

/* What fortify says of SCRIPT, with the test's directory left out. */
static void says(const char *options, const char *script, const char *expected)
{
	world_export("SCRIPT", script);
	prints(format("{ " EXEC
		      "--env T %s sh -c \"exec 2>&-; $SCRIPT\" 2>&1 || true; } | sed -n \"s|$T||g; s/^fortify: //p\"",
		      options),
	       expected);
}

Test(monitor, each_refused_path_is_said_once_with_its_rule_and_remedy)
{
	succeeds("mkdir closed; touch key kept closed/file ~/notes");
	says("--monitor=file --rw . --ro closed --hide key --protect kept",
	     "for twice in 1 2; do cat ~/notes key missing ~/missing /nowhere; echo >kept; echo >closed/new; echo >fine; done",
	     "refused /home/notes (not shared); add --ro /home/notes\n"
	     "refused /work/key (--hide key); leave that rule out\n"
	     "refused /work/kept (--protect kept); leave that rule out\n"
	     "refused /work/closed/new (read-only: --ro closed); add --rw /work/closed");
}

Test(monitor, links_and_removals_are_blamed_on_the_right_path)
{
	succeeds(
		"mkdir closed; touch closed/file ~/notes ~/other; ln -s ~/notes link; ln -s ~/notes closed/link");
	says("--monitor=file --rw . --ro closed",
	     "stat link >out; readlink link >out; mv link moved; touch -h moved; rm moved; unlink closed/file; unlink closed/link; readlink ~/other",
	     "refused /work/closed/file (read-only: --ro closed); add --rw /work/closed\n"
	     "refused /home/other (not shared); add --ro /home/other");
}

Test(monitor, a_name_beside_at_empty_path_is_seen)
{
	succeeds("touch ~/notes");
	says("--monitor=file --ro $T/bin", "files.py stat_with_empty_path_allowed ~/notes",
	     "refused /home/notes (not shared); add --ro /home/notes");
}

Test(monitor, a_look_at_a_name_in_a_share_stops_only_once)
{
	succeeds("touch file");
	prints(EXEC "--monitor=file --ro $T/bin --ro . files.py stops_for_each_lstat file", "1");
	prints(EXEC "--monitor=file --ro $T/bin --ro . files.py stops_for_each_lstat ./file", "2");
}

Test(monitor, a_look_that_can_leave_a_share_is_seen)
{
	const char *line = "refused /home/notes (not shared); add --ro /home/notes";

	succeeds("mkdir other; touch ~/notes; ln -s ~/notes link; ln -s ~ home");
	says("--monitor=file --ro .", "stat -L link", line);
	says("--monitor=file --ro .", "stat home/notes", line);
	says("--monitor=file --ro .", "cd; stat notes", line);
	says("--monitor=file --ro-at other ~", "cd; stat notes", line);
}

Test(monitor, a_directory_gets_one_line)
{
	succeeds(
		"mkdir -p ~/{.config/app/a,data,.ssh}; touch ~/{.config/app/{a/b,c},data/{1,2},.ssh/{key,config}}");
	says("--monitor=file",
	     "cat ~/.config/app/a/b ~/.config/app/c ~/data/1 ~/data/2 ~/.ssh/config",
	     "refused /home/.config/app/a/b (not shared); add --ro /home/.config/app\n"
	     "refused /home/data/1 (not shared); add --ro /home/data\n"
	     "refused /home/.ssh/config (not shared, and it may hold credentials); add --ro /home/.ssh/config");
}

Test(monitor, it_never_advises_to_share_the_home)
{
	succeeds("touch ~/old");
	says("--monitor=file --ro ~", "mkdir ~/.new; rm ~/old; touch ~",
	     "refused /home/.new (read-only: --ro /home); add --persist /home/.new\n"
	     "refused /home/old (read-only: --ro /home); add --persist /home/old\n"
	     "refused /home (read-only: --ro /home); share what it needs there by name");
}

Test(monitor, probes_and_caches_are_said_only_after_a_failure)
{
	const char *lines = "refused /home/notes (not shared); add --ro /home/notes\n"
			    "refused /home/.cache/app/a (not shared); add --ro /home/.cache/app";

	succeeds("mkdir -p ~/.cache/app; touch ~/notes ~/.cache/app/a");
	says("--monitor=file", "test -f ~/notes; cat ~/.cache/app/a; echo fortify: nothing",
	     "nothing");
	says("--monitor=file", "test -f ~/notes; cat ~/.cache/app/a", lines);
	succeeds(
		"fortify exec -v --monitor=file sh -c 'test -f ~/notes; true' 2>&1 | grep 'refused.*notes'");
}

Test(monitor, advice_spares_tokens_and_mixed_directories)
{
	succeeds("mkdir -p ~/.config lib/__pycache__; touch ~/.npmrc");
	says("--monitor=file --ro .", "echo >lib/__pycache__/a; cat ~/.npmrc; exec 3<~/.config",
	     "refused /home/.npmrc (not shared, and it may hold credentials); add --redact /home/.npmrc\n"
	     "refused /home/.config (not shared); share what it needs there by name");
}

Test(monitor, a_udp_address_is_said_only_after_a_failure)
{
	says("-q --monitor=net", "bash -c '</dev/udp/203.0.113.10/443'; echo fortify: nothing",
	     "nothing");
	says("-q --monitor=net", "bash -c '</dev/udp/203.0.113.10/443'; false",
	     "refused 203.0.113.10:443 (not allowed); add --allow-host 203.0.113.10:443");
}

Test(monitor, hosts_commands_and_calls_are_said)
{
	says("-q --monitor=net", "getent hosts good.test",
	     "refused good.test (not allowed); add --allow-host good.test");
	says("-q --monitor=net", "bash -c '</dev/tcp/203.0.113.10/80'",
	     "refused 203.0.113.10:80 (not allowed); add --allow-host 203.0.113.10:80");
	says("--monitor=exec --deny-exec 'git push' --deny-exec /usr/bin/dd",
	     "git push; git push; /usr/bin/dd",
	     "refused git push (--deny-exec 'git push'); add --allow-exec 'git push'\n"
	     "refused /usr/bin/dd (--deny-exec /usr/bin/dd); leave that rule out");
	says("--monitor=syscall --deny-syscall mkdir",
	     "attempt keyctl; attempt keyctl; attempt userns; attempt socket 40; mkdir a",
	     "refused keyctl (the system call filter); add --allow-syscall keyctl\n"
	     "refused unshare (the system call filter); add --userns\n"
	     "refused socket (the system call filter); add --allow-socket 40\n"
	     "refused mkdir (--deny-syscall mkdir); leave that rule out");
}

Test(monitor, the_command_sees_the_same_errors)
{
	world_export(
		"SCRIPT",
		"cat ~/notes key; touch /usr/new; git push; mkdir a; getent hosts good.test; echo $?\n"
		"for action in keyctl userns ptrace clone3 'socket 40' 'syscall 9999' 'ioctl 0x5412'; do attempt $action; done\n"
		"bash -c '</dev/tcp/203.0.113.10/80'; true");
	succeeds(
		"touch key ~/notes\n"
		"try() { " EXEC
		"--rw . --hide key --deny-exec 'git push' --deny-syscall mkdir \"$@\" sh -c \"exec 2>&1; $SCRIPT\"; }\n"
		"try >without; try --monitor >with; grep -c denied with; diff without with >&2");
}

Test(monitor, the_same_go_to_the_status_descriptor)
{
	prints("touch ~/notes\n" EXEC
	       "--monitor --status-fd 3 sh -c 'cat ~/notes; attempt keyctl' 3>events &>/dev/null\n"
	       "jq -r 'select(.subject // \"\" | test(\"notes|keyctl\")) | \"\\(.event) \\(.kind): \\(.rule)\"' events | sort",
	       "denied file: not shared\ndenied syscall: the system call filter");
	refuses("fortify exec --monitor=files true", "file,net,exec,syscall");
}

Test(monitor, a_link_through_proc_is_no_refusal)
{
	prints("ln -s /proc/self/mounts table; for way in --devel --nest -q; do\n"
	       "fortify exec $way --ro . --monitor sh -c 'cat table /dev/fd/0 >/dev/null' </dev/null 2>&1 | grep -c 'refused /proc' || true; done | uniq",
	       "0");
}
