/* The static binary on its own, hard places, and the examples. */
#include "harness/desktop.h"
#include "harness/shell.h"
#include "harness/world.h"

SUITE(embedding);

Test(embedding, the_static_binary_needs_nothing_but_proc)
{
	world_export(
		"PROFILE",
		"{\"timeout\": 30, \"pids\": 9, \"memory\": \"200M\", \"best-effort-limits\": true, "
		"\"command\": [\"/bin/busybox\", \"sh\", \"-c\", \"id -u; ulimit -u; touch ~/a /tmp/b\"]}");
	world_act_as_root();
	prints("mkdir -p empty/{bin,proc,old}; cp /bin/busybox $T/bin/fortify-static empty/bin\n"
	       "echo \"$PROFILE\" | unshare -m sh -ec 'mount --bind empty empty; cd empty; mount -t proc proc proc; pivot_root . old\n"
	       "exec /bin/busybox sh -ec \"umount -l /old; exec env -i /bin/busybox nsenter -S 7777 -G 7777 /bin/fortify-static exec -c - --status-fd 3\"' 3>events 2>said || cat said\n"
	       "jq -r 'select(.text | not) | .reason // .event' events",
	       "7777\n10\nstarted\nexit");
}

Test(embedding, the_static_binary_is_at_most_three_mebibytes)
{
	succeeds(
		"strip -o small $T/bin/fortify-static; stat -c %s small; (( $(stat -c %s small) <= 3 << 20 )); ./small exec true");
}

Test(embedding, where_proc_is_covered_the_error_names_two_ways_on)
{
	as_root("mount --bind /dev/null /proc/cpuinfo");
	refuses("fortify exec true", "--proc=none", "--proc=host");
	prints("fortify exec --proc=none sh -c 'test -e /proc/self || echo none'", "none");
	prints("fortify exec --proc=host sh -c \"test -e /proc/$$/stat && ! cat /proc/$$/environ && ! kill -0 $$ && echo seen\" 2>/dev/null",
	       "seen");
	succeeds("mkdir data; for proc in none host; do " START_WORK(
		"--proc=$proc") "fortify grant work --ro data; fortify enter work ls $PWD/data; fortify kill work; done");
}

Test(embedding, a_nested_fortify_has_limits_and_sandboxes_of_its_own)
{
	exits(EXEC "--nest fortify exec --pids 5 --timeout 0.2 sleep 99", 124, "the time is up");
	prints(EXEC
	       "--nest sh -c 'fortify exec --name in --detach sleep 99 >/dev/null; fortify enter in echo hi; fortify kill in'",
	       "hi");
}

Test(embedding, the_apparmor_profile_parses)
{
	const char *parse = DEBIAN_13
		"/usr/sbin/apparmor_parser --config-file /dev/null -QK --base $SOURCE/build/debian13/etc/apparmor.d ";

	succeeds(format("%s $SOURCE/packaging/apparmor", parse));
	fails(format("sed s/userns,/usernz,/ $SOURCE/packaging/apparmor | %s", parse), "");
}

Test(embedding, the_ci_example)
{
	succeeds(
		"git init -q; $SOURCE/examples/ci-job.sh sh -c 'echo made >result' | jq -e '.code == 0'; grep made result");
	exits("$SOURCE/examples/ci-job.sh touch .git/hooks/pre-commit", 1, "refused");
}

Test(embedding, the_python_and_c_examples)
{
	prints("cc -D_GNU_SOURCE -Wall -Werror $SOURCE/examples/embed.c -o embed $(pkg-config --cflags --libs libcjson)\n"
	       "for example in ./embed $SOURCE/examples/embed.py; do\n"
	       "$example fortify-static sh -c 'exit 125'; $example fortify-static sleep 99; $example fortify-static nope 2>/dev/null || true\n"
	       "done",
	       "exit: code 125\ntimeout: signal 15\nnot run: cannot run nope: command not found\n"
	       "exit: code 125, signal None\ntimeout: code None, signal 15\nnot run: cannot run nope: command not found");
}
