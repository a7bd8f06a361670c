/*
 * Kinds of mistake that other sandboxes have made, where no test of a feature holds them already.
 * tests/PROMISES.md has the whole list, and tests/protections shows that these tests can fail.
 */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "harness/accounts.h"
#include "harness/console.h"
#include "harness/desktop.h"

ROOT_SUITE(advisories);

#define ENTER "fortify enter work "
#define PROFILES "~/.config/fortify/profiles"

/* LINE exits with 0 if it finds the console's terminal, and with 1 if not. */
static void holds_the_terminal(struct console *console, const char *line, bool holds)
{
	console_type(console, format("%s\r", line));
	console_see_status(console, holds ? 0 : 1);
}

Test(advisories, the_callers_terminal_is_not_handed_in)
{
	static const char *const launches[] = {"fortify exec --ro . ", ENTER};
	struct console *console = console_open();

	succeeds("echo 'stat -Lc %d:%i /proc/$$/fd/* 2>&1 | grep -qx $1' >among-descriptors\n"
		 "echo 'true </dev/tty || exit 1' >controlling\n" START_WORK("--ro ."));
	holds_the_terminal(console, "outer=$(stat -Lc %d:%i /dev/stdin)", true);
	holds_the_terminal(console, "sh among-descriptors $outer", true);
	holds_the_terminal(console, "sh controlling &>/dev/null </dev/null", true);
	for (size_t i = 0; i < COUNT_OF(launches); i++) {
		holds_the_terminal(
			console, format("%s sh among-descriptors $outer 7<&0", launches[i]), false);
		holds_the_terminal(console,
				   format("%s sh controlling &>/dev/null </dev/null", launches[i]),
				   false);
	}
}

/* The filter is also compiled at launch, rewritten for the monitor, and inherited by guests. */
Test(advisories, every_form_of_the_filter_ignores_a_requests_upper_half)
{
	static const char *const launches[] = {EXEC, EXEC "--allow-syscall ioctl ",
					       EXEC "--monitor=syscall ", ENTER};

	succeeds(START_WORK(""));
	cr_expect_str_neq(succeeds(format("attempt ioctl 0x1%08x", TIOCSTI)), "EPERM");
	for (size_t i = 0; i < COUNT_OF(launches); i++) {
		prints(format("%s attempt ioctl 0x1%08x", launches[i], TIOCSWINSZ), "ok");
		prints(format("%s attempt ioctl 0x1%08x 2>said", launches[i], TIOCSTI), "EPERM");
	}
}

/* With capabilities in a namespace of its own, only the filter has a reason to say EPERM. */
#define CAPABLE "unshare -Urm --propagation unchanged attempt syscall %d"

Test(advisories, newer_calls_do_not_stand_in_for_mount)
{
	static const int listed[] = {
		SYS_open_tree, SYS_move_mount, SYS_fsopen,	  SYS_fsconfig,
		SYS_fsmount,   SYS_fspick,     SYS_mount_setattr, 467 /* open_tree_attr */};

	for (size_t i = 0; i < COUNT_OF(listed); i++) {
		cr_expect_str_neq(succeeds(format(EXEC "--nest " CAPABLE, listed[i])), "EPERM");
		prints(format(EXEC "--userns " CAPABLE, listed[i]), "EPERM");
	}
	prints(format(CAPABLE, SYS_clone3), "EINVAL");
	prints(format(EXEC "--userns " CAPABLE, SYS_clone3), "ENOSYS");
}

/* Until the command is executed, /proc/self/exe is the host's fortify. */
Test(advisories, the_hosts_binary_cannot_be_made_the_command)
{
	static const char *const launches[] = {EXEC "--ro . ", EXEC "--ro / --ro . ", ENTER};

	succeeds(
		"echo '#!/proc/self/exe --version' >script; echo \"#!$T/bin/fortify --version\" >shared\n"
		"chmod +x script shared\n" START_WORK("--ro ."));
	for (size_t i = 0; i < COUNT_OF(launches); i++) {
		succeeds(format("%s ./shared | grep ^fortify", launches[i]));
		exits(format("%s /proc/self/exe --version", launches[i]), 126, "Permission denied");
		exits(format("%s ./script", launches[i]), 126, "Permission denied");
	}
}

