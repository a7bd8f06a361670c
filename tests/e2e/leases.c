/* Changes to the host last as long as they are needed, and no longer. */
#include <signal.h>

#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(leases);

#define STATE "getfacl -pn $XDG_RUNTIME_DIR/wayland-1; xhost"
#define GRANTS "{ " STATE "; } | grep -oE '(user:|#)36553[0-9]' | sort | xargs"
#define SHARING " --wayland-mode direct --x11-mode shared "

static const char *start_desktop(void)
{
	accounts_give_subuids();
	desktop_start_sway();
	desktop_start_x11();
	return succeeds(STATE);
}

static pid_t launch(const char *name, int identity)
{
	pid_t launcher = background(name, format("exec fortify exec --identity %d" SHARING
						 "sh -c 'echo up; exec sleep 600'",
						 identity));

	eventually(format("grep up $T/%s.log", name));
	return launcher;
}

static void end(pid_t launcher, int number)
{
	kill(launcher, number);
	world_wait(launcher, "the launcher");
}

Test(leases, a_grant_lasts_until_its_last_holder_exits)
{
	const char *before = start_desktop();
	pid_t first = launch("first", 1);
	pid_t second = launch("second", 1);
	pid_t other = launch("other", 2);

	end(first, SIGTERM);
	prints(GRANTS, "#365533 #365534 user:365533 user:365534");
	end(second, SIGTERM);
	prints(GRANTS, "#365533 user:365533");
	succeeds("getfacl $XDG_RUNTIME_DIR/wayland-1 | grep mask::rwx");
	end(other, SIGTERM);
	prints(STATE ";" LIST_STORE, before);
}

Test(leases, the_next_command_cleans_up_after_a_kill_and_spares_the_living)
{
	start_desktop();
	launch("living", 2);
	end(launch("killed", 1), SIGKILL);
	prints(GRANTS, "#365533 #365534 user:365533 user:365534");
	prints("env -i $T/bin/fortify explain >/dev/null; " GRANTS, "#365533 user:365533");
}

Test(leases, the_last_holder_also_undoes_what_a_killed_one_left_in_its_way)
{
	const char *before = start_desktop();
	const pid_t living = launch("living", 2);

	end(launch("killed", 1), SIGKILL);
	end(living, SIGTERM);
	prints(STATE, before);

	const pid_t first =
		background("first", "exec fortify exec --rw . --protect deep/a sleep 600");
	const pid_t second =
		background("second", "exec fortify exec --rw . --protect deep/b sleep 600");

	eventually("fortify ps --json | jq -e 'length == 2'; ls deep/a deep/b");
	end(first, SIGKILL);
	end(second, SIGTERM);
	prints("ls -A; echo clean", "clean");
}

Test(leases, a_failure_halfway_rolls_back)
{
	const char *before = start_desktop();

	refuses("XAUTHORITY=/dev/null fortify exec --identity 1" SHARING "true",
		"does not let you in");
	prints(STATE, before);
	refuses("fortify exec --identity 1" SHARING "--chdir /nowhere true", "/nowhere");
	prints(STATE, before);
}

Test(leases, what_was_there_before_stays)
{
	start_desktop();

	const char *before =
		succeeds("setfacl -m u:365534:r,u:77:x,m::rx $XDG_RUNTIME_DIR/wayland-1\n"
			 "xhost +SI:localuser:#365534 >/dev/null; " STATE);

	succeeds("fortify exec --identity 1" SHARING "foot true");
	prints(STATE, before);
}

Test(leases, a_mask_that_keeps_others_out_is_not_widened)
{
	start_desktop();

	const char *before = succeeds("setfacl -m u:77:rw,m::r $XDG_RUNTIME_DIR/wayland-1; " STATE);

	refuses("fortify exec --identity 1" SHARING "true", "would also let in others");
	prints(STATE, before);
}

Test(leases, clean_up_follows_no_link)
{
	start_desktop();
	end(launch("killed", 1), SIGKILL);
	prints("cd $XDG_RUNTIME_DIR; rm wayland-1; touch ~/file; setfacl -m u:365534:rw ~/file\n"
	       "ln -s ~/file wayland-1; fortify exec true; getfacl -pn ~/file | grep 365534",
	       "user:365534:rw-");
}

