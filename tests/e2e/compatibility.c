/* This build, `fortify`, beside the last release, `released`. */
#include <signal.h>
#include <sys/wait.h>

#include "harness/accounts.h"
#include "harness/console.h"
#include "harness/desktop.h"
#include "harness/internet.h"

static void set_up(void)
{
	world_need_built("released");
	world_create_as_root();
	as_root("install $SOURCE/build/released/fortify $T/bin/released");
}

TestSuite(compatibility, .init = set_up, .fini = world_destroy);

static void nothing_is_lost(const char *part)
{
	prints(format("$SOURCE/tests/compare_released.py %s released fortify", part),
	       "nothing lost");
}

Test(compatibility, every_command_takes_the_options_that_it_took)
{
	nothing_is_lost("options");
}

Test(compatibility, every_verb_works)
{
	nothing_is_lost("verbs");
}

Test(compatibility, every_profile_key_and_built_in_profile_remains)
{
	nothing_is_lost("profiles");
}

Test(compatibility, every_json_key_keeps_its_type)
{
	nothing_is_lost("json");
}

Test(compatibility, exit_statuses_keep_their_meaning)
{
	nothing_is_lost("statuses");
}

Test(compatibility, an_identity_keeps_its_home)
{
	accounts_give_subuids();
	scenario("compatibility", "identity_home");
}

Test(compatibility, a_state_opens_whole)
{
	accounts_give_subuids();
	scenario("compatibility", "states");
}

Test(compatibility, a_network_log_is_continued)
{
	internet_create();
	prints("for program in released fortify; do $program exec --allow-host good.test:7 --network-log log " GREET(
		       "good.test",
		       7) "; done >/dev/null\n"
			  "jq -c 'keys' log | sort | uniq -c | awk '$1 % 2 {print} END {print (NR > 0)}'",
	       "1");
}

/* A placeholder, an ACL entry, an entry in the X server's list, and the portals' directory. */
#define LEASING                                                                                    \
	" exec --identity 1 --rw . --protect absent --wayland-mode direct --x11-mode shared --dbus "
#define LEASED "ls -A; getfacl -pn $XDG_RUNTIME_DIR/wayland-1; xhost"
#define STATE LEASED "; ls -A $XDG_RUNTIME_DIR"

static const char *start_desktop(void)
{
	accounts_give_subuids();
	desktop_start_sway();
	desktop_start_x11();
	desktop_start_session_bus("");
	return succeeds("chmod 777 .; " STATE);
}

static pid_t hold_leases(const char *program)
{
	pid_t launcher = background(
		program, format("exec %s" LEASING "sh -c 'echo up; exec sleep 600'", program));

	eventually(format("grep -x up $T/%s.log", program));
	return launcher;
}

static void end(pid_t launcher, int number)
{
	kill(launcher, number);
	world_wait(launcher, "the launcher");
}

static void check_leases_stand(void)
{
	prints("{ " STATE "; } | grep -oE 'absent|(user:|#)365534|flatpak' | xargs",
	       "absent user:365534 #365534 flatpak");
}

Test(compatibility, the_leases_of_a_killed_release_are_undone)
{
	const char *before = start_desktop();

	end(hold_leases("released"), SIGKILL);
	check_leases_stand();
	prints("fortify exec true; " STATE "; " LIST_STORE, before);
}

Test(compatibility, a_shared_lease_lasts_until_its_last_holder_exits)
{
	const char *before = start_desktop();
	pid_t released = hold_leases("released");

	succeeds("fortify" LEASING "true");
	check_leases_stand();

	pid_t current = hold_leases("fortify");

	end(released, SIGTERM);
	check_leases_stand();
	end(current, SIGTERM);
	prints(STATE "; " LIST_STORE, before);
}

#define ENTER "$CLIENT enter work "

/* Has LAUNCHER start the sandbox "work", for CLIENT to control. */
static pid_t start_work(const char *launcher, const char *client)
{
	pid_t started = background(
		"work", format("exec %s exec --name work --rw . --protect absent --env A=inside "
			       "--deny-host other.test sh -c 'trap \"touch got\" USR1; touch up; "
			       "while :; do sleep 600 & wait; done'",
			       launcher));

	world_export("CLIENT", client);
	eventually("ls up");
	return started;
}

