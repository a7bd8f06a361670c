/* ps, show, kill, --name and --detach. */
#include <sys/wait.h>

#include "harness/shell.h"
#include "harness/world.h"

ROOT_SUITE(running);

Test(running, ps_lists_the_services_that_are_shared_and_not_those_only_tried)
{
	background("cups", "exec attempt listen $T/cups");
	eventually("test -S $T/cups");
	world_export("CUPS_SERVER", succeeds("echo $T/cups"));
	succeeds(START_WORK("--try wayland --try pulse --try tray --try print"));
	prints("fortify ps --json | jq -r '.[].shared[] | select(contains(\":\") | not)'", "print");
}

Test(running, ps_lists_a_tried_secret_if_the_sandbox_has_it)
{
	world_export("PRESENT", "a-value-that-is-long-enough");
	succeeds(START_WORK("--secret-try PRESENT=a.test --secret-try ABSENT=b.test"));
	prints("fortify ps --json | jq -r '.[].shared[]' | grep secret",
	       "secret-try:PRESENT=a.test");
}

#define LAUNCHER "$(fortify ps --json | jq .[0].pid)"

Test(running, a_workspace_takes_commands_and_grants_and_leaves_nothing)
{
	succeeds("mkdir ~/data; echo figures >~/data/file\n" START_WORK(
		"--rw . --protect absent") "fortify enter work sh -c 'sleep 777 >/dev/null 2>&1 & echo $! >watcher'");
	prints("fortify enter work sh -c 'kill -0 $(cat watcher) && ps -o args= $(cat watcher)'",
	       "sleep 777");
	fails("fortify enter work cat ~/data/file", "No such file");
	prints("fortify grant work --ro ~/data; fortify enter work cat ~/data/file", "figures");
	prints("pids=$(fortify show work --json | jq '.pid, .processes[].pid'); fortify kill work\n"
	       "ps -o stat= $pids | grep -v Z || true; fortify ps --json; ls; " LIST_STORE,
	       "[]\nwatcher");
}

Test(running, ps_has_an_aligned_table_and_json)
{
	succeeds(
		"fortify exec --name a-long-name --detach --rw . sh -c 'sleep 999' $'\\e[2J\\n\\xff' >id\n"
		"fortify exec --detach --net sleep 998");
	eventually("fortify ps | grep 998");
	prints("fortify ps | awk '{print $2, $6, index($0, $1 == \"ID\" ? \"COMMAND\" : \" \" $7 \" \") + ($1 != \"ID\")}' | sed \"s|$T||\" >table\n"
	       "cut -d' ' -f3 table | uniq | wc -l; cut -d' ' -f1,2 table",
	       "1\nNAME SHARED\na-long-name rw:/work\n- net");
	prints("fortify ps | wc -l; fortify ps | grep -c $'\\e' || true", "3\n0");
	prints("env -i $T/bin/fortify ps --json | jq -ac --arg id $(cat id) '.[0] | [.id == $id, .name, .uid, .command[3]]'",
	       "[true,\"a-long-name\",4242,\"\\u001b[2J\\n\\ufffd\"]");
}

Test(running, a_plain_launch_is_listed_under_its_launchers_pid)
{
	pid_t launcher = background("plain", "exec fortify exec sleep 999");

	eventually(format("[ " LAUNCHER " = %d ]", launcher));
	succeeds("fortify kill $(fortify ps --json | jq -r '.[0].id[:4]')");
	cr_expect_eq(world_wait(launcher, "the launcher"), W_EXITCODE(143, 0));
}

Test(running, the_dead_are_never_shown_and_their_names_are_free)
{
	succeeds(START_WORK("") "kill -9 " LAUNCHER);
	eventually("fortify ps --json | jq -e 'length == 0'");
	eventually("fortify ps; left=$(" LIST_STORE "); [ -z \"$left\" ]");
	refuses("fortify enter work true", "no running sandbox has the name or ID work");
	succeeds(START_WORK(""));
}

