/*
 * Many launches, killed launches, and launches that fail anywhere. `make stress` sets STRESS, which
 * runs these at full size; otherwise each takes a seeded sample.
 */
#include <stdlib.h>

#include "harness/accounts.h"
#include "harness/desktop.h"
#include "harness/internet.h"

ROOT_SUITE(stress);

/* The kinds of launch in tests/scenarios/stress. */
#define PLAIN "bare rules every_rule hosts"
#define FILES "stage state outside landlock"
#define KEEPING "snapshot rescue image"
#define DESKTOP "desktop filter sound subuid sudo"

static int size_of(int full, int sample)
{
	return getenv("STRESS") ? full : sample;
}

static void start_desktop(void)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	desktop_start_sway();
	desktop_start_x11();
	desktop_start_session_bus("org.example.Echo");
	desktop_start_pulseaudio("");
}

static void run(const char *test, int size, const char *kinds)
{
	world_allow_more_time(size_of(240, 2));
	succeeds(
		format("parent reaper $SOURCE/tests/scenarios/stress %s %d %s", test, size, kinds));
}

static void fail_calls(const char *kinds)
{
	/* The dynamic loader's failures are not ours. */
	succeeds("cp $T/bin/fortify-static $T/bin/fortify");
	run("fail_calls", size_of(600, 5), kinds);
}

Test(stress, an_answer_to_a_trapped_call_fails_under_landlock)
{
	world_allow_more_time(4);
	succeeds("cp $T/bin/fortify-static $T/bin/fortify");
	succeeds(
		"ONLY_CALL=ioctl parent reaper $SOURCE/tests/scenarios/stress fail_calls 60 landlock");
}

Test(stress, launches_at_once)
{
	start_desktop();
	internet_create_with_echo();
	run("launch_at_once", size_of(40, 2), PLAIN " " FILES " " DESKTOP " secret");
}

Test(stress, launches_killed_at_any_moment)
{
	start_desktop();
	internet_create_with_echo();
	run("kill_launches", size_of(160, 3), PLAIN " " FILES " " DESKTOP " secret");
}

Test(stress, launches_on_a_desktop_or_as_another_uid_meet_a_failed_call)
{
	start_desktop();
	as_root("setcap cap_sys_ptrace=ep $T/bin/fault");
	fail_calls(DESKTOP);
}

Test(stress, a_snapshot_a_rescue_or_an_image_meets_a_kill)
{
	accounts_give_subuids();
	run("kill_launches", size_of(160, 3), KEEPING);
}

Test(stress, a_call_fails_with_a_snapshot_a_rescue_or_an_image)
{
	accounts_give_subuids();
	as_root("setcap cap_sys_ptrace=ep $T/bin/fault");
	fail_calls(KEEPING);
}

Test(stress, rescues_images_and_commits_run_at_once)
{
	accounts_give_subuids();
	run("launch_at_once", size_of(40, 2), "rescue image commit");
}

static void meet_kills_and_failed_calls(const char *kinds)
{
	run("kill_launches", size_of(160, 3), kinds);
	fail_calls(kinds);
}

Test(stress, a_guarded_commit_survives_a_kill_or_a_failed_call)
{
	meet_kills_and_failed_calls("commit");
}

Test(stress, so_does_one_without_fuse)
{
	succeeds("chmod 0 /dev/fuse");
	run("launch_at_once", size_of(40, 2), "commit");
	meet_kills_and_failed_calls("commit");
}

Test(stress, an_undo_that_is_cut_short_can_be_finished)
{
	meet_kills_and_failed_calls("undo");
}

Test(stress, a_server_meets_a_kill_or_a_failed_call)
{
	meet_kills_and_failed_calls("serve");
}

Test(stress, a_call_fails_under_rules)
{
	fail_calls("bare every_rule hosts");
}

Test(stress, a_call_fails_with_a_stage_a_state_a_host_command_or_landlock)
{
	fail_calls(FILES " apply");
}

Test(stress, a_call_fails_with_a_secret)
{
	internet_create_with_echo();
	fail_calls("secret");
}

/* The number of a call can differ between two runs, and then the command's own 0 comes back. */
Test(stress, a_lost_report_of_the_exit_does_not_pass_for_a_kill)
{
	prints("cp $T/bin/fortify-static $T/bin/fortify\n"
	       "for _ in {1..20}; do fault 0 0 0 fortify exec sleep .05 9>choices\n"
	       "last=$(awk '/vfork/ {init = $1} $1 == init && /sendmsg:EPERM/' choices | tail -n 1)\n"
	       "fault ${last% *} fortify exec sleep .05 9>failed 2>&1 || echo $?; done | sort -u",
	       "125\nfortify: the sandbox ended without saying why");
}

Test(stress, descriptors_or_processes_run_out)
{
	run("limit_resources", size_of(1, 8), "every_rule " FILES);
}

Test(stress, the_disk_runs_out)
{
	run("succeed_once", 1, "every_rule");
	for (int spare = 0; spare < 12; spare += size_of(1, 4)) {
		as_root(format(
			"mount -o remount,size=$(($(du -sk /var/tmp | cut -f1) + 4 * %d))k /var/tmp",
			spare));
		run("launch_once", 1, "every_rule");
		as_root(format(
			"mount -o remount,size=1g /var/tmp; mount -o remount,nr_inodes=$(($(df --output=iused /var/tmp | tail -n 1) + %d)) /var/tmp",
			spare));
		run("launch_once", 1, "every_rule");
		as_root("mount -o remount,nr_inodes=1m /var/tmp");
	}
	run("succeed_once", 1, "every_rule");
}
