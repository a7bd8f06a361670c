/* --hide, --protect, --ro-try and --rw-try: what they match, and where they hold. */
#include "harness/kernel.h"
#include "harness/shell.h"

SUITE(path_rules);

#define RW "fortify exec --rw . "

Test(path_rules, a_hidden_path_can_be_neither_read_nor_written)
{
	succeeds("mkdir keys; echo a >keys/id; echo b >token");
	prints(RW "cat keys/id token", "a\nb");
	fails(RW "--hide keys cat keys/id", "Permission denied");
	fails(RW "--hide keys ls keys", "Permission denied");
	fails(RW "--hide keys touch keys/new", "Permission denied");
	fails(RW "--hide token cat token", "Permission denied");
	fails(RW "--hide token sh -c 'echo c >token'", "token");
	fails(RW "--hide token chmod 600 token", "Read-only");
	fails(RW "--hide token ln token copy", "cross-device");
	fails(RW "--hide token rm -f token", "busy");
	prints("fortify explain --rw . --hide keys --path keys/id | cut -d' ' -f1,3-",
	       "hidden [--hide keys]");
	prints(RW "--hide absent --hide no/such/'*' ls; ls", "keys\ntoken\nkeys\ntoken");
}

Test(path_rules, a_protected_path_can_only_be_read)
{
	succeeds("mkdir -p a/b/dir; echo old >a/b/file");
	prints(RW "--protect a/b/file cat a/b/file", "old");
	fails(RW "--protect a/b/file sh -c 'echo new >a/b/file'", "Read-only");
	fails(RW "--protect a/b/file sh -c 'echo new >x; mv x a/b/file'", "busy");
	fails(RW "--protect a/b/dir touch a/b/dir/new", "Read-only");
	fails(RW "--protect a/b/dir rmdir a/b/dir", "busy");
	fails(RW "--protect . touch y", "Read-only");
	prints(RW "sh -c 'echo new >a/b/file; touch a/b/dir/new y'; cat a/b/file", "new");
}

Test(path_rules, no_ancestor_can_be_moved_and_files_still_can)
{
	static const char *const rules[] = {"--protect", "--hide", "--ro"};

	succeeds("mkdir -p a/b; touch a/b/file other");
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		fails(format(RW "%s a/b/file mv a z", rules[i]), "busy");
		fails(format(RW "%s a/b/file mv a/b a/z", rules[i]), "busy");
		fails(format(RW "--rw a/b %s a/b/file mv a z", rules[i]), "busy");
		succeeds(format(RW "%s a/b/file sh -c 'ln other a/b/link && rm a/b/link'",
				rules[i]));
	}
	succeeds(RW "mv a z");
}

Test(path_rules, patterns_match_at_launch_and_explain_lists_them)
{
	succeeds(
		"mkdir -p a/b .dot big; touch {.,a,a/b,.dot}/x.pem a/.y.pem a/z1 a/zz 'lit[1]' 'st*r' star big/{1..50}");
#define MATCHES(rule)                                                                              \
	"fortify explain --json --rw . " rule                                                      \
	" | jq -r '.steps[] | select(.action == \"cover\") | .subject' | sed \"s|$PWD/||\" | xargs"
	prints(MATCHES("--hide '**/*.pem'"), ".dot/x.pem a/.y.pem a/b/x.pem a/x.pem x.pem");
	prints(MATCHES("--hide '*/z[0-9]' --hide 'a/?/*'"), "a/b/x.pem a/z1");
	prints(MATCHES("--hide 'lit[1]' --hide 'st\\*r'"), "lit[1] st*r");
	prints(MATCHES("--protect 'big/**'"), "big");
	prints(MATCHES("--protect '**/.env'"), ".env");
	prints(RW "--protect '*.pem' sh -c 'echo new >new.pem; cat new.pem'", "new");
}

