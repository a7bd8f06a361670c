/*
 * Many launches, killed launches, and launches that fail anywhere. `make stress` sets STRESS, which
 * runs these at full size; otherwise each takes a seeded sample.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "harness/accounts.h"
#include "harness/desktop.h"
#include "harness/shell.h"
#include "harness/world.h"

ROOT_SUITE(stress);

#define RULES                                                                                      \
	"--rw . --hide key --hide '**/*.pem' --protect kept --protect absent --protect deep/er/absent"
#define EVERY_RULE                                                                                 \
	RULES " --protect-git --deny-exec 'id -u' --deny-syscall syncfs --pids 50 --timeout 10m --host-port 1 --status-fd 3"
#define GUARDED(rules) " -- $T/bin/guarded " rules " <~/input 7</dev/null 3>/dev/null"
#define DESKTOP "--wayland-mode direct --x11 "

static const char *const launches[] = {
	GUARDED(""),
	RULES GUARDED("hide protect"),
	EVERY_RULE GUARDED("hide protect git exec call pids"),
	"--allow-host good.test --name n$RANDOM$BASHPID --monitor=syscall" GUARDED(""),
	DESKTOP "--dbus" GUARDED(""),
	DESKTOP "--dbus " SUBUID " " RULES GUARDED("hide protect"),
	DESKTOP SUDO " --ro ~/shared" GUARDED(""),
};

/* All that a launch could leave behind. */
#define STATE                                                                                                                    \
	"fortify ps --json; find . $XDG_RUNTIME_DIR /var/tmp/fortify-$UID -mindepth 1 ! -name running ! -name roster-1 | sort\n" \
	"getfacl -pRs $T 2>/dev/null || true; [ -z \"${DISPLAY-}\" ] || xhost; wc -l </proc/self/mountinfo\n"

static int size_of(int full, int sample)
{
	return getenv("STRESS") ? full : sample;
}

static void prepare(bool has_desktop)
{
	if (has_desktop) {
		accounts_give_subuids();
		accounts_allow_sudo();
		desktop_start_sway();
		desktop_start_x11();
		desktop_start_session_bus("org.example.Echo");
	}
	world_export("SECRET", "1");
	world_export("HOST_NETWORK", succeeds("readlink /proc/self/ns/net"));
	succeeds(
		"git init -q --template=; git config core.hooksPath hooks; mkdir .git/hooks hooks sub\n"
		"touch key kept sub/a.pem ~/secret ~/input; chmod 666 key kept ~/input; mkdir ~/shared; fortify exec true; { " STATE
		"} >$T/before");
	/* It can tell. */
	prints("guarded || true", "WEAK privileges");
	prints(EXEC "--env HOST_NETWORK --rw . guarded hide <~/input || true", "WEAK hide");
}

static const char *launch(size_t kind)
{
	return format(EXEC "--env HOST_NETWORK %s", launches[kind % COUNT_OF(launches)]);
}

/* What is killed takes a moment to die, and comes to the test as its reaper. */
static void check_nothing_left(const char *after)
{
	exits(format(": %s; ! grep WEAK $T/said", text_quote(world_arena(), after)), 0, "");
	eventually(format(
		": %s; { " STATE
		"} | diff $T/before - >&2\n! ps -e -o stat=,exe= | grep \"^[^Z].* $T/bin/\" >&2",
		text_quote(world_arena(), after)));
}

Test(stress, launches_at_once)
{
	const int count = size_of(500, 28);
	pid_t *launchers = arena_alloc(world_arena(), (size_t)count * sizeof(*launchers));

	prepare(true);
	succeeds("touch $T/gate $T/said");

	pid_t keeper =
		background("keeper", "exec 8<$T/gate; flock 8; touch $T/shut; exec sleep 9999");

	eventually("ls $T/shut");
	for (int i = 0; i < count; i++)
		launchers[i] =
			background("launch", format("flock -s $T/gate true; exec %s >>$T/said",
						    launch((size_t)i)));
	kill(keeper, SIGKILL);
	for (int i = 0; i < count; i++)
		cr_expect_eq(
			world_wait(launchers[i], launch((size_t)i)), 0, "%s\n%s", launch((size_t)i),
			succeeds(
				"grep -v 'UID may\\|warning\\|refused' $T/launch.log | tail -n3 || true"));
	prints("grep -c held $T/said", format("%d", count));
	check_nothing_left("all");
}

Test(stress, launches_killed_at_any_moment)
{
	int64_t durations[COUNT_OF(launches)];
	unsigned int seed = 1;

	prepare(true);
	for (size_t kind = 0; kind < COUNT_OF(launches); kind++) {
		const int64_t start = clock_milliseconds();

		succeeds(format("%s | tee $T/said | grep held", launch(kind)));
		durations[kind] = clock_milliseconds() - start;
	}
	for (int i = 0; i < size_of(2000, 42); i++) {
		const size_t kind = (size_t)i % COUNT_OF(launches);
		pid_t launcher = background("launch", format("exec %s >>$T/said", launch(kind)));

		usleep((useconds_t)(rand_r(&seed) % (1000 * durations[kind] + 1)));
		kill(launcher, SIGKILL);
		world_wait(launcher, launch(kind));
		check_nothing_left(launch(kind));
	}
}

/* It either runs whole or says why not. */
static void check_launch(const char *before, const char *command)
{
	const char *script = format(
		"status=0; (%s %s) >$T/said 2>$T/words || status=$?\n"
		"grep -q held $T/said || { [ $status != 0 ] && grep -q . $T/words; } || { cat $T/said $T/words; false; }",
		before, command);

	exits(script, 0, "");
	check_nothing_left(before);
}

Test(stress, each_system_call_of_set_up_fails_in_turn)
{
	prepare(false);
	/* The dynamic loader's failures are not ours. */
	succeeds("cp $T/bin/fortify-static $T/bin/fortify");
	for (size_t kind = 0; kind < 4; kind += 2) {
		succeeds(format(
			"fault 0 0 %s 9>$T/calls | grep held; [ $(cut -d' ' -f1 $T/calls | sort -u | wc -l) -ge 4 ]",
			launch(kind)));

		text_list calls = text_split(
			world_arena(),
			succeeds(format("shuf -n %d --random-source /usr/bin/env $T/calls",
					size_of(9999, 25))),
			"\n");

		LIST_EACH(call, calls)
			check_launch(format("set -- %s; fault $1 $2", *call), launch(kind));
		if (getenv("STRESS"))
			cr_log_warn("%zu calls", calls.count);
	}
}

Test(stress, descriptors_processes_or_disk_run_out)
{
	const int step = size_of(1, 4);

	prepare(false);
	for (int limit = 8; limit < 40; limit += step)
		check_launch(
			format("exec 3>/dev/null 7</dev/null <~/input; prlimit --nofile=%d", limit),
			launch(2));
	for (int limit = 1; limit < 16; limit += step)
		check_launch(format("unshare -Uc prlimit --nproc=%d", limit), launch(2));
	for (int spare = 0; spare < 12; spare += step) {
		as_root(format(
			"mount -o remount,size=$(($(du -sk /var/tmp | cut -f1) + 4 * %d))k /var/tmp",
			spare));
		check_launch("", launch(2));
		as_root(format(
			"mount -o remount,size=1g /var/tmp; mount -o remount,nr_inodes=$(($(find /var/tmp | wc -l) + %d)) /var/tmp",
			spare));
		check_launch("", launch(2));
		as_root("mount -o remount,nr_inodes=1m /var/tmp");
	}
	succeeds(format("%s | grep held", launch(2)));
}
