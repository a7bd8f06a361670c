/* --deny-exec, --allow-exec and --kill-on-exec. */
#include "harness/accounts.h"

SUITE(command_rules);

#define NO_PUSH "fortify exec --rw . --deny-exec 'git push' "
#define REPOSITORY                                                                                 \
	"git init -q --bare to; git init -q; git -c user.name=t -c user.email=t@t commit -q --allow-empty -m x"
#define BUSYBOX                                                                                    \
	"mkdir b; cp /usr/bin/busybox b; for name in dd ls cat sh cp rm yes; do ln -s busybox b/$name; done"
#define WITH_BUSYBOX "fortify exec --ro . --env PATH=$PWD/b --deny-exec dd "

Test(command_rules, a_denied_program_gives_126_for_every_descendant)
{
	succeeds("fortify exec sh -c 'dd --version'");
	exits("fortify exec --deny-exec dd dd --version", 126,
	      "cannot run dd: refused by --deny-exec dd");
	exits("fortify exec --deny-exec dd bash -c 'env /bin/dd'", 126, "Permission denied");
	exits("fortify exec --deny-exec dd bash -c dd", 126, "Permission denied");
	exits("fortify exec --deny-exec dd sh -c dd", 126, "Permission denied");
	fails("fortify exec --deny-exec dd cp /usr/bin/dd /tmp", "Permission denied");
}

Test(command_rules, it_is_found_along_path_and_under_its_hard_links)
{
	succeeds(
		"mkdir b; cp /usr/bin/true b/tool; ln b/tool b/alias; fortify exec --ro . b/alias");
	exits("fortify exec --ro . --env PATH=$PWD/b --deny-exec tool alias", 126, "refused");
	exits("fortify exec --ro . --deny-exec b/tool b/tool", 126, "refused");
	exits("fortify exec --env PATH=/nowhere --deny-exec chroot /usr/sbin/chroot", 126,
	      "refused");
}

Test(command_rules, a_multi_call_binary_is_blocked_with_a_warning)
{
	succeeds(BUSYBOX);
	exits(WITH_BUSYBOX "-q ls", 126, "also blocks ls, cat, sh and 4 more",
	      "--accept-shared-binary dd");
	exits(WITH_BUSYBOX "-v ls", 126, "ls, cat, sh, cp, rm, busybox, yes");
	prints(WITH_BUSYBOX "--accept-shared-binary dd ls", "b");
	exits(WITH_BUSYBOX "--accept-shared-binary dd dd", 126, "refused by --deny-exec dd");
	exits(WITH_BUSYBOX "--accept-shared-binary dd busybox dd", 126, "refused");
	exits(WITH_BUSYBOX "--accept-shared-binary dd /bin/bash -c 'exec -a dd ls'", 126,
	      "refused");
	prints("fortify exec --deny-exec python3 sh -c '$(realpath /usr/bin/python3) 2>/dev/null || echo $?'",
	       "126");
}

Test(command_rules, a_subcommand_is_refused_in_one_line_and_others_run)
{
	succeeds(REPOSITORY);
	exits(NO_PUSH "git push to HEAD", 126, "cannot run git: refused by --deny-exec 'git push'");
	exits(NO_PUSH "bash -c 'git -C . -c a.b=c --no-pager push to HEAD'", 126,
	      "git refused by --deny-exec 'git push'");
	prints(NO_PUSH "sh -c 'git push to HEAD || :' 2>&1 | grep -c ^fortify:", "1");
	exits(NO_PUSH "bash -c 'ln -s /usr/bin/git g; exec -a x ./g push'", 126, "refused");
	exits(NO_PUSH "/usr/lib/git-core/git-push to HEAD", 126, "refused");
	succeeds(NO_PUSH
		 "sh -ec 'git status; git log --grep push; mkdir push; git -C push status'");
	succeeds(NO_PUSH "--allow-exec 'git push --dry-run' git push --dry-run to HEAD");
	exits(NO_PUSH "--allow-exec 'git push --dry-run' git push to HEAD", 126, "refused");
	succeeds(
		"pushed=$(git -C to branch); [ -z \"$pushed\" ]; fortify exec --rw . git push to HEAD");
}

Test(command_rules, a_short_option_is_seen_with_a_value_attached)
{
	succeeds("echo a >f");
	exits("fortify exec --rw . --deny-exec 'sed -i' sed -i.bak d f", 126, "refused");
	exits("fortify exec --rw . --deny-exec 'sed -i' sed -ni.bak d f", 126, "refused");
	prints("fortify exec --rw . --deny-exec 'sed -i' sed --quiet '-e s/a/i/p' f", "i");
}

Test(command_rules, threads_descriptors_and_closed_processes_are_judged_too)
{
	static const char *const ways[] = {"from-a-thread", "by-descriptor", "not-dumpable",
					   "after-long-options"};

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		const char *script =
			format("--ro $T/bin processes.py run_git_version %s 2>&1", ways[i]);

		succeeds(format("fortify exec %s | grep 'git version'", script));
		succeeds(format(
			"(fortify exec --deny-exec 'git version' %s || :) | grep PermissionError",
			script));
	}
}

Test(command_rules, kill_on_exec_ends_the_whole_sandbox)
{
	exits("fortify exec --rw . --kill-on-exec 'id -u' sh -c 'sleep 600 & id -g; (id -u); touch after'",
	      137, "id refused by --kill-on-exec 'id -u'; the sandbox is killed");
	exits("fortify exec --kill-on-exec id id", 137, "the sandbox is killed");
	succeeds("! test -e after");
}

Test(command_rules, an_exception_alone_is_warned_of)
{
	exits("fortify exec --allow-exec git true", 0, "no rule refuses git");
}

Test(command_rules, a_rule_that_is_not_plain_words_is_warned_of)
{
	exits("fortify exec --deny-exec \"echo 'a b'\" true", 0, "with ? for a space");
	exits("fortify exec --deny-exec 'curl | sh' true", 0, "one program's words");
	exits("fortify exec --deny-exec $'git\\xc2\\xa0push' true", 0, "no-break space");
	exits("fortify exec --deny-exec 'echo a?b' echo 'a b'", 126, "refused");
}

Test(command_rules, they_hold_under_another_account)
{
	accounts_allow_sudo();
	exits("fortify exec " SUDO
	      " --deny-exec 'id -u' --deny-exec dd --deny-socket inet bash -c 'dd || echo >/dev/tcp/127.0.0.1/1 || id -u'",
	      126, "dd: Permission denied", "socket: Operation not permitted", "id refused by");
}