Test(path_rules, a_share_that_ends_in_a_slash_matches_only_directories)
{
	succeeds("mkdir dir; touch file");
	prints("fortify exec --rw-try '*' ls $PWD", "dir\nfile");
	prints("fortify exec --rw-try '*/' ls $PWD", "dir");
}

Test(path_rules, what_only_a_shell_would_expand_is_warned_of)
{
	exits(RW "--hide '$HOME/.ssh' true", 0, "$NAME is not expanded");
	exits(RW "--hide '~root/.ssh' true", 0, "~USER is not expanded");
	exits(RW "--protect '**/*.{pem,key}' true", 0, "{a,b} is not expanded");
	prints(RW
	       "--hide '\\$a' --hide '\\{a,b}' --hide '{a}' --hide '~/a' --hide '~$*' echo ran 2>&1",
	       "ran");
}

Test(path_rules, a_rule_on_a_link_covers_its_target_and_the_walk_stays_in_the_share)
{
	succeeds(
		"mkdir real $T/out; echo s | tee real/key $T/out/x.pem; ln -s real/key link; ln -s $T/out away; ln -s . loop");
	fails(RW "--hide link cat real/key", "Permission denied");
	fails(RW "--protect link sh -c 'echo >real/key'", "Read-only");
	fails(RW "--protect link ln -sfn /etc/passwd link", "busy");
	prints(RW "--ro $T/out --hide '**/*.pem' --hide '*/*.pem' cat $T/out/x.pem", "s");
	fails("fortify exec --ro-try '*' cat $T/out/x.pem", "No such file");
	prints("fortify exec --ro-try '*' cat $PWD/real/key", "s");
}

Test(path_rules, a_rule_holds_wherever_its_path_is_visible)
{
	succeeds("mkdir -p data/sub; echo s >data/sub/key");
#define TWICE RW "--ro-at data /data "
	prints(TWICE "cat data/sub/key /data/sub/key", "s\ns");
	fails(TWICE "--hide data/sub/key cat /data/sub/key", "Permission denied");
	fails(TWICE "--hide /data/sub/key cat data/sub/key", "Permission denied");
	fails(TWICE "--hide '/da*/**/k?y' cat /data/sub/key", "Permission denied");
	fails("fortify exec --home data --hide '~/*/key' sh -c 'cat ~/sub/key'",
	      "Permission denied");
	fails("fortify exec --ro-at data/sub/key /key --hide data/sub/key cat /key",
	      "Permission denied");
}

Test(path_rules, the_deepest_rule_wins_and_at_one_path_the_stricter)
{
	succeeds("mkdir -p d/open; echo a >d/open/f; echo b >d/closed");
	prints(RW "--hide d --ro d/open cat d/open/f", "a");
	fails(RW "--hide d --ro d/open cat d/closed", "No such file");
	fails(RW "--hide d --ro d/open touch d/new", "touch");
	fails(RW "--rw d --hide d cat d/closed", "Permission denied");
	succeeds(RW "--protect d --rw d/open touch d/open/new");
}

Test(path_rules, rules_hold_for_what_the_sandbox_has_of_its_own)
{
	succeeds("fortify exec sh -ec 'cat /etc/passwd /proc/cpuinfo; mkdir -p /tmp/a/b'");
	fails("fortify exec --hide /etc/passwd cat /etc/passwd", "Permission denied");
	fails("fortify exec --hide /proc/cpuinfo cat /proc/cpuinfo", "Permission denied");
	fails("fortify exec --protect /tmp/a/b touch /tmp/a/b/c", "Read-only");
	fails("fortify exec --protect /tmp/a/b mv /tmp/a /tmp/z", "busy");
	refuses("fortify exec --hide /proc/self/maps true", "another for each process");
}

Test(path_rules, a_directory_that_cannot_be_searched_is_covered_whole)
{
	succeeds("mkdir shut; echo s >shut/key; chmod 0 shut");
	fails(RW "--hide '**/key' chmod 700 shut", "Read-only");
	fails(RW "--hide shut/key chmod 700 shut", "Read-only");
	prints(RW "sh -c 'chmod 700 shut; cat shut/key'", "s");
}

