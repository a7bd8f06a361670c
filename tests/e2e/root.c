/* A root caller, as is usual in CI. */
#include "harness/desktop.h"
#include "harness/kernel.h"
#include "harness/shell.h"

SUITE(root);

Test(root, the_command_is_root_only_inside)
{
	world_act_as_root();
	prints("fortify exec id -u", "0");
	succeeds("head -c1 /etc/shadow; test -w /proc/sys/kernel/core_pattern");
	fails("fortify exec cat /etc/shadow", "Permission denied");
	fails("fortify exec --ro /etc cat /etc/shadow", "Permission denied");
	fails("fortify exec --ro / cat /etc/shadow", "Permission denied");
	fails("fortify exec test -w /proc/sys/kernel/core_pattern", "");
	prints("setpriv --groups 0,42 fortify exec sh -c 'id -G; awk \"{print \\$2 != 0}\" "
	       "/proc/self/uid_map | uniq'",
	       "0\n1");
}

Test(root, the_paths_it_names_are_its_own)
{
	world_act_as_root();
	succeeds("mkdir -m 700 mine; echo text >mine/file; chmod 600 mine/file");
	prints("fortify exec --rw mine --chdir mine sh -c 'cat file; touch new'; stat -c %U mine/new",
	       "text\nroot");
	prints("fortify exec --rw . touch theirs; stat -c %U theirs", "tester");
	prints("fortify exec --home kept touch file; stat -c %U kept/file", "root");
}

Test(root, a_socket_or_device_in_a_closed_directory_can_be_shared)
{
	world_act_as_root();
	succeeds(
		"mkdir -m 700 mine theirs; chown tester theirs\n"
		"for place in mine theirs; do mknod -m 666 $place/zero c 1 5; mkfifo -m 666 $place/fifo; done");
	prints("for place in mine theirs; do\n"
	       "fortify exec --device $place/zero --ro $place/fifo test -c $PWD/$place/zero -a -p $PWD/$place/fifo\n"
	       "done; fortify exec --ro theirs/fifo test ! -r /etc/shadow; echo shared",
	       "shared");
	succeeds(START_WORK("") "fortify grant work --ro theirs/fifo\n"
				"fortify enter work test -p $PWD/theirs/fifo; fortify kill work");
	exits("setpriv --bounding-set -sys_admin fortify exec --ro mine/fifo test -p $PWD/mine/fifo",
	      0, "warning: the command stays the host's root");
}

Test(root, its_own_servers_are_reached_in_their_closed_directory)
{
	world_act_as_root();
	succeeds("chown -R root: ~ $XDG_RUNTIME_DIR");
	desktop_start_pulseaudio("");
	desktop_start_session_bus("org.freedesktop.Notifications");
	prints("for mode in full playback; do fortify exec --pulse-mode $mode pactl get-default-sink; done",
	       "null\nnull");
	succeeds(
		"fortify exec --dbus dbus-send --print-reply --dest=org.freedesktop.Notifications / org.example.Ping");
}

/* As under sudo -E. */
Test(root, so_are_a_users_servers)
{
	world_need_root();
	desktop_start_newer_sway();
	desktop_start_x11();
	desktop_start_pipewire();
	background(
		"bus",
		"sed 's|<policy context=\"default\">|&<allow user=\"root\"/>|' /usr/share/dbus-1/session.conf >$T/bus.conf\n"
		"exec dbus-daemon --nofork --config-file=$T/bus.conf --address=unix:path=$XDG_RUNTIME_DIR/bus");
	eventually("test -S $XDG_RUNTIME_DIR/bus");
	world_act_as_root();
	prints("for mode in full playback; do fortify exec --pulse-mode $mode pactl get-default-sink; done",
	       "null\nnull");
	succeeds("fortify exec --pipewire pw-cli info 0 | grep core.name");
	succeeds(
		"for mode in secure direct fd; do fortify exec --wayland-mode $mode foot true; done");
	succeeds("fortify exec --x11-mode shared xwd -root -out /dev/null");
	succeeds("fortify exec --dbus dbus-send --print-reply --dest=org.freedesktop.DBus / "
		 "org.freedesktop.DBus.GetId");
}

Test(root, standard_streams_can_be_reopened)
{
	world_act_as_root();
	prints("echo text | fortify exec sh -c 'cat /dev/stdin >/dev/stderr' 2>&1 | cat", "text");
}

Test(root, where_it_cannot_map_it_says_what_that_exposes)
{
	world_act_as_root();
	succeeds("mkdir plain; mount -t ramfs ramfs plain");
	succeeds("install -m 600 /etc/passwd /run/secret");
	prints("fortify exec --rw plain --ro /run sh -c 'head -c4 /run/secret; echo; grep CapEff "
	       "/proc/self/status | cut -f2' 2>said; grep -c '^fortify: warning: .*can read root' said;"
	       "wc -l <said",
	       "root\n0000000000000000\n1\n1");
	fails("fortify exec --rw plain cat /etc/shadow", "Permission denied");
	fails("fortify exec --rw plain test -w /proc/sys/kernel/core_pattern", "warning");
	succeeds("fortify explain --rw plain | grep '^warning: .*cannot ID-map'");
}

Test(root, a_share_on_a_tmpfs_is_mapped_where_the_kernel_can)
{
	world_act_as_root();
	succeeds("mkdir memory; mount -t tmpfs tmpfs memory");

	const char *launch = "fortify exec --rw memory echo ran";

	if (kernel_has(KERNEL_TMPFS_ID_MAPS, "--rw memory"))
		prints(launch, "ran");
	else
		exits(launch, 0, "warning: the command stays the host's root");
}

Test(root, a_container_without_sys_admin_gets_the_same_warning)
{
	world_act_as_root();
	exits("setpriv --bounding-set -sys_admin fortify exec --rw /run touch /run/new", 0,
	      "warning: the command stays the host's root");
}

Test(root, nothing_survives_a_kill_at_any_instant)
{
	world_act_as_root();
	prints(killer("fortify exec --rw . sh -c 'sleep 600 & sleep 600'"), "0");
}

Test(root, a_disguised_user_needs_no_warning)
{
	prints("unshare -Ur fortify exec id -u", "0");
}
