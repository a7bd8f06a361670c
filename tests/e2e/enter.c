/* fortify enter */
#include <signal.h>
#include <sys/wait.h>

#include "harness/accounts.h"
#include "harness/console.h"
#include "harness/kernel.h"
#include "harness/shell.h"
#include "harness/world.h"

ROOT_SUITE(enter);

#define ENTER "fortify enter work "

Test(enter, it_has_the_restrictions_of_the_first_command)
{
	succeeds("echo secret >key; git init -q\n" START_WORK(
		"--rw . --hide key --env A=1 --deny-exec 'git status' --deny-syscall mkdir --pids 30"));
	prints("B=2 " ENTER
	       " sh -c 'echo $A ${B-unset}; [ $FORTIFY_SANDBOX = $0 ] && pwd | grep -c work' $(cat $T/id)",
	       "1 unset\n1");
	prints(ENTER "attempt userns; " ENTER
		     "grep -E 'CapEff|NoNewPrivs' /proc/self/status | cut -f2",
	       "EPERM\n0000000000000000\n1");
	succeeds("cat key; git status; mkdir made; " ENTER "git version");
	fails(ENTER "cat key", "Permission denied");
	fails(ENTER "mkdir other", "not permitted");
	exits(ENTER "git status", 126, "refused by --deny-exec");
	exits(ENTER "sh -c 'git status'", 126, "not permitted");
	fails(ENTER "sh -c 'for i in $(seq 40); do sleep 99 & done'", "fork");
}

Test(enter, it_counts_against_the_process_limit)
{
	succeeds(START_WORK("--pids 4") ENTER "true");
	background("first", "exec " ENTER "sleep 777");
	eventually("fortify show work | grep ' sleep 777'");
	refuses(ENTER "true", "--pids 4");
}

Test(enter, it_has_its_own_streams_status_and_signals)
{
	succeeds(START_WORK("--rw ."));
	prints("head -c 1M /dev/urandom >in; cat in | " ENTER "cat | cmp - in; " ENTER
	       "-- echo -n; echo same",
	       "same");
	exits(ENTER "sh -c 'echo said >&2; exit 7'", 7, "said");
	exits(ENTER "no-such-program", 127, "cannot run no-such-program");
	exits("cp /bin/true ~/tool; " ENTER "~/tool", 127, "fortify grant work --ro");
	refuses(ENTER "true <.", "it is a directory");
	exits(ENTER " sh -c 'trap \"exit 5\" TERM; touch up; sleep 99 & wait' &\n"
		    "until [ -e up ]; do sleep 0.02; done; kill $!; wait $!",
	      5, "");
	succeeds(ENTER "true");
}

Test(enter, its_command_dies_with_it_and_it_with_the_sandbox)
{
	succeeds(START_WORK(""));

	pid_t killed = background("killed", "exec " ENTER "sleep 777");
	pid_t ended = background("ended", "exec " ENTER "sleep 888");

	eventually(ENTER "pgrep -cf '^sleep (777|888)' | grep 2");
	kill(killed, SIGKILL);
	eventually("! " ENTER "pgrep -f '^sleep 777'");
	succeeds("fortify kill work");
	cr_expect_eq(world_wait(ended, "enter"), W_EXITCODE(143, 0));
}

Test(enter, it_has_a_terminal_with_job_control)
{
	struct console *console = console_open();

	succeeds(START_WORK("--env PS1='inner> ' --env SHELL=/bin/dash"));
	console_run(console, ENTER, "inner> ");
	console_run(console, "tty; echo $((6 * 7)); sleep 999", "42");
	eventually(ENTER "pgrep -f '^sleep 999'");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_run(console, "fg; exit 3", "sleep 999");
	eventually(ENTER "pgrep -r S -f '^sleep 999'");
	succeeds(ENTER "pkill -f '^sleep 999'");
	console_see_status(console, 3);
}

Test(enter, what_it_leaves_running_outlives_its_terminal)
{
	struct console *console = console_open();

	succeeds(START_WORK(""));
	console_run(console, ENTER "sh -c 'sleep 777 & sleep 0.1'; echo $((6 * 7))", "42");
	eventually(ENTER "pgrep -f '^sleep 777'");
}

