/* bubblewrap's command line. Where both programs run a script, each must print the same. */
#include <unistd.h>

#include "harness/desktop.h"
#include "harness/shell.h"
#include "harness/world.h"

SUITE(bwrap);

#define SYSTEM                                                                                     \
	"--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64"

static void link_bwrap(void)
{
	succeeds(
		"ln -sf fortify $T/bin/bwrap; bwrap --version | grep '^bubblewrap 0\\.12\\.0 .*fortify'");
	world_export("SYSTEM", SYSTEM);
}

/* In SCRIPT, $BWRAP is the program with the system's directories. */
static void both_print(const char *script, const char *expected)
{
	link_bwrap();
	prints(format("cd $(mktemp -d -p .); BWRAP=\"/usr/bin/bwrap $SYSTEM\"\n%s", script),
	       expected);
	prints(format("cd $(mktemp -d -p .); BWRAP=\"bwrap $SYSTEM\"\n%s", script), expected);
}

/* bubblewrap misses a mount that another covers, such as systemd's automount; fortify does not. */
static void drop_automount(void)
{
	if (geteuid() == 0)
		as_root("while umount -cl /proc/sys/fs/binfmt_misc; do :; done");
}

Test(bwrap, random_command_lines_do_the_same_for_a_user)
{
	drop_automount();
	succeeds(
		"$SOURCE/tests/compare_bwrap.py 1 100 | tee /dev/stderr | grep -E '^0 differ, [5-9][0-9] ran'");
}

Test(bwrap, random_command_lines_do_the_same_for_root)
{
	drop_automount();
	world_act_as_root();
	succeeds(
		"$SOURCE/tests/compare_bwrap.py 2 60 | tee /dev/stderr | grep -E '^0 differ, [3-5][0-9] ran'");
}

Test(bwrap, every_option_is_known)
{
	both_print("options() { \"$@\" --help | grep -oE '^ +--[a-z0-9-]+'; }\n"
		   "options /usr/bin/bwrap >theirs; options $BWRAP | diff theirs -; echo same",
		   "same");
}

Test(bwrap, mistakes_exit_with_one_behind_its_name)
{
	both_print(
		"for mistake in --nope '--bind a' '--bind missing /a true' '--perms 8 --dir /a true' '--perms 700 --proc /a true' '--size 1 --dir /a true' \\\n"
		"'--hostname a true' '--as-pid-1 true' '--tmp-overlay /a true' '--overlay-src . true' '--seccomp 9 true' '--info-fd x true' '--chdir /nope true' \\\n"
		"'--cap-add nope true' '--assert-userns-disabled true' '--exec-label a true' '--symlink usr /l --tmpfs /l true' '--lock-file /nope true' nope; do\n"
		"$BWRAP $mistake 2>said || echo $? $(cut -c1-6 said); done | uniq -c | xargs\n"
		"$BWRAP --level-prefix --chdir / --chdir / --nope 2>&1 | cut -c1-9 || true",
		"19 1 bwrap:\n<4>bwrap:\n<3>bwrap:");
}

Test(bwrap, the_json_has_the_same_shape_and_true_numbers)
{
	both_print(
		"$BWRAP --unshare-net --proc /proc --info-fd 3 --json-status-fd 4 sh -c 'echo $$ $(stat -Lc %i /proc/self/ns/mnt /proc/self/ns/net); kill -9 $$' 3>info 4>status >inside || echo $?\n"
		"[ \"$(jq '.[]' info | xargs)\" = \"$(cat inside)\" ]; sed -E 's/[0-9]{2,}([ ,]|$)/N\\1/g' info status\n"
		"$BWRAP --json-status-fd 1 nope 2>/dev/null | wc -l || true",
		"137\n{\n    \"child-pid\": N,\n    \"mnt-namespace\": N,\n    \"net-namespace\": N\n}\n"
		"{ \"child-pid\": N, \"mnt-namespace\": N, \"net-namespace\": N }\n{ \"exit-code\": N }\n1");
}

Test(bwrap, arguments_and_filters_come_from_descriptors)
{
	both_print(
		"$BWRAP --args 3 printenv A 3< <(printf '%s\\0' --setenv A 'b c')\n"
		"files.py print_filter_against_mkdir >filter\n"
		"$BWRAP mkdir /a; $BWRAP --seccomp 3 mkdir /a 3<filter 2>&1 | grep -c 'not permitted' || true\n"
		"$BWRAP --unshare-pid --proc /proc --add-seccomp-fd 3 --add-seccomp-fd 4 sh -c 'until grep -q Seccomp_filters:.2 /proc/1/status; do :; done; grep -h Seccomp_f /proc/[12]/status' 3<filter 4<filter | cut -f2 | xargs",
		"b c\n1\n2 2");
}

