/* What holds for every way to another UID. */
#include <signal.h>
#include <sys/wait.h>

#include "harness/accounts.h"
#include "harness/console.h"
#include "harness/desktop.h"

SUITE(other_uid);

/* Each test runs once for each method, with its options in $AS and the host's UID in $OTHER. */
#define FOR_EACH_METHOD(name)                                                                      \
	static void name(void);                                                                    \
	Test(other_uid, subuid_##name)                                                             \
	{                                                                                          \
		choose(accounts_give_subuids, SUBUID, "365534", name);                             \
	}                                                                                          \
	Test(other_uid, sudo_##name)                                                               \
	{                                                                                          \
		choose(accounts_allow_sudo, SUDO, "4343", name);                                   \
	}                                                                                          \
	Test(other_uid, fsu_##name)                                                                \
	{                                                                                          \
		choose(accounts_install_fsu, FSU, "1070001", name);                                \
	}                                                                                          \
	static void name(void)

static void choose(void (*prepare)(void), const char *options, const char *uid, void (*test)(void))
{
	prepare();
	world_export("AS", options);
	world_export("OTHER", uid);
	test();
}

FOR_EACH_METHOD(the_uid_differs_only_on_the_host)
{
	prints("mkdir -m 777 open; fortify exec $AS --rw open --chdir open sh -c 'id -u; touch new'\n"
	       "[ $(stat -c %u open/new) = $OTHER ]",
	       "4242");
}

FOR_EACH_METHOD(the_callers_files_stay_closed)
{
	succeeds("echo text >group-file; chmod 640 group-file; echo text >open-file");
	as_root("echo text >extra-group; chown 0:77 extra-group; chmod 640 extra-group");
	world_act_as_root();

	const char *launch =
		"setpriv --reuid tester --regid tester --groups 77 fortify exec --ro .";

	prints(format("%s cat group-file extra-group", launch), "text\ntext");
	prints(format("%s $AS cat open-file", launch), "text");
	fails(format("%s $AS cat group-file", launch), "Permission denied");
	fails(format("%s $AS cat extra-group", launch), "Permission denied");
}

FOR_EACH_METHOD(a_share_behind_a_private_directory_is_reached)
{
	const char *before = succeeds(
		"mkdir -p ~/a/b; chmod 750 ~/a; echo text >~/a/b/file; getfacl -p ~ ~/a ~/a/b");

	prints("fortify exec $AS --ro-at ~/a/b /data cat /data/file", "text");
	cr_expect_str_eq(succeeds("getfacl -p ~ ~/a ~/a/b"), before);
}

FOR_EACH_METHOD(what_it_cannot_use_is_said_with_a_remedy_that_works)
{
	as_root("mknod -m 660 /run/zero c 1 5");
	exits("fortify exec $AS --device /run/zero true", 0, "warning: --device /run/zero",
	      "sudo setfacl");
	fails("fortify exec $AS --rw . touch new",
	      "warning: --rw .: the command's UID may not write");
	prints("eval \"$(fortify exec $AS --rw . true 2>&1 | sed 's/.*to let it: //')\"\n"
	       "fortify exec $AS --rw . touch new; ls",
	       "new");
}

FOR_EACH_METHOD(after_that_remedy_each_uid_can_change_what_the_other_makes)
{
	succeeds(
		"mkdir old; eval \"$(fortify exec $AS --rw . true 2>&1 | sed 's/.*to let it: //')\"\n"
		"fortify exec $AS --rw . sh -ec 'for d in a/b old/b; do mkdir -p $d; echo its >$d/file; done'");
	prints("echo mine | tee -a {a,old}/b/file >a/b/mine; cat a/b/file", "its\nmine");
	prints("fortify exec $AS --rw . sh -ec 'echo its >>a/b/mine; sed -i s/its/ours/ a/b/mine 2>/dev/null'; echo last >>a/b/mine; cat a/b/mine",
	       "mine\nours\nlast");
	prints("rm -r a old; ls | wc -l", "0");
}

FOR_EACH_METHOD(status_descriptors_and_umask_cross_over)
{
	exits("fortify exec $AS sh -c 'exit 42'", 42, "");
	exits("fortify exec $AS sh -c 'kill -KILL $$'", 128 + SIGKILL, "");
	exits("fortify exec $AS no-such-program", 127, "command not found");
	prints("umask 027; echo in | SECRET=1 fortify exec $AS --keep-fd 3 --keep-fd 4 --env A=a "
	       "sh -c 'cat /dev/stdin >/dev/stdout; cat <&3; cat <&4; umask; echo $A${SECRET-}; ls /proc/$$/fd' "
	       "3<<<three 4<<<four 5<<<five | xargs",
	       "in three four 0027 a 0 1 2 3 4");
	cr_expect_eq(world_count_children(), 0);
}

FOR_EACH_METHOD(a_signal_arrives_once)
{
	pid_t launcher = background(
		"sandbox", "exec fortify exec $AS bash -c 'trap \"echo got; end=1\" TERM; "
			   "echo up; until [ $end ]; do sleep .02; done; sleep .2; exit 3'");

	eventually("grep up $T/sandbox.log");
	kill(-launcher, SIGTERM);
	cr_expect_eq(world_wait(launcher, "the launcher"), W_EXITCODE(3, 0));
	prints("xargs <$T/sandbox.log", "up got");
}

FOR_EACH_METHOD(it_dies_with_the_launcher)
{
	prints(killer("fortify exec $AS sh -c 'sleep 600 & sleep 600'"), "0");
}

FOR_EACH_METHOD(the_terminal_works)
{
	struct console *console = console_open();

	console_run(console, "fortify exec $AS sh -c 'tty >/dev/tty; read x; echo \\[$x]; read x'",
		    "/dev/pts/0");
	console_type(console, CTRL_Z);
	console_see(console, "Stopped");
	console_see(console, PROMPT);
	console_run(console, "fg", "read x'");
	console_run(console, "text", "[text]");
	console_type(console, CTRL_C);
	console_see_status(console, 130);
}

FOR_EACH_METHOD(the_whole_desktop_works_and_is_left_as_it_was)
{
	const char *state = "getfacl -pR $XDG_RUNTIME_DIR; xhost";

	desktop_start_newer_sway();
	desktop_start_x11();
	desktop_start_pulseaudio("");
	desktop_start_session_bus("org.freedesktop.Notifications");

	const char *before = succeeds(state);

	succeeds(
		"for mode in secure direct fd; do fortify exec $AS --wayland-mode $mode foot true; done");
	succeeds(
		"fortify exec $AS --x11-mode shared --pulse --dbus sh -ec 'xwd -root -out /dev/null; pactl info\n"
		"dbus-send --print-reply --dest=org.freedesktop.Notifications / org.example.Ping'");
	cr_expect_str_eq(succeeds(state), before);
}

FOR_EACH_METHOD(output_is_limited_and_holds_nothing_of_ours)
{
	prints("fortify exec $AS --output-size 5 --status-fd 3 sh -c 'printf abc >/dev/stderr; yes' 2>&1 3>events | xargs || :\n"
	       "jq -r 'select(.reason).reason' events",
	       "abcy\noutput");
}
