/* Sharing paths. */
#include "harness/shell.h"

SUITE(sharing);

Test(sharing, a_path_is_absent_then_readable_then_writable)
{
	succeeds("echo old >file");
	fails("fortify exec cat $PWD/file", "No such file");
	prints("fortify exec --ro file cat $PWD/file", "old");
	fails("fortify exec --ro . sh -c 'echo new >file'", "Read-only file system");
	prints("fortify exec --rw . sh -c 'echo new >file'; cat file", "new");
}

Test(sharing, the_deepest_rule_wins_in_any_order)
{
	succeeds("mkdir -p a/b");
	for (int i = 0; i < 2; i++) {
		const char *rules = i ? "--rw a/b --ro a --rw ." : "--rw . --ro a --rw a/b";

		succeeds(format("fortify exec %s touch x a/b/x", rules));
		fails(format("fortify exec %s touch a/x", rules), "Read-only file system");
	}
}

Test(sharing, at_one_path_the_stricter_rule_wins)
{
	succeeds("fortify exec --rw . --rw . touch x");
	fails("fortify exec --ro . --rw . touch x", "Read-only file system");
	fails("fortify exec --rw $PWD/ --ro ./ touch x", "Read-only file system");
}

Test(sharing, a_path_can_go_somewhere_else)
{
	succeeds("mkdir data; echo text >data/file");
	prints("fortify exec --ro-at data /a/b cat /a/b/file", "text");
	fails("fortify exec --ro-at data /a touch /a/new", "Read-only file system");
	prints("fortify exec --rw-at data /a touch /a/new; ls data | xargs", "file new");
	refuses("fortify exec --ro-at data /a --ro-at . /a true", "both put something at /a");
}

Test(sharing, a_new_name_fits_into_a_read_only_directory)
{
	succeeds("echo text >file");
	prints("fortify exec --ro-at file /etc/app/app.conf sh -c 'cat /etc/app/*; id -un'",
	       succeeds("echo text; id -un"));
	fails("fortify exec --ro-at file /etc/app.conf touch /etc/other", "Read-only file system");
	prints("fortify exec --ro . --ro-at file new cat new; ls", "text\nfile");
}

Test(sharing, tilde_and_links_lead_where_they_do_outside)
{
	succeeds("mkdir ~/real; echo text >~/real/file; ln -s real ~/link");
	prints("fortify exec --ro '~/link' cat ~/link/file ~/real/file", "text\ntext");
}

Test(sharing, tmpfs_and_symlink_are_made_inside)
{
	succeeds("mkdir cache; touch cache/old");
	prints("fortify exec --rw . --tmpfs cache sh -c 'touch cache/new; ls cache'; ls cache",
	       "new\nold");
	prints("fortify exec --symlink /usr/bin /a/tools readlink /a/tools", "/usr/bin");
	prints("fortify exec --symlink /real /link --ro-at cache /link/x ls /real/x", "old");
}

Test(sharing, devices_need_their_own_option)
{
	refuses("fortify exec --ro-at /dev/zero /zero true", "use --device /dev/zero");
	prints("fortify exec --ro-at /dev/null /etc/passwd wc -c /etc/passwd", "0 /etc/passwd");
	refuses("fortify exec --rw /dev/zero true", "use --device /dev/zero");
	as_root("mknod -m 666 /run/zero c 1 5; mount --bind /dev/zero /run/zero");
	fails("fortify exec --rw /run head -c1 /run/zero", "Permission denied");
	prints("fortify exec --device /run/zero head -c3 /run/zero | wc -c", "3");
}

Test(sharing, read_only_covers_submounts)
{
	as_root("mkdir sub; mount -t tmpfs tmpfs sub");
	succeeds("fortify exec --rw . touch sub/file");
	prints("fortify exec --ro . ls sub", "file");
	fails("fortify exec --ro . touch sub/file", "Read-only file system");
}