Test(bwrap, it_blocks_locks_and_syncs)
{
	both_print(
		"mkfifo block sync; touch lock\n"
		"$BWRAP --bind . /w --dev /dev --unshare-pid --block-fd 3 --sync-fd 4 --lock-file /w/lock sh -c 'touch /w/ran; until [ -e /w/end ]; do sleep 0.02; done &' 3<>block 4>sync &\n"
		"exec 5<sync; sleep 0.2; [ ! -e ran ]; echo >block; wait $!; ls ran\n"
		"files.py lock lock 2>&1 | grep -c BlockingIO || true\n"
		"touch end; cat <&5; echo over",
		"ran\n1\nover");
}

Test(bwrap, the_caller_can_write_the_id_maps)
{
	both_print(
		"mkfifo block info; $BWRAP --unshare-user --userns-block-fd 3 --info-fd 4 id -u 3<>block 4>info &\n"
		"pid=$(jq '.\"child-pid\"' info); echo deny >/proc/$pid/setgroups; echo 5 $UID 1 >/proc/$pid/uid_map; echo 5 $(id -g) 1 >/proc/$pid/gid_map\n"
		"echo >block; wait $!",
		"5");
}

Test(bwrap, it_joins_the_namespaces_of_another)
{
	both_print(
		"mkfifo info; $BWRAP --unshare-pid --dev /dev --bind . /w --die-with-parent --info-fd 3 sh -c 'touch /w/up; exec sleep 99' 3>info &\n"
		"pid=$(jq '.\"child-pid\"' info); until [ -e up ]; do sleep 0.02; done\n"
		"join() { processes.py with_namespaces $pid $BWRAP --pidns 13 --userns 14 --userns2 15 --proc /proc \"$@\"; }\n"
		"join sh -c 'pgrep -cx sleep; [ $(id -u) = $0 ]' $UID; join --unshare-pid --json-status-fd 3 sh -c 'echo $$; exit 3' 3>status || echo $?\n"
		"jq -sr '.[0].\"pid-namespace\" > 0' status; kill $!",
		"1\n2\n3\ntrue");
}

Test(bwrap, an_overlay_keeps_its_changes)
{
	both_print(
		"mkdir 'lo:w,er' upper work; echo old >'lo:w,er/file'\n"
		"$BWRAP --overlay-src 'lo:w,er' --overlay upper work /o sh -c 'echo new >>/o/file'; cat upper/file 'lo:w,er/file' | xargs; chmod -R u+rwx work",
		"old new old");
}

Test(bwrap, mounts_of_the_host_come_in)
{
	world_act_as_root();
	both_print(
		"mkdir media; mount -t tmpfs --make-shared tmpfs media; mkdir media/disk; mkfifo go up\n"
		"$BWRAP --bind . /w sh -c 'echo >/w/up; read line </w/go; ls /w/media/disk' &\n"
		"read line <up; mount -t tmpfs tmpfs media/disk; touch media/disk/new; echo >go; wait $!",
		"new");
}

Test(bwrap, the_terminal_and_closed_descriptors_are_inherited)
{
	both_print(
		"script -qec \"$BWRAP --dev /dev sh -c 'test -c /dev/console && : </dev/tty && echo own'; $BWRAP --dev /dev --new-session sh -c 'true </dev/tty || echo none' 2>&-\" /dev/null | tr -d '\\r'\n"
		"$BWRAP --proc /proc sh -c 'test -e /proc/self/fd/0 || echo closed' <&-",
		"own\nnone\nclosed");
}

Test(bwrap, it_dies_with_its_parent_at_any_instant_and_leaves_no_zombie)
{
	link_bwrap();
	succeeds(
		"for i in 1 2 3; do bwrap $SYSTEM --unshare-all true; bwrap $SYSTEM --die-with-parent --unshare-pid --dev /dev sh -c 'sleep 99 &'; done");
	cr_expect_eq(world_count_children(), 0);
	prints(killer("bwrap $SYSTEM --unshare-all --die-with-parent sleep 999"), "0");
	succeeds(
		"mkfifo up; { bwrap $SYSTEM --die-with-parent sh -c 'echo >&3; exec sleep 999' 3>up & read line <up; } | cat");
}