Test(advisories, the_commands_variables_reach_no_helper)
{
	static const char *const ways[] = {SUBUID, SUDO};

	accounts_give_subuids();
	accounts_allow_sudo();
	succeeds("for name in newuidmap newgidmap getent id sudo; do\n"
		 "  printf '#!/bin/sh\\nenv >$T/work/%s.env; exec /usr/bin/%s \"$@\"' $name $name "
		 ">$T/bin/$name; chmod +x $T/bin/$name\n"
		 "done; echo '{\"env\": {\"PLANTED_KEY\": \"1\"}}' >p.json");
	for (size_t i = 0; i < COUNT_OF(ways); i++)
		prints(format("fortify exec %s -c p.json --env PLANTED_FLAG=1 env | grep -c PLANTED",
			      ways[i]),
		       "2");
	prints("ls *.env | xargs; grep PLANTED *.env || :",
	       "getent.env id.env newgidmap.env newuidmap.env sudo.env");
}

Test(advisories, the_bus_proxy_gets_no_ones_variables)
{
	desktop_start_session_bus("");
	succeeds("PLANTED_CALLER=1 " START_WORK("--dbus --env PLANTED_FLAG=1"));
	world_export("LAUNCHER", succeeds("fortify ps --json | jq .[0].pid"));
	prints("grep -zc PLANTED /proc/$LAUNCHER/environ; " ENTER "printenv PLANTED_FLAG", "1\n1");
	exits("grep -z PLANTED /proc/$(pgrep -P $(pgrep -d, -P $LAUNCHER) xdg-dbus-proxy)/environ",
	      1, "");
}

Test(advisories, a_value_is_never_read_as_an_option)
{
	succeeds("mkdir -p " PROFILES "; echo '{}' >" PROFILES "/plain.json\n"
		 "fortify launcher add plain; fortify exec --rw . touch made\n"
		 "echo '{\"command\": [\"--rw\", \".\", \"touch\", \"hit\"]}' >command.json\n"
		 "echo '{\"user\": \"--version\"}' >user.json");
	exits("fortify exec -- --rw . touch hit", 127, "cannot run --rw");
	exits("fortify exec -c command.json", 127, "cannot run --rw");
	exits("~/.local/bin/plain --rw . touch hit", 127, "cannot run --rw");
	prints("~/.local/bin/plain echo ran; ls made hit 2>/dev/null || :", "ran\nmade");
	/* These would be arguments of getent and sudo, and of the bus proxy. */
	succeeds("printf '#!/bin/sh\\necho \"$@\" >>asked' >$T/bin/getent; chmod +x $T/bin/getent");
	refuses("fortify exec --user=plain true", "no such account");
	refuses("fortify exec --user=--version true", "not the name of an account");
	refuses("fortify exec -c user.json true", "not the name of an account");
	refuses("fortify exec --dbus-talk=--log true", "not a bus name");
	prints("cat asked", "passwd plain");
}

Test(advisories, a_value_never_passes_through_a_shell)
{
	world_export("TEXT", "$(touch hit)`touch hit`\";touch hit;\"';touch hit;'");
	prints("sh -c \"echo $TEXT\" >/dev/null; ls; rm hit", "hit");
	succeeds(
		"mkdir \"$TEXT\"\n"
		"jq -n 'env.TEXT as $t | {rw: [\".\", $t], env: {A: $t}, command: [\"echo\", $t]}' "
		">$T/p.json\n" START_WORK("--rw ."));
	prints("fortify exec -c $T/p.json", succeeds("echo \"$TEXT\""));
	prints(ENTER "echo \"$TEXT\"", succeeds("echo \"$TEXT\""));
	refuses("fortify exec --user \"$TEXT\" true", "no such account");
	/* The one script that fortify writes has its own path in it. */
	prints("export HOME=$PWD/$TEXT; mkdir -p " PROFILES "; echo '{}' >" PROFILES "/plain.json\n"
	       "cp $T/bin/fortify-static ~/fortify\n"
	       "~/fortify launcher add plain 2>/dev/null; ~/.local/bin/plain echo ran",
	       "ran");
	prints("find $T -name hit | wc -l", "0");
}