Test(leases, the_callers_own_uid_needs_none)
{
	const char *before = start_desktop();

	background("own", "fortify exec" SHARING "sh -c 'echo up; exec sleep 600'");
	eventually("grep up $T/own.log");
	prints(STATE "; fortify show --json $(fortify ps --json | jq -r .[].id) | jq .leases[]",
	       before);
}

Test(leases, the_store_is_hidden_and_must_be_the_callers)
{
	start_desktop();
	succeeds("fortify exec --rw /var/tmp touch /var/tmp/other");
	fails("fortify exec --rw-at /var /v touch /v/tmp/fortify-$UID/lease-forged", "");
	fails("fortify exec --rw /var/tmp mv /var/tmp/fortify-$UID /var/tmp/away", "busy");
	refuses("fortify exec --rw /var/tmp/fortify-$UID true", "own store");
	as_root("chmod 777 /var/tmp/fortify-4242");
	refuses("fortify exec --identity 1" SHARING "true",
		"not a directory that only you can write to");
	succeeds("fortify exec" SHARING "true");
	prints("fortify doctor | grep -c 'store.*only you can write to'", "1");
}

Test(leases, a_store_whose_name_another_user_has_taken_gets_a_number)
{
	as_root("install -d -o 77 -m 777 /var/tmp/fortify-4242{,.1}");
	succeeds(START_WORK("--rw . --rw /var/tmp --protect absent"));
	prints("fortify doctor | grep -c 'store.*/var/tmp/fortify-4242.2$'", "1");
	fails("fortify enter work ls /var/tmp/fortify-4242.2", "Permission denied");
	as_root("rmdir /var/tmp/fortify-4242{,.1}");
	succeeds(
		"sleep .05; fortify enter work mkdir -m 700 /var/tmp/fortify-4242.1; fortify kill work");
	eventually("[ ! -e absent ]");
}

Test(leases, an_unfinished_record_goes_and_a_newer_versions_stays)
{
	world_need_root();
	prints("mkdir -m 700 /var/tmp/fortify-$UID; cd /var/tmp/fortify-$UID\n"
	       "mkdir ~/made\n"
	       "echo '{\"vers' >lease-torn; echo '{\"version\": 2}' >lease-newer\n"
	       "echo '{\"version\":1,\"kind\":\"directory\",\"earlier\":-1,\"path\":\"'$HOME/made'\"}' >lease-1\n"
	       "fortify exec true; ls lease*; ls -A ~",
	       "lease-newer");
}

Test(leases, an_entry_takes_no_right_away_that_a_group_gives)
{
	accounts_allow_sudo();
	as_root("install -d -o tester -g guest -m 770 team team/sub");
	prints("fortify exec " SUDO
	       " --rw team --ro team/sub --chdir team touch new; ls team | xargs",
	       "new sub");
}

Test(leases, what_the_user_changes_meanwhile_stands)
{
	accounts_allow_sudo();
	succeeds("mkdir -m 750 closed opened; mkdir closed/sub opened/sub");

	pid_t launcher =
		background("holder", "exec fortify exec " SUDO " --ro closed/sub --ro opened/sub "
				     "sh -c 'echo up; exec sleep 600'");

	eventually("grep up $T/holder.log");
	succeeds("chmod 700 closed; setfacl -m u:guest:rwx opened");
	refuses("fortify exec " SUDO " --ro closed/sub true", "would also let in others");
	end(launcher, SIGTERM);
	prints("stat -c %a closed; getfacl opened | grep guest", "700\nuser:guest:rwx");
}

Test(leases, a_sweep_that_cannot_see_the_uid_leaves_the_record)
{
	const char *before = start_desktop();

	end(launch("killed", 1), SIGKILL);
	prints("unshare -Uc fortify explain >/dev/null; fortify exec true; " STATE, before);
}

Test(leases, a_frozen_server_is_given_up_on)
{
	const char *before = start_desktop();
	const char *server = succeeds("tr -d ' ' </tmp/.X7-lock");

	refuses(format("kill -STOP %s; fortify exec --identity 1" SHARING "true", server),
		"X server has not answered");
	prints(format("kill -CONT %s; " STATE, server), before);
}