Test(bwrap, it_takes_more_than_nine_thousand_arguments)
{
	link_bwrap();
	prints("bwrap $SYSTEM $(seq -f '--ro-bind /etc/passwd /many/%g' 4000) ls /many | wc -l",
	       "4000");
}

Test(bwrap, only_install_bwrap_makes_the_link_and_replaces_nothing)
{
	world_export("MAKE", "make -s -o all PREFIX=");
	prints("$MAKE -C $SOURCE DESTDIR=$PWD install; ls bin; $MAKE -C $SOURCE DESTDIR=$PWD install-bwrap; bin/bwrap --version | grep -c fortify\n"
	       "$MAKE -C $SOURCE DESTDIR=$PWD uninstall; touch bin/bwrap; $MAKE -C $SOURCE DESTDIR=$PWD install-bwrap 2>/dev/null || echo refused\n"
	       "$MAKE -C $SOURCE DESTDIR=$PWD uninstall; ls bin",
	       "fortify\n1\nrefused\nbwrap");
}

Test(bwrap, flatpak_runs_an_application)
{
	link_bwrap();
	world_export("FLATPAK_BWRAP", succeeds("command -v bwrap"));
	world_export("FLATPAK_SYSTEM_DIR", succeeds("echo $T/flatpak"));
	world_export("FLATPAK_CONFIG_DIR", succeeds("echo $T/flatpak-settings"));
	succeeds("FLATPAK_USER_DIR=$FLATPAK_SYSTEM_DIR flatpak --user remotes");
	desktop_start_session_bus("org.example.Echo");
	desktop_start_bus("DBUS_SYSTEM_BUS_ADDRESS", succeeds("echo unix:path=$T/system"),
			  "org.example.Echo");
	succeeds(
		"arch=$(flatpak --default-arch); mkdir -p runtime/{usr/bin,files} app/{files/bin,export}\n"
		"cp /bin/busybox runtime/usr/bin; for name in sh cat ls readlink grep touch; do ln -s busybox runtime/usr/bin/$name; done\n"
		"printf '#!/bin/sh\\nwhile [ $# -gt 0 ]; do [ $1 != -C ] || touch $2; shift; done\\n' | install /dev/stdin runtime/usr/bin/ldconfig\n"
		"printf '[Runtime]\\nname=org.example.Platform\\n' >runtime/metadata\n"
		"printf '[Application]\\nname=org.example.App\\nruntime=org.example.Platform/%s/1\\ncommand=hello\\n' $arch >app/metadata\n"
		"printf '#!/bin/sh\\nreadlink /proc/1/exe; grep -c Seccomp:.2 /proc/self/status; ls ~; grep ^name /.flatpak-info; ls /run/flatpak/bus\\n' | install /dev/stdin app/files/bin/hello\n"
		"flatpak build-export --runtime --disable-sandbox repo runtime 1; flatpak build-export --disable-sandbox repo app\n"
		"flatpak --user remote-add --no-gpg-verify local repo; flatpak --user install -y --noninteractive local org.example.App; touch ~/private");
	prints("flatpak run --no-documents-portal --no-a11y-bus org.example.App | sed \"s|$T||\"",
	       "/bin/fortify\n1\nname=org.example.App\n/run/flatpak/bus");
}

Test(bwrap, gnome_makes_a_thumbnail)
{
	link_bwrap();
	prints("mkdir -p ~/.local/share/thumbnailers; printf 'P6 2 1 255 abcdef' >picture.ppm\n"
	       "printf '[Thumbnailer Entry]\\nMimeType=image/x-test;\\nExec=sh -c \"readlink /proc/1/exe | grep -q fortify && gdk-pixbuf-thumbnailer $0 $1\" %%i %%o\\n' >~/.local/share/thumbnailers/test.thumbnailer\n"
	       "thumbnail() { desktop.py thumbnail_width picture.ppm image/x-test 2>>said; }\n"
	       "thumbnail || cat said; PATH=/usr/bin thumbnail || echo not through ours",
	       "256\nnot through ours");
}

Test(bwrap, it_nests_through_proc_self_exe)
{
	both_print(
		"$BWRAP --unshare-user --bind /proc /proc --dir /tmp /proc/self/exe --unshare-all $SYSTEM --proc /proc sh -c 'echo $$'\n"
		"$BWRAP --bind /proc /proc --argv0 other /proc/self/exe --version | cut -d' ' -f1",
		"2\nbubblewrap");
	prints("bwrap $SYSTEM --bind /proc /proc /proc/self/exe -q profile list | grep -c '^agent '",
	       "1");
}
