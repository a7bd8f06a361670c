/* The namespaces, capabilities and filter of every process and thread of fortify's. */
#include "harness/accounts.h"
#include "harness/desktop.h"

ROOT_SUITE(confinement);

#define EVERY_HELPER                                                                               \
	"--name work --ro . --hide key --deny-exec 'git push' --monitor --allow-host a.test --status-fd 3 "
#define AGENT "fortify-agent shhsss cap_net_bind_service,cap_net_admin filter\n"
#define INSPECTOR "fortify-inspect hhhhhh - filter\n"
#define KEEPER "fortify-keeper sshhhh cap_dac_override,cap_sys_chroot,cap_sys_admin filter\n"
#define GUARD "fortify-guard sshsss cap_sys_ptrace filter\n"
#define ON_THE_HOST                                                                                \
	"fortify-relay hhhhhh - filter\n"                                                          \
	"fortify-resolve hhhhhh - filter\n"                                                        \
	"fortify-writer hhhhhh - filter\n"
#define GUEST "fortify ssssss - filter\n"
#define INIT "init ssssss - filter"

static void is_confined(const char *options, const char *expected)
{
	succeeds("touch key ~/notes; : >$T/launch.log");

	const pid_t launcher =
		background("launch", format("exec fortify exec " EVERY_HELPER
					    "%s sh -c 'cat $0; exec sleep 999' $PWD/key 3>&1",
					    options));

	eventually("grep '\"denied\".*/key' $T/launch.log");
	background("guest", "exec fortify enter work sleep 998");
	eventually("fortify enter work pgrep -fx 'sleep 998'");
	world_act_as_root();
	world_export("EXPECTED", expected);
	eventually(format("$SOURCE/tests/scenarios/audit %d | diff - <(echo \"$EXPECTED\")",
			  launcher));
	world_act_as_user();
	succeeds("fortify kill work");
}

Test(confinement, each_helper_has_only_what_it_needs)
{
	is_confined("", GUEST AGENT GUARD INSPECTOR KEEPER ON_THE_HOST INIT);
	is_confined("--devel", GUEST AGENT GUARD INSPECTOR KEEPER ON_THE_HOST INIT);
}

Test(confinement, so_it_is_under_another_uid)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	is_confined(SUBUID, GUEST AGENT GUARD INSPECTOR KEEPER ON_THE_HOST INIT);
	/* The first is the shim, which is that account's launcher. */
	is_confined(SUDO,
		    "fortify hhhhhh - open\n" GUEST AGENT GUARD INSPECTOR KEEPER ON_THE_HOST INIT);
}

Test(confinement, nothing_inside_shows_the_hosts_sockets)
{
	static const char *const options[] = {"", "--deny-exec 'git push'",
					      "--monitor=exec,syscall", "--host-port 1"};
	const char *count =
		"sh -c 'ls /proc/1/task; cat /proc/[0-9]*/task/*/net/tcp 2>&- | grep -c :1F91; true' | xargs";

	background("server", "exec python3 -m http.server -b 127.0.0.1 8081");
	eventually("grep :1F91 /proc/net/tcp");
	succeeds("fortify exec --net grep :1F91 /proc/1/net/tcp");
	for (size_t i = 0; i < COUNT_OF(options); i++)
		prints(format("for _ in {1..20}; do fortify exec %s %s; done | uniq", options[i],
			      count),
		       "1 0");
}

Test(confinement, so_do_the_sound_filter_and_its_dialer)
{
	desktop_start_pulseaudio("");

	const pid_t launcher =
		background("launch", "exec fortify exec --name work --pulse-mode record sleep 999");

	eventually("fortify enter work pactl info");
	world_act_as_root();
	prints(format("$SOURCE/tests/scenarios/audit %d | grep -E 'dial|sound'", launcher),
	       "fortify-dial hhhhhh - filter\nfortify-sound hhhhhh - filter");
}

Test(confinement, so_does_the_wayland_filter)
{
	desktop_start_older_sway();

	const pid_t launcher =
		background("launch", "exec fortify exec --name work --wayland sleep 999");

	eventually("fortify enter work foot true");
	world_act_as_root();
	prints(format("$SOURCE/tests/scenarios/audit %d | grep -E 'dial|wayland'", launcher),
	       "fortify-dial hhhhhh - filter\nfortify-wayland hhhhhh - filter");
}

Test(confinement, so_do_the_helpers_of_a_private_display)
{
	desktop_start_x11();

	const pid_t launcher =
		background("launch", "exec fortify exec --name work --x11 sleep 999");

	eventually("fortify enter work xwininfo -root");
	world_act_as_root();
	prints(format("$SOURCE/tests/scenarios/audit %d | grep -E 'bridge|dial|frame|x11'",
		      launcher),
	       "fortify-bridge hhhhhh - filter\nfortify-dial hhhhhh - filter\n"
	       "fortify-frame hhhhhh - filter\nfortify-x11 hhhhhh - filter");
}

/* REFUSED makes the sidecar log a refusal, of which fortify says SAID. */
static void has_a_log_reader(const char *options, const char *refused, const char *said)
{
	const pid_t launcher =
		background("launch", format("exec fortify exec --name work %s sleep 999", options));
	const char *attempt = format("fortify enter work %s || :", refused);

	eventually("fortify enter work true");
	prints(format("pgrep -c -P %d -x fortify-log || :", launcher), "0");
	succeeds(attempt);
	eventually(format("grep '%s' $T/launch.log", said));
	world_act_as_root();
	prints(format("$SOURCE/tests/scenarios/audit %d | grep log", launcher),
	       "fortify-log hhhhhh - filter");
	world_act_as_user();
	succeeds(format("pkill -KILL -P %d -x fortify-log", launcher));
	eventually("grep 'the rest of the log of .* is lost' $T/launch.log");
	succeeds(attempt);
}

Test(confinement, so_does_the_reader_of_the_bus_proxys_log)
{
	desktop_start_session_bus("org.example.A org.example.B");
	has_a_log_reader("--dbus-talk org.example.B --monitor=dbus",
			 "dbus-send --print-reply --dest=org.example.A / a.b.c",
			 "refused a call to org.example.A");
	succeeds("fortify enter work dbus-send --print-reply --dest=org.example.B / a.b.c");
}

Test(confinement, so_does_the_reader_of_the_gateways_log)
{
	has_a_log_reader("--allow-http 'GET a.test/open'", "curl -s a.test/closed",
			 "refused GET a.test.*/closed");
	prints("fortify enter work curl -so /dev/null -w '%{http_code}\\n' a.test/closed", "403");
}

static void dies_with(const char *helper, const char *options)
{
	const pid_t launcher =
		background("launch", format("exec fortify exec --name work %s sleep 999", options));

	eventually(format("fortify enter work true; pkill -KILL -P %d -x %s", launcher, helper));
	cr_expect_eq(world_wait(launcher, options), 125 << 8);
	succeeds(
		"grep 'has died' $T/launch.log; grep 'would no longer hold' $T/launch.log; rm $T/launch.log");
}

Test(confinement, the_sandbox_ends_with_a_helper_that_enforces_its_rules)
{
	succeeds("touch key");
	dies_with("fortify-guard", "--deny-exec 'git push'");
	dies_with("fortify-guard", "--deny-exec 'git push' --devel");
	dies_with("fortify-keeper", "--ro . --hide key");
}
