/* --timeout, --pids, --memory and --cpus, where there is no cgroup. tests/vm/cgroup.sh has the
 * rest. */
#include "harness/shell.h"
#include "harness/world.h"

ROOT_SUITE(limits);

static void take_cgroups_away(void)
{
	as_root("[ ! -d /sys/fs/cgroup ] || mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup");
}

Test(limits, a_timeout_sends_sigterm_and_then_sigkill)
{
	exits("fortify exec --timeout $((1 + SLOWDOWN)) sh -c 'trap \"echo term >&2; exit 0\" TERM; sleep 99 & wait'",
	      124, "term", "the time is up");
	exits("fortify exec --timeout $SLOWDOWN sh -c 'trap \"\" TERM; setsid sleep 999 & sleep 999' | cat",
	      124, "");
	exits("fortify exec --timeout 1m sh -c 'exit 3'", 3, "");
	exits("fortify exec --timeout $((1 + SLOWDOWN)) --linger 1h sh -c 'sleep 999 & exit 3'", 3,
	      "");
}

#define COUNT_FORKS "--ro $T/bin processes.py count_forks"

Test(limits, pids_counts_this_sandbox_alone)
{
	take_cgroups_away();
	background("other",
		   "fortify exec sh -c 'for i in $(seq 30); do sleep 999 & done; echo up; wait'");
	eventually("grep up $T/other.log");
	prints("fortify exec " COUNT_FORKS, "59");
	prints("fortify exec --pids 20 " COUNT_FORKS, "20");
	prints("fortify exec --pids 1 " COUNT_FORKS, "1");
	prints("fortify exec --pids 20 --deny-exec 'git push' --host-port 1 " COUNT_FORKS, "20");
	fails("fortify exec --pids 20 bash -c 'ulimit -u 99'", "not permitted");
	world_act_as_root();
	prints("fortify exec --pids 20 " COUNT_FORKS, "20");
}

Test(limits, a_fork_loop_is_contained_and_ended)
{
	take_cgroups_away();
	exits("fortify exec --pids 50 --timeout $((1 + SLOWDOWN)) --ro $T/bin processes.py fork_for_ever | cat",
	      124, "");
}

Test(limits, what_cannot_hold_for_the_whole_tree_is_refused_or_said)
{
	take_cgroups_away();
	refuses("fortify exec --memory 100M true", "takes a cgroup", "Delegate=yes",
		"--best-effort-limits");
	refuses("fortify exec --cpus 1 true", "takes a cgroup");
	succeeds(
		"fortify exec dd if=/dev/zero of=/dev/null bs=200M count=1; fortify exec sh -c 'head -c 60M /dev/zero >/tmp/a'");
	exits("fortify exec --memory 100M --best-effort-limits dd if=/dev/zero of=/dev/null bs=200M",
	      137, "warning: --memory 100M: without a cgroup", "ran out of memory");
	fails("fortify exec --memory 50M --best-effort-limits sh -c 'head -c 30M /dev/zero | tee /tmp/a >~/b'",
	      "No space left");
	exits("fortify exec --cpus 0.5 --best-effort-limits nproc | grep -x 1", 0,
	      "warning: --cpus 0.5");
}

Test(limits, bad_amounts_are_named)
{
	refuses("fortify exec --memory 512 true", "at least 1M");
	refuses("fortify exec --memory 1X true", "512M");
	refuses("fortify exec --rlimit stak=1M true", "stack");
	refuses("fortify exec --rlimit stack true", "NAME=VALUE");
	refuses("fortify exec --rlimit stack=-1 true", "unlimited");
	refuses("fortify exec --pids 0 true", "from 1");
	refuses("fortify exec --cpus -1 true", "0.01");
	refuses("fortify exec --timeout soon true", "not a duration");
}
