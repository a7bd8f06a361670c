/* The launcher waits for no reader, peer, lock or file system. */
#include "harness/console.h"
#include "harness/portals.h"

ROOT_SUITE(stalls);

/* Root owns the server, and so passes on the signals that are written to $T/orders. */
static void mount_fuse(void)
{
	as_root("mkdir $T/fuse; install -d -o tester $T/behind; mkfifo -m 666 $T/orders");
	world_act_as_root();

	const pid_t server = background(
		"bindfs",
		"exec bindfs -f -o allow_other,attr_timeout=0,entry_timeout=0 $T/behind $T/fuse");

	background("orders",
		   format("while read -r signal; do kill -$signal %d; done <>$T/orders", server));
	world_act_as_user();
	world_export("SERVER", format("%d", server));
	eventually("mountpoint $T/fuse");
}

static void stalls_with_fuse(const char *call)
{
	mount_fuse();
	scenario("stalls", call);
}

Test(stalls, a_sandbox_that_ends_on_a_stalled_mount_holds_up_no_other)
{
	stalls_with_fuse("other_checkout TERM");
}

Test(stalls, nor_does_one_that_was_killed_there)
{
	stalls_with_fuse("other_checkout KILL");
}

Test(stalls, a_sandbox_on_a_stalled_mount_can_be_killed)
{
	stalls_with_fuse("kill_on_mount");
}

Test(stalls, the_monitor_gives_up_on_a_stalled_path)
{
	stalls_with_fuse("monitored_path");
}

Test(stalls, under_the_monitor_a_stalled_share_holds_only_who_uses_it)
{
	stalls_with_fuse("monitored_share");
}

Test(stalls, a_grant_of_a_stalled_path_holds_up_nothing_else)
{
	stalls_with_fuse("granted_path");
}

Test(stalls, a_stalled_log_holds_up_no_signal_and_loses_no_line)
{
	mount_fuse();
	as_root("mount --bind $T/fuse /var/tmp");
	scenario("stalls", "detached_log");
}

Test(stalls, nor_does_the_file_for_portals_hold_anything_up)
{
	portals_start();
	mount_fuse();
	succeeds("mkdir -p $XDG_RUNTIME_DIR/.flatpak");
	as_root("mount --bind $T/fuse $XDG_RUNTIME_DIR/.flatpak");
	scenario("stalls", "portal_instance");
}

Test(stalls, a_terminal_that_no_one_reads_holds_up_nothing)
{
	struct console *console = console_open();

	succeeds("git init -q");
	console_type(
		console,
		"touch settings; fortify exec -p ci --protect absent --protect settings --name work --linger 1h sh -c 'yes & sleep 999 & sleep 1'\r");
	eventually("fortify enter work pgrep -x yes");
	eventually("fortify enter work sh -c '! pgrep -fx \"sleep 1\"'");
	succeeds("git config -f settings a.b c");
	eventually("fortify enter work findmnt $PWD/settings");
	succeeds("timeout $((6 * SLOWDOWN)) fortify kill work; [ ! -e absent ]");
}
