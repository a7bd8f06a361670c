/* This build, `fortify`, beside the last release, `released`. */
#include <signal.h>

#include "harness/accounts.h"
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

Test(compatibility, a_shim_of_another_version_is_refused)
{
	accounts_install_fsu();
	scenario("compatibility", "other_shims");
}