/* sudo runs after the paths were checked and before they are mounted, so it can lose the race. */
Test(advisories, a_source_that_becomes_a_link_after_the_check_is_refused)
{
	const char *launch = "fortify exec --user tester --ro-at data /data cat /data/file";

	succeeds("mkdir data secret; echo plain >data/file; echo secret >secret/file\n"
		 "printf '#!/bin/sh\\n[ ! -e swap ] || { mv data old; ln -s secret data; }\\n"
		 "shift 3; exec \"$@\"' >$T/bin/sudo; chmod +x $T/bin/sudo");
	prints(launch, "plain");
	refuses(format("touch swap; %s", launch), "cannot share", "symbolic links");
	prints("cat data/file", "secret");
}

/* Keeping the walk inside the new root would not stop this one. */
Test(advisories, a_link_that_stays_in_its_share_does_not_move_a_target)
{
	succeeds("mkdir -p state/victim state/plain; ln -s victim state/planted");
	prints("fortify exec --home state --tmpfs ~/plain/new true; ls state/plain", "new");
	refuses("fortify exec --home state --tmpfs ~/planted/new true",
		"a symbolic link is in the way");
	prints("ls state/victim | wc -l", "0");
}

static void leave_placeholders(const char *name)
{
	succeeds(format("mkdir %s", name));

	pid_t launcher = background(name, format("exec fortify exec --rw . --protect %s/sub/absent "
						 "sh -c 'echo up; exec sleep 600'",
						 name));

	eventually(format("grep up $T/%s.log", name));
	kill(launcher, SIGKILL);
	world_wait(launcher, "the launcher");
}

Test(advisories, placeholders_are_not_removed_through_a_link)
{
	leave_placeholders("plain");
	prints("ls plain/sub; fortify exec true; find plain", "absent\nplain");
	leave_placeholders("moved");
	prints("mv moved ~/victim; ln -s ~/victim moved; fortify exec true; ls ~/victim/sub",
	       "absent");
}

/* A directory's time changes even if what was made in it is gone again. */
Test(advisories, a_launch_stages_nothing_in_a_shared_directory)
{
	const char *changed = "find $PLACES -maxdepth 0 -newermt 2001-01-01 | wc -l";

	world_export("PLACES", succeeds("echo /tmp /var/tmp /dev/shm $HOME $XDG_RUNTIME_DIR $PWD"));
	as_root("mount -t tmpfs tmpfs /dev/shm");
	succeeds("mkdir a b; fortify exec true");
	as_root("touch -d 2000-01-01 $PLACES");
	prints(format("fortify exec --rw a --scratch b --ro-at a /etc/a true; %s", changed), "0");
	prints(format("rmdir $(mktemp -d); %s", changed), "1");
}

Test(advisories, what_waits_at_a_predictable_name_is_not_used)
{
	const char *named = "fortify exec --name work true";

	world_export("STORE", succeeds("echo /var/tmp/fortify-$UID"));
	succeeds("mkdir -m 700 victim; ln -s $PWD/victim $STORE");
	refuses(named, "only you can write to");
	as_root("rm $STORE; install -d -o 77 -m 777 $STORE");
	prints(format("%s; ls -A $STORE | wc -l", named), "0");
	as_root("chown tester $STORE; chmod 777 $STORE");
	refuses(named, "only you can write to");
	succeeds(format("chmod 700 $STORE; %s", named));

	succeeds("mkdir -p ~/.local/bin");
	succeeds("ln -s $PWD/victim/new ~/.local/bin/ci.$$.new; exec fortify launcher add ci");
	prints("ls -A victim ~/.local/bin | grep -v : | xargs", "ci");
}

