/* Placeholders, and covers that the host takes away from a running sandbox. */
#include <signal.h>

#include "harness/accounts.h"

SUITE(covers);

#define RW "fortify exec --rw . "

/* Runs each line that is written to $T/NAME.in. */
static pid_t launch(const char *name, const char *options, const char *shell)
{
	succeeds(format("mkfifo $T/%s.in", name));

	pid_t launcher =
		background(name, format("exec " RW "%s %s <>$T/%s.in", options, shell, name));

	succeeds(format("echo 'echo up' >$T/%s.in", name));
	eventually(format("grep up $T/%s.log", name));
	return launcher;
}

static void comes_to_say(const char *name, const char *line, const char *text)
{
	eventually(format("echo '%2$s' >$T/%1$s.in; sleep 0.05; tail -n1 $T/%1$s.log | grep '%3$s'",
			  name, line, text));
}

static void end(pid_t launcher, int number)
{
	kill(launcher, number);
	world_wait(launcher, "the launcher");
}

Test(covers, an_absent_path_cannot_be_made_and_its_placeholder_does_not_stay)
{
	succeeds("git init -q");
	prints(RW "--protect '**/.env' --protect a/b/$'\\xff' git status --short | wc -l", "0");
	fails(RW "--protect .env sh -c 'echo >.env'", ".env");
	fails(RW "--protect .env rmdir .env", "busy");
	fails(RW "--protect a/b/c sh -c 'mv a z'", "busy");
	prints("ls -A", ".git");
	prints(RW "--protect a/b/c touch a/kept; find a", "a\na/kept");
	prints(RW "sh -c 'echo made >.env'; cat .env", "made");
}

Test(covers, a_placeholder_lasts_for_its_last_sandbox_and_is_swept_after_a_crash)
{
	pid_t first = launch("first", "--protect a/b", "sh");
	pid_t second = launch("second", "--protect a/b", "sh");

	end(first, SIGTERM);
	comes_to_say("second", "touch a/b/c", "Read-only");
	end(second, SIGKILL);
	prints("find . -mindepth 1; fortify explain >/dev/null; ls -A", "./a\n./a/b");
}

static void check_replacement(const char *options, const char *shell)
{
	succeeds("mkdir d; echo old | tee d/config d/key d/plain; chmod -R a+rwX .");
	launch("box", format("%s --protect d/config --hide d/key", options), shell);
	succeeds("umask 0; for name in config key plain; do echo new >new; mv new d/$name; done");
	comes_to_say("box", "cat d/config", "new");
	comes_to_say("box", "touch d/config", "Read-only");
	comes_to_say("box", "echo $(cat d/plain d/key 2>/dev/null).", "^new\\.");
	/* Between two runs of mv, a slow machine has time for a placeholder. */
	succeeds("umask 0; rm -rf fresh; mkdir fresh; echo newer | tee fresh/{config,key}\n"
		 "perl -e 'rename \"d\", \"old\" and rename \"fresh\", \"d\" or die $!'");
	comes_to_say("box", "touch d/config", "Read-only");
	comes_to_say("box", "echo $(cat d/config d/key 2>/dev/null).", "^newer\\.");
	comes_to_say("box", "mv d e && mv e d", "busy");
}

Test(covers, what_the_host_replaces_is_covered_again)
{
	check_replacement("", "sh");
}

Test(covers, also_in_the_commands_own_mount_namespace)
{
	check_replacement("--userns", "unshare -rm --propagation unchanged sh");
}

Test(covers, also_for_an_identity)
{
	accounts_give_subuids();
	check_replacement(SUBUID, "sh");
}

Test(covers, also_for_another_account)
{
	accounts_allow_sudo();
	check_replacement(SUDO, "sh");
}

Test(covers, also_for_root)
{
	world_act_as_root();
	succeeds("chown root: .");
	check_replacement("", "sh");
}