Test(sharing, a_later_host_mount_does_not_come_in)
{
	as_root("mount --make-rshared /; mkdir sub");
	background("sandbox", "fortify exec --ro . sh -c 'echo up; until [ -e go ]; do sleep .02; "
			      "done; touch sub/file; echo over'");
	eventually("grep up $T/sandbox.log");
	as_root("mount -t tmpfs tmpfs sub; touch go");
	eventually("grep over $T/sandbox.log");
	succeeds("grep 'Read-only file system' $T/sandbox.log; touch sub/file");
}

Test(sharing, the_whole_host_can_be_shared)
{
	succeeds("echo text >file");
	prints("fortify exec --ro / --ro . sh -c 'cat file; test -d /sys/kernel; echo $$'",
	       "text\n3");
}

Test(sharing, home_lasts)
{
	succeeds("fortify exec --home state/home sh -c 'echo kept >~/file'");
	prints("fortify exec --home state/home sh -c 'cat ~/file'; stat -c %a state/home; ls ~",
	       "kept\n700");
	refuses("fortify exec --home state/home/file true", "--home", "Not a directory");
}

Test(sharing, an_image_replaces_the_system)
{
	succeeds("mkdir -p image/usr/bin image/etc; ln -s usr/bin image/bin\n"
		 "cp $(command -v busybox) image/usr/bin/; ln -s busybox image/usr/bin/sh\n"
		 "echo image >image/etc/os-release");
	prints("fortify exec --root image /bin/sh -c 'cat /etc/os-release; ls /usr/bin; id -un'",
	       succeeds("echo image; echo busybox; echo sh; id -un"));
	prints("ls image/etc", "os-release");
	exits("fortify exec --root image bash", 127, "but not in --root image");
	refuses("mkdir empty; fortify exec --root empty sh", "holds no /usr");
}

Test(sharing, any_bytes_may_be_in_a_path)
{
	prints("for name in 'a b' a:b a,b $'a\\nb' $'\\xff\\xfe' 'a\\b' '*' -x \"'\"; do\n"
	       "  mkdir -- \"$name\"\n"
	       "  fortify exec --rw \"$name\" --chdir \"$name\" touch one\n"
	       "  fortify exec --rw-at \"$name\" \"/$name\" touch \"/$name/two\"\n"
	       "  fortify exec --home \"$name\" touch three\n"
	       "  ls -- \"$name\" | xargs\n"
	       "done | uniq -c | xargs",
	       "9 one three two");
}

Test(sharing, ten_thousand_rules_need_few_descriptors)
{
	prints("touch file; ulimit -n 64\n"
	       "fortify exec $(seq -f '--ro-at file /many/%g' 10000) ls /many | wc -l",
	       "10000");
}

Test(sharing, a_cover_lands_however_its_place_is_named)
{
	succeeds("mkdir -p real/secret; touch real/secret/key; ln -s real link");
	prints("cd link; fortify exec --rw . --chdir $PWD ls secret", "key");
	prints("cd link; fortify exec --rw . --tmpfs $PWD/secret ls secret | wc -l", "0");
	prints("cd real; fortify exec --rw-at . /src --tmpfs secret ls secret | wc -l", "0");
	prints("HOME=$PWD/link/secret fortify exec --ro real ls $PWD/real/secret | wc -l", "0");
}

Test(sharing, a_repeated_link_that_has_gone_stale_is_an_error)
{
	succeeds(
		"mkdir ~/v1 ~/v2; ln -s v1 ~/current; fortify exec --home kept --ro ~/current true");
	refuses("ln -sfn v2 ~/current; fortify exec --home kept --ro ~/current true",
		"something else is there");
}