/* The command rule and the port start the guard, the relay and its agent. */
Test(advisories, no_process_of_fortifys_can_be_traced)
{
	succeeds(START_WORK("--devel --deny-exec 'git push' --host-port 1"));
	prints(ENTER "sh -c 'sleep 600 >/dev/null 2>&1 & exec attempt trace $!'", "ok");
	prints(ENTER
	       "sh -c 'for id in $(ls /proc/1/task) $PPID; do attempt trace $id; done' | xargs",
	       "EPERM EPERM");
	world_export("LAUNCHER", succeeds("fortify ps --json | jq .[0].pid"));
	succeeds("cat /proc/$LAUNCHER/environ");
	fails("cat /proc/$(pgrep -P $LAUNCHER -x fortify-relay)/environ", "Permission denied");
	fails("cat /proc/$(pgrep -P $LAUNCHER -x fortify-agent)/environ", "Permission denied");
	fails("cat /proc/$(pgrep -P $LAUNCHER -x fortify-guard)/environ", "Permission denied");
}

/* Escape, return, backspace, delete, an 8-bit CSI, a right-to-left override, and a forged line. */
#define CONTROLS "\033[2K\r\b\177\302\233\342\200\256\nforged"
#define FIND_CONTROLS                                                                              \
	"LC_ALL=C grep -aP '[\\x00-\\x08\\x0b-\\x1f\\x7f]|\\xc2\\x9b|\\xe2\\x80\\xae|^forged' "

Test(advisories, control_characters_are_shown_and_not_obeyed)
{
	static const char *const commands[] = {
		"explain -c p.json",
		"explain -c p.json --json",
		"explain -c p.json --path \"$ODD\"",
		"explain -c p.json --path \"$ODD\" --json",
		"exec -v -c p.json",
		"exec --status-fd 3 --monitor=file sh -c 'test ! -e \"$0\"' \"$PWD/$ODD\" 3>>said",
		"ps",
		"ps --json",
		"show work",
		"show work --json",
		"profile show odd",
		"profile list",
	};

	world_export("ODD", "odd" CONTROLS);
	succeeds(
		"echo \"$ODD\" | " FIND_CONTROLS "\n"
		"jq -n 'env.ODD as $t | {rw: [$t], env: {A: $t}, command: [\"true\", $t]}' >p.json\n"
		"mkdir -p \"$ODD/fortify/profiles\"; cp p.json \"$ODD/fortify/profiles/odd.json\"\n"
		"cp p.json \"$ODD/fortify/profiles/$ODD.json\"\n"
		"fortify exec --name work --detach --rw \"$ODD\" --env \"A=$ODD\" "
		"sh -c 'sleep 600; :' \"$ODD\"");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		succeeds(format(
			"rm -f said; XDG_CONFIG_HOME=$PWD/$ODD fortify %s &>>said; grep forged said",
			commands[i]));
		exits(format(FIND_CONTROLS "said # %s", commands[i]), 1, "");
	}
	succeeds("fortify ps --json | jq -e '.[0].command[3] == env.ODD'");
}

Test(advisories, every_test_of_a_promise_exists)
{
	prints("cd $SOURCE; build/tests/e2e --list | awk '/:/ {s = $1} !/:/ {print s $2}' | tr : / >$T/tests\n"
	       "names=$(grep -oE '`[a-z0-9_]+/[a-z0-9_]+`' tests/PROMISES.md | tr -d '`')\n"
	       "held=$(awk '/^[^#]/ {print $1}' tests/protections | grep .)\n"
	       "for name in $names $held; do\n"
	       "  [ -e $name ] || grep -qxF $name $T/tests || echo $name\n"
	       "done; echo none missing",
	       "none missing");
}

/* The whole of scripts/check-protections takes too long to run at each change. */
Test(advisories, every_row_of_the_protections_still_applies)
{
	succeeds("$SOURCE/scripts/check-protections --locate >/dev/null");
}