Test(path_rules, try_shares_skip_what_is_missing)
{
	succeeds("mkdir ~/.tool1 ~/.tool2 ~/other");
	prints("fortify exec --rw-try '~/.tool*' --ro-try ~/absent sh -c 'touch ~/.tool1/f; ls -A'; ls ~/.tool1",
	       ".tool1\n.tool2\nf");
	fails("fortify exec --ro-try '~/oth?r/**' touch other/f", "Read-only");
}

Test(path_rules, they_hold_under_userns_and_nest_must_be_accepted)
{
	succeeds("mkdir a; echo s >a/key");
	prints(RW "--userns unshare -r cat a/key", "s");
	prints(RW "--userns --hide a/key unshare -r wc -c a/key", "0 a/key");
	fails(RW "--userns --hide a/key unshare -rm --propagation unchanged mv a b", "busy");
	refuses(RW "--nest --hide a/key true", "--hide a/key", "--accept-weak-covers");
	refuses(RW "--userns --allow-syscall pivot_root --protect a true", "--accept-weak-covers");
	fails(RW "--nest --accept-weak-covers --hide a/key cat a/key", "Permission denied");
	fails("fortify exec --ro . --nest --hide a/key unshare -rm umount a/key", "umount");
}

Test(path_rules, scratch_takes_writes_and_throws_them_away)
{
	succeeds("mkdir -p 'd:i,r/sub'; cd d*; echo old | tee f sub/g key");
	prints("fortify exec --scratch d* sh -c 'cd $0; echo new >f; rm sub/g; cat f; ls sub' $PWD/d*; cat d*/{f,sub/g}",
	       "new\nold\nold");
	if (kernel_has(KERNEL_TMPFS_ATTRIBUTES, "--scratch d*")) {
		prints("cd d*; fortify exec --scratch . sh -ec 'rm -r sub; mkdir sub; ls sub | wc -l'",
		       "0");
	} else {
		fails("cd d*; fortify exec --scratch . rm -r sub", "Input/output error");
		fails("mkdir -p e/empty; cd e; fortify exec --scratch . sh -c 'rmdir empty && mkdir empty'",
		      "mkdir", "Input/output error");
	}
	fails("cd d*; fortify exec --scratch . --hide key cat key", "Permission denied");
	fails("cd d*; fortify exec --scratch . --protect sub/g rm sub/g", "busy");
	fails("cd d*; fortify exec --scratch . --protect absent sh -c 'echo >absent'", "absent");
	prints("ls d*", "f\nkey\nsub");
	refuses("fortify exec --scratch /usr true", "belongs to 0:0");
	as_root("mount -t tmpfs tmpfs d*/sub");
	refuses("fortify exec --scratch . true", "mounted beneath it");
}

Test(path_rules, thousands_of_matches_hold_with_few_descriptors)
{
	succeeds("mkdir d{1..1500}; touch d{1..1500}/{a.pem,key}");
	prints("ulimit -n 100; " RW
	       "--protect '**/*.pem' --hide '**/key' $(seq -f '--protect new/%g' 300) sh -c 'find d* new/* -mindepth 1 \\( -writable -o -name key -readable \\) | wc -l; mv d999 e 2>&1 | grep -c busy'; ls | wc -l",
	       "0\n1\n1500");
}

Test(path_rules, too_many_matches_are_refused)
{
	succeeds("mkdir d; cd d; seq 100001 | xargs touch");
	refuses("fortify exec --rw . --protect '**/[0-9]*' true",
		"--protect '**/[0-9]*': ", "100000 matches");
	refuses("fortify exec --ro-try 'd/*' true", "100000 matches");
	refuses("fortify exec --rw . --hide d --unhide 'd/*' true", "100000 matches");
	succeeds("fortify exec --rw . --protect '**/9999*' true");
}