Test(sharing, an_option_that_loses_to_another_is_said)
{
	exits("fortify exec -p agent --home other true", 0, "--home other has no effect");
	exits("fortify exec -p agent --scratch ~ true", 0,
	      "the stricter profile agent: ro-try ~ wins");
	exits("fortify exec --rw . --ro . true", 0, "--rw . has no effect");
	exits("fortify exec --ro . --hide-sockets . --nest true", 0,
	      "--hide-sockets .: with --nest");
	prints("fortify exec --ro . --ro-try . --home other echo quiet", "quiet");
}

Test(sharing, a_profiles_relative_path_never_shares_the_home)
{
	const char *cat = "-- cat ~/.ssh/id_ed25519";

	succeeds("mkdir ~/.ssh ~/project; echo key >~/.ssh/id_ed25519; ln -s ~ link");
	refuses(format("cd; fortify exec -p claude %s", cat), "holds your whole home", "add --rw");
	refuses(format("cd link; fortify exec -p dev %s", cat), "holds your whole home");
	refuses(format("cd ~/..; fortify exec -p ci %s", cat), "holds your whole home");
	refuses(format("cd /; fortify exec -p agent %s", cat), "holds your whole home");
	refuses(format("cd; fortify exec -p ci --rw . %s", cat), "holds your whole home");
	prints(format("cd ~/project; for key in ro rw scratch ro-try rw-try scratch-try; do\n"
		      "echo \"{\\\"$key\\\": [\\\"..\\\"]}\" | fortify exec -c - %s 2>&1 | grep -c 'whole home' || :\n"
		      "done | uniq",
		      cat),
	       "1");
	prints(format("cd; fortify exec -p ci --rw ~ %s", cat), "key");
}

Test(sharing, a_working_directory_that_holds_the_home_draws_a_warning)
{
	exits("cd ~/..; fortify exec --rw . true", 0, "your whole home");
	exits("cd; fortify exec --rw ./ true", 0, "your whole home");
	exits("mkdir ~/b; cd ~/b; fortify exec --rw .. true", 0, "your whole home");
	prints("cd; fortify exec --rw ~ echo quiet; mkdir a; cd a; fortify exec -p ci true",
	       "quiet");
}

Test(sharing, shell_syntax_that_is_taken_literally_draws_a_warning)
{
	exits("fortify exec --ro-try 'a/${USER}/b' true", 0, "$NAME is not expanded");
	exits("fortify exec --ro . --hide './~/.ssh' true", 0, "~ within a path is not expanded");
	exits("fortify exec --tmpfs '/a/*' true", 0, "a wildcard is not expanded");
	exits("fortify exec --ro-at . '/$HOME' true", 0, "$NAME is not expanded");
	exits("fortify exec --ro . --hide-sockets '$TMPDIR' true", 0, "$NAME is not expanded");
	prints("mkdir '$a*'; fortify exec --ro '$a*' --hide '\\$b' --hide 'c$' --hide '*~' echo quiet",
	       "quiet");
}

Test(sharing, a_default_file_gives_way_to_the_systems)
{
	prints("fortify exec --default-file /etc/tool/a.conf $'a\\n$b\\n' cat /etc/tool/a.conf; test ! -e /etc/tool",
	       "a\n$b");
	fails("fortify exec --default-file /etc/a.conf a sh -c 'echo b >/etc/a.conf'", "Read-only");
	prints("fortify exec --default-file /etc/services a cat /etc/services | cmp - /etc/services; echo same",
	       "same");
	prints("echo mine >f; fortify exec --ro-at f /etc/a.conf --default-file /etc/a.conf a cat /etc/a.conf",
	       "mine");
	refuses("fortify exec --default-file ~/a a true", "beneath /etc");
	refuses("fortify exec --default-file /etc/../a a true", "beneath /etc");
}

Test(sharing, a_match_that_goes_during_the_launch_is_left_out)
{
	succeeds("mkdir busy; touch busy/lasting");
	background("churn", "while :; do touch busy/{1..20}; rm busy/{1..20}; done");
	succeeds(
		"for _ in {1..40}; do fortify exec --ro-try 'busy/*' test -e $PWD/busy/lasting; done");
}
