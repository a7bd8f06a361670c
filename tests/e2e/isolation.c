/* From inside, nothing of the host is reachable that was not shared. */
#include "harness/kernel.h"
#include "harness/shell.h"

SUITE(isolation);

Test(isolation, descriptors_pass_only_when_kept)
{
	succeeds("echo secret >file");
	prints("fortify exec sh -c 'ls /proc/$$/fd' 7<file 300<file | xargs", "0 1 2");
	prints("fortify exec --keep-fd 7 sh -c 'cat <&7' 7<file", "secret");
	refuses("fortify exec --keep-fd 7 true", "--keep-fd 7", "not open");
	refuses("fortify exec --keep-fd 7 true 7<.", "it is a directory");
}

Test(isolation, a_passed_file_cannot_be_reopened_with_more_rights)
{
	const char *overwrite = "sh -c 'echo new >/proc/self/fd/0' <file";

	succeeds("echo old >file");
	fails(format("fortify exec %s", overwrite), "Permission denied");
	fails(format("fortify exec --ro / %s", overwrite), "Permission denied");
	fails("fortify exec cat /proc/self/fd/7 7>>file", "No such file");
	fails("fortify exec --keep-fd 7 cat /proc/self/fd/7 7>>file", "Permission denied");
	prints("fortify exec --keep-fd 7 cat /proc/self/fd/7 7<file", "old");
	prints(format("cat file; %s; cat file", overwrite), "old\nnew");
	prints(EXEC "files.py truncate /proc/self/fd/0 1 <file 2>said || "
		    "grep -q PermissionError said; wc -c <file",
	       kernel_has(KERNEL_TRUNCATE_RULE, "") ? "4" : "1");
}

Test(isolation, init_gives_nothing_away)
{
	const char *const entries[] = {"environ", "mem", "exe", "fd/3", "root/etc/hosts", "maps"};

	for (size_t i = 0; i < COUNT_OF(entries); i++)
		fails(format("SECRET=1 fortify exec cat /proc/1/%s", entries[i]),
		      "Permission denied");
	succeeds("fortify exec cat /proc/self/environ /proc/self/maps");
	fails("fortify exec sh -c 'echo >>/proc/1/exe'", "Permission denied");
	fails("fortify exec chmod 777 /proc/1/exe", "Permission denied");
}

Test(isolation, host_processes_are_out_of_reach)
{
	const char *signal = format("kill -0 %d", background("sleep", "exec sleep 600"));

	eventually(signal);
	fails(format("fortify exec sh -c '%s'", signal), "No such process");
	/* As a leader: otherwise the process that founds its group may not be reaped yet. */
	prints("setsid -w fortify exec ps -eo comm= | xargs", "fortify ps");
}

Test(isolation, signalling_the_group_stays_inside)
{
	prints("trap 'echo hit' USR1; sh -c 'trap \"\" USR1; kill -USR1 0'", "hit");
	prints("trap 'echo hit' USR1; fortify exec sh -c 'trap \"\" USR1; kill -USR1 0'; echo no",
	       "no");
}

Test(isolation, init_ignores_signals_from_inside)
{
	prints("fortify exec sh -c 'for s in KILL STOP TERM INT SEGV; do kill -$s 1; done; echo on'",
	       "on");
}

Test(isolation, abstract_sockets_stay_out_of_reach_even_with_the_hosts_network)
{
	background("server", "exec attempt listen @$T");
	eventually("attempt connect @$T | grep ok");
	prints(EXEC "attempt connect @$T", "ECONNREFUSED");
	prints(EXEC "--net attempt connect @$T",
	       kernel_has(KERNEL_SCOPES, "--net") ? "EPERM" : "ok");
}

Test(isolation, a_planted_link_is_not_followed_to_a_source)
{
	succeeds("mkdir ~/.ssh vendor; echo secret >~/.ssh/key");
	succeeds("fortify exec --rw . --ro vendor true");
	succeeds("fortify exec --rw . sh -c \"rmdir vendor; ln -s $HOME/.ssh vendor\"");
	refuses("fortify exec --rw . --ro vendor cat vendor/key", "vendor is a symbolic link");
	refuses("fortify exec --rw . --ro-at vendor/key /key cat /key", "is a symbolic link");
	refuses("fortify exec --rw . --home vendor/new true", "is a symbolic link");
	prints("ls ~/.ssh", "key");
}

Test(isolation, a_planted_link_is_not_followed_to_a_target)
{
	succeeds("mkdir victim; touch file\n"
		 "fortify exec --home state --tmpfs ~/.cache/app true\n"
		 "fortify exec --home state sh -c \"rm -r .cache; ln -s $PWD/victim .cache\"");
	refuses("fortify exec --home state --rw victim --tmpfs ~/.cache/app true",
		"a symbolic link is in the way");
	refuses("fortify exec --home state --rw victim --ro-at file ~/.cache/file true",
		"a symbolic link is in the way");
	prints("ln -s $PWD/victim/new state/conf\n"
	       "fortify exec --home state --rw victim --ro-at file ~/conf cat ~/conf; ls victim | wc -l",
	       "0");
}

Test(isolation, an_images_links_are_not_followed_on_the_host)
{
	succeeds("mkdir -p image/bin; cp $(command -v busybox) image/bin/sh; touch ~/secret\n"
		 "ln -s ~ image/opt; ln -s ~ image/nix; mkdir ~/store");
	prints("fortify exec --root image /bin/sh -c 'echo /opt/* /nix/*'", "/opt/* /nix/*");
	prints("fortify exec --root image --ro ~ /bin/sh -c 'echo /opt/*'",
	       "/opt/secret /opt/store");
}