Test(enter, a_process_on_its_way_in_is_closed_to_those_inside)
{
	succeeds(START_WORK("--devel"));
	prints(ENTER "sh -c 'sleep 9 & ls /proc/$!/fd/0 >/dev/null && echo open'", "open");
	fails(ENTER "sh -c 'ls /proc/$PPID/fd'", "Permission denied");
	fails(ENTER "sh -c 'cat /proc/$PPID/mem'", "Permission denied");
}

static void enter_and_grant(const char *method)
{
	succeeds(format(
		"mkdir -p ~/data; echo figures >~/data/file; touch ~/data/key\n" EXEC
		"--name work --detach --hide ~/data/key %s sh -c 'echo up >/dev/stdout; sleep 999'",
		method));
	prints(ENTER "sh -c 'echo in >/dev/stdout' | cat", "in");
	prints("fortify grant work --ro ~/data; " ENTER "cat ~/data/file", "figures");
	fails(ENTER "cat ~/data/key", "Permission denied");
	prints("ln -sfn data ~/link; fortify grant work --ro ~/link; " ENTER "cat ~/link/file",
	       "figures");
	eventually("grep up $(fortify show work --json | jq -r .log)");
	prints("fortify kill work; getfacl -ps ~; echo gone;" LIST_STORE, "gone");
}

Test(enter, the_owner_enters_and_grants_under_every_method)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	accounts_install_fsu();
	enter_and_grant(SUBUID);
	enter_and_grant(SUDO);
	enter_and_grant(FSU);
}

Test(enter, root_enters_and_grants_its_own)
{
	world_act_as_root();
	prints("mkdir -m 700 own; " START_WORK("") "fortify grant work --rw own; " ENTER
						   "touch $PWD/own/file; stat -c %u own/file",
	       "0");
}

Test(enter, no_one_else_is_obeyed)
{
	succeeds(START_WORK("") "ln /var/tmp/fortify-$UID/running/*.socket /var/tmp/leaked");
	prints("clients.py knock /var/tmp/leaked", "False");
	prints(EXEC "--rw /var/tmp clients.py knock /var/tmp/leaked", "True");
	cr_expect_str_eq(as_root("clients.py knock /var/tmp/leaked"), "True");
	refuses(EXEC "--rw /var/tmp --nest fortify grant work --rw ~", "");
	refuses("unshare -Uc " ENTER "true", "other namespaces");
	kernel_has(KERNEL_PEER_PIDFD, "--name other");
}

Test(enter, a_socket_that_a_sandbox_serves_is_not_entered)
{
	succeeds(START_WORK(""));
	background("forger", EXEC "--rw /var/tmp servers.py hold_control_socket /var/tmp/forged");
	eventually("attempt connect /var/tmp/forged | grep EPROTOTYPE");
	succeeds(ENTER
		 "true; mv /var/tmp/forged /var/tmp/fortify-$UID/running/$(cat $T/id).socket");
	refuses(ENTER "true", "other namespaces");
}

Test(enter, a_command_can_have_its_own_variables_and_directory)
{
	succeeds("mkdir sub; CI_OLD=old " START_WORK("--rw . --env CI_OLD --env KEPT=kept"));
	prints("CI_OLD=new CI_NEW=more MINE=mine OTHER=other fortify enter --env 'CI_*' --env MINE work "
	       "--env 'A=b c' --env ABSENT sh -c 'echo $CI_OLD $CI_NEW $MINE $A $KEPT ${OTHER-no} ${ABSENT-no}'",
	       "new more mine b c kept no no");
	prints("fortify enter work sh -c 'echo $CI_OLD ${A-no}'", "old no");
	prints("export SHELL=/mine; fortify enter --env '*' work printenv SHELL | grep -c mine || true\n"
	       "fortify enter --env SHELL work printenv SHELL",
	       "0\n/mine");
	prints("fortify enter --chdir /usr work pwd; cd sub; [ $(fortify enter work --chdir . pwd) = $PWD ]",
	       "/usr");
	refuses("fortify enter --chdir /absent work true", "cannot start in /absent");
	refuses("fortify enter --net work true", "unexpected argument --net");
}