Test(running, a_record_that_names_a_living_pid_fools_no_one)
{
	prints(START_WORK(
		       "") "cd /var/tmp/fortify-$UID/running; cp $(cat $T/id) ~/copy; fortify kill work\n"
			   "mv ~/copy $(cat $T/id); ln $(cat $T/id) work.name; fortify ps --json",
	       "[]");
	succeeds(START_WORK(""));
}

Test(running, of_racing_launches_one_gets_the_name)
{
	prints("for i in $(seq 20); do { fortify exec --name one --detach sleep 999 || true; } >out$i 2>&1 & done; wait\n"
	       "grep -l 'a running sandbox has that name' out* | wc -l; fortify ps --json | jq length",
	       "19\n1");
	refuses("fortify exec --name ../x true", "not the name of a sandbox");
}

Test(running, show_has_the_policy_the_leases_and_the_processes)
{
	succeeds(
		"fortify exec --name work --detach --rw . --protect absent sh -c 'sleep 777; true'");
	eventually("fortify show work | grep -E '^ +[0-9]+ S     sleep 777'");
	prints("fortify show work --json | jq -c '.policy.protect, .leases[0].kind, (.processes | length)'\n"
	       "fortify show work | grep -cE -- '--protect absent|placeholder .*/absent'",
	       "[\"absent\"]\n\"placeholder\"\n3\n2");
}

Test(running, a_detached_command_writes_to_its_log_and_holds_nothing_of_the_callers)
{
	/* The pipes would never end otherwise. */
	succeeds(
		"{ fortify exec --name work --detach sh -c 'cat; echo out; echo err >/dev/stderr; sleep 999' 7>&1 | cat; } 2>&1 | cat");
	eventually("[ \"$(xargs <$(fortify show work --json | jq -r .log))\" = 'out err' ]");
	prints("pid=" LAUNCHER "; [ $(ps -o sid= $pid) = $pid ]; readlink /proc/$pid/cwd", "/");
}

Test(running, killing_the_callers_group_leaves_a_detached_sandbox_whole)
{
	succeeds(
		"setsid -w sh -c 'echo $$ >group; fortify exec --name work --detach --deny-exec \"git push\" --allow-host a.test sleep 999'");
	fails("kill -0 -- -$(cat group)", "No such process");
	prints("pgrep -l -P " LAUNCHER " ^fortify- | cut -d- -f2 | sort | xargs",
	       "agent guard keeper relay resolve");
}

Test(running, a_failed_start_is_reported_as_by_exec)
{
	exits("fortify exec --detach no-such-program", 127, "command not found");
	refuses("fortify exec --detach --ro /nowhere true", "/nowhere");
	refuses("fortify exec --detach --keep-fd 3 true", "not open");
	prints("fortify ps --json;" LIST_STORE, "[]");
}

Test(running, the_log_of_a_command_that_failed_is_kept)
{
	succeeds("fortify exec --name job --detach sh -c 'echo why; exit 3'");
	eventually("grep why /var/tmp/fortify-$UID/failed-job.log");
}

Test(running, kill_can_signal_and_ends_even_the_deaf_and_the_stopped)
{
	succeeds(
		"fortify exec --name work --detach --rw . sh -c 'trap \"touch got\" USR1; trap \"\" TERM; touch up; while :; do sleep 0.1; done'");
	eventually("ls up");
	succeeds("fortify kill work --signal USR1");
	eventually("ls got");
	refuses("fortify kill work --signal NOPE", "not a signal");
	succeeds("kill -STOP " LAUNCHER);
	refuses("fortify enter work true", "is stopped");
	exits("fortify show work", 0, "is stopped");
	eventually("fortify show work | grep 'S .*trap'");
	prints("fortify kill work; fortify ps --json", "[]");
}

Test(running, without_a_store_only_what_needs_none_runs)
{
	as_root("chmod 755 /var/tmp");
	prints("fortify exec echo ran; fortify ps --json", "ran\n[]");
	refuses("fortify exec --name work true", "make /var/tmp writable");
}