static void list_enter_and_kill(const char *launcher, const char *client)
{
	pid_t started = start_work(launcher, client);

	prints("$CLIENT ps --json | jq -r '.[] | .name, .pid, .command[0]'",
	       format("work\n%d\nsh", started));
	succeeds("$CLIENT ps | grep work");
	prints("$CLIENT show work --json | jq -c '.policy.protect, .leases[0].kind, .processes[1].command[0]'",
	       "[\"absent\"]\n\"placeholder\"\n\"sh\"");
	succeeds("$CLIENT show work | grep -- '--protect absent'");
	prints("echo in | " ENTER "sh -c 'cat; echo $A'", "in\ninside");
	exits(ENTER "sh -c 'echo said >&2; exit 7'", 7, "said");
	exits(ENTER "sh -c 'kill $$'", 143, "");
	exits(ENTER "no-such-program", 127, "cannot run no-such-program");
	exits(ENTER "/etc/passwd", 126, "cannot run /etc/passwd");
	exits(ENTER "sh -c 'trap \"exit 5\" TERM; touch in; sleep 600 & wait' &\n"
		    "until [ -e in ]; do sleep 0.02; done; kill $!; wait $!",
	      5, "");
	succeeds("$CLIENT kill work --signal USR1");
	eventually("ls got");
	succeeds("$CLIENT kill work");
	cr_expect_eq(world_wait(started, "the launcher"), W_EXITCODE(143, 0));
	prints("$CLIENT ps --json; " LIST_STORE, "[]");
}

static void enter_on_a_terminal(const char *launcher, const char *client)
{
	start_work(launcher, client);

	struct console *console = console_open();

	console_run(console, ENTER "sh -c 'stty size </dev/tty; read x; echo $A-$x; exit 3'",
		    "24 80");
	console_run(console, "typed", "inside-typed");
	console_see_status(console, 3);
	console_run(console, ENTER "sh -c 'echo $A; exec sleep 600'", "inside");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
	console_run(console, ENTER "no-such-program", "cannot run no-such-program");
	console_see_status(console, 127);
}

static void grant(const char *launcher, const char *client)
{
	internet_create();
	start_work(launcher, client);
	fails("mkdir ~/data; echo text >~/data/file; " ENTER "cat ~/data/file", "No such file");
	prints("$CLIENT grant work --ro ~/data; " ENTER "cat ~/data/file", "text");
	fails(ENTER "touch ~/data/new", "Read-only");
	succeeds("$CLIENT grant work --rw ~/data; " ENTER "touch ~/data/new; ls ~/data/new");
	fails(ENTER GREET("good.test", 7), "Name or service not known");
	prints("$CLIENT grant work --allow-host good.test:7; " ENTER GREET("good.test", 7), "hi");
	refuses("$CLIENT grant work --allow-host other.test:7", "other.test:7");
	fails("$CLIENT revoke work --allow-host good.test:7; " ENTER GREET("good.test", 7), "");
	prints("$CLIENT enter --env A=new --chdir / work sh -c 'echo $A $PWD'", "new /");
}

Test(compatibility, the_releases_sandbox_is_listed_entered_and_killed)
{
	list_enter_and_kill("released", "fortify");
}

Test(compatibility, the_releases_sandbox_is_entered_on_a_terminal)
{
	enter_on_a_terminal("released", "fortify");
}

Test(compatibility, the_releases_sandbox_takes_grants)
{
	grant("released", "fortify");
}

Test(compatibility, the_release_lists_enters_and_kills_ours)
{
	list_enter_and_kill("fortify", "released");
}

Test(compatibility, the_release_enters_ours_on_a_terminal)
{
	enter_on_a_terminal("fortify", "released");
}

Test(compatibility, the_release_grants_to_ours)
{
	grant("fortify", "released");
}
