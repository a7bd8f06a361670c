/* The sandbox with no options. */
#include "harness/shell.h"

SUITE(defaults);

Test(defaults, every_namespace_is_new)
{
	prints("for kind in user mnt pid ipc uts cgroup net; do\n"
	       "  inside=$(fortify exec readlink /proc/self/ns/$kind)\n"
	       "  [ $inside = $(readlink /proc/self/ns/$kind) ] || echo $kind\n"
	       "done | xargs",
	       "user mnt pid ipc uts cgroup net");
}

Test(defaults, the_command_is_the_caller_without_privileges)
{
	prints("fortify exec sh -c 'id -u; id -g; id -un'", succeeds("id -u; id -g; id -un"));
	prints("fortify exec grep -E '^(Cap|NoNewPrivs|Seccomp:)' /proc/self/status | cut -f2 | xargs",
	       "0000000000000000 0000000000000000 0000000000000000 0000000000000000 "
	       "0000000000000000 1 2");
}

Test(defaults, system_directories_are_read_only_nosuid_nodev)
{
	prints("for path in / /usr /etc /dev; do fortify exec findmnt -no VFS-OPTIONS -T $path; done |"
	       "cut -d, -f1-3 | sort -u",
	       "ro,nosuid,nodev");
	fails("fortify exec mkdir /new", "Read-only file system");
	prints("fortify exec readlink -f /bin/sh", succeeds("readlink -f /bin/sh"));
}

Test(defaults, nothing_else_is_there)
{
	prints("fortify exec ls / | grep -vE '^(lib.*|opt|nix)$' | xargs",
	       "bin dev etc proc run sbin sys tmp usr var");
	prints("fortify exec ls /dev | xargs",
	       "fd full mqueue null ptmx pts random shm stderr stdin stdout tty urandom zero");
	prints("fortify exec ls /var /run | xargs", "/run: user /var: lock run tmp");
}

Test(defaults, private_directories_start_empty_and_are_thrown_away)
{
	const char *fill = "fortify exec sh -ec 'for d in /var/tmp /dev/shm /dev/mqueue $HOME "
			   "$XDG_RUNTIME_DIR; do ls -A $d; touch $d/new; done; ls /tmp/new || :; "
			   "touch /tmp/new; stat -c %a $XDG_RUNTIME_DIR' 2>/dev/null";

	succeeds("touch ~/outside $XDG_RUNTIME_DIR/outside");
	prints(fill, "700");
	prints(fill, "700");
	prints("ls -A ~", "outside");
}

Test(defaults, the_directory_is_the_callers_only_if_shared)
{
	prints("fortify exec pwd", succeeds("echo $HOME"));
	prints("fortify exec --ro . pwd", succeeds("pwd"));
	prints("fortify exec --ro-at . /src pwd", "/src");
	prints("mkdir gone; cd gone; rmdir ../gone; fortify exec pwd", succeeds("echo $HOME"));
}

Test(defaults, only_listed_variables_pass)
{
	prints("SECRET=1 LC_TIME=C TZ=UTC COLORTERM=1 NO_COLOR=1 LANGUAGE=en TMPDIR=/x "
	       "fortify exec env | cut -d= -f1 | xargs",
	       "COLORTERM FORTIFY_SANDBOX HOME LANG LANGUAGE LC_TIME LOGNAME NO_COLOR PATH SHELL "
	       "TERM TZ USER XDG_RUNTIME_DIR");
	prints("for run in 1 2; do fortify exec printenv FORTIFY_SANDBOX; done | sort -u | wc -l",
	       "2");
	prints("env -i $T/bin/fortify exec sh -c 'cd && echo $PATH'",
	       "/usr/local/bin:/usr/bin:/bin");
}

Test(defaults, mktemp_always_works)
{
	succeeds("TMPDIR=$PWD fortify exec mktemp");
	succeeds("fortify exec --ro /tmp mktemp");
	succeeds("fortify exec --ro / mktemp");
}

Test(defaults, loopback_is_up_and_alone)
{
	prints("fortify exec ip -br -4 address | xargs", "lo UNKNOWN 127.0.0.1/8");
}

Test(defaults, its_own_network_has_low_ports_and_ping)
{
	world_need_root();
	succeeds(EXEC "servers.py bind 80; fortify exec ping -c1 127.0.0.1");
	fails(EXEC "--net servers.py bind 80", "Permission denied");
}

Test(defaults, without_a_command_it_runs_the_shell)
{
	prints("echo 'echo $0' | fortify exec", "/bin/bash");
}

Test(defaults, the_static_build_does_the_same)
{
	succeeds("ldd $T/bin/fortify-static | grep 'statically linked'");
	prints("for name in fortify fortify-static; do readelf -l $T/bin/$name | awk '/INTERP/ {n++} END {print n + 0}'; done",
	       "1\n0");
	prints("fortify-static exec id -un", succeeds("id -un"));
	prints("fortify-static explain --json true | jq -r '.command[0]'", "true");
}

Test(defaults, the_static_build_has_no_nss_and_still_knows_services)
{
	prints("nm $T/bin/fortify-static >symbols; grep -c ' main$' symbols; grep -c __nss_ symbols || :",
	       "1\n0");
	as_root("printf '# shop 1/tcp\\r\\nshop\\t7/udp\\r\\nshop\\t8123/tcp\\tstore\\t# market\\r\\n' >/etc/services");
	prints("for name in shop store; do fortify-static explain --host-port $name | grep -o '127.0.0.1:[0-9]*'; done",
	       "127.0.0.1:8123\n127.0.0.1:8123");
	refuses("fortify-static explain --host-port market", "not a port");
}

Test(defaults, a_variable_can_hold_a_path)
{
	prints("fortify exec --env-path A '~/a b/' --env-path B c printenv A B | sed \"s|^$T||\"",
	       "/home/a b\n/work/c");
	prints("A=host fortify exec --env 'A*' --env-path A /a printenv A", "/a");
	prints("fortify exec --env A=b --env-path A /a printenv A", "b");
	refuses("fortify exec --env-path A=b /a true", "name of one variable");
	refuses("fortify exec --env-path A '' true", "--env-path");
}
