#include "harness/world.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "harness/shell.h"

enum {
	TEST_UID = 4242
};

/* Criterion gives each test a process of its own. */
static struct {
	struct arena arena;
	const char *top;
	const char *directory;
	text_list environment;
	bool drops_root;
	int time_factor;
} world;

struct arena *world_arena(void)
{
	return &world.arena;
}

int world_slowdown(void)
{
	const char *text = getenv("FORTIFY_TEST_SLOWDOWN");
	long factor = text ? strtol(text, NULL, 10) : 1;

	cr_assert(factor >= 1 && factor <= 1000, "FORTIFY_TEST_SLOWDOWN must be from 1 to 1000");
	return (int)factor;
}

int world_patience_ms(void)
{
	return 60000 * world_slowdown() * (world.time_factor ? world.time_factor : 1);
}

void world_allow_more_time(int factor)
{
	world.time_factor = factor;
}

void world_export(const char *name, const char *value)
{
	LIST_ADD(&world.arena, world.environment, format("%s=%s", name, value));
}

/* What the machine's administrator, or another package, may have set up in /etc. */
#define MACHINES_SETTINGS                                                                                 \
	"fortify fsurc gitconfig npmrc sudo.conf nsswitch.conf hosts.deny ssh/sshrc ssh/ssh_known_hosts " \
	"pulse pipewire wireplumber flatpak chromium/policies subuid subgid"

/* Only for an /etc that is the test's own. */
static void forget_machines_settings(void)
{
	succeeds(
		"cd /etc; rm -rf " MACHINES_SETTINGS "; touch subuid subgid\n"
		"install -Dm 644 /dev/null xdg/foot/foot.ini\n"
		"printf '%s: files\\n' passwd group shadow services protocols >nsswitch.conf\n"
		"echo 'hosts: files dns' >>nsswitch.conf\n"
		"[ ! -d chromium.d ] || find chromium.d ! -type d ! -name default-flags ! -name dev-shm -delete\n"
		"sed -i -E '/^(tester|guest):/d' passwd group shadow");
}

/* Returns where the source tree is from now on: its own place may be among those covered. */
static const char *enter_private_machine(const char *source)
{
	const char *disk = getenv("FORTIFY_TEST_DISK");

	cr_assert(unshare(CLONE_NEWNS | CLONE_NEWNET) == 0 &&
			  mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
			  chdir(source) == 0,
		  "cannot make the test's namespaces: %s", strerror(errno));
	world.directory = ".";
	world_export("DISK", disk ? disk : "");
	succeeds("if [ \"$DISK\" ]; then mount --bind \"$(mktemp -dp \"$DISK\")\" /tmp; "
		 "chmod 1777 /tmp\n"
		 "else mount -t tmpfs tmpfs /tmp; fi\n"
		 "mount -t tmpfs tmpfs /var/tmp\n"
		 "mount -t tmpfs -o mode=755 tmpfs /run\n"
		 "mkdir /run/source /run/etc /run/etc-work\n"
		 "mount --no-canonicalize --rbind . /run/source\n"
		 "mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work "
		 "overlay /etc\n"
		 "ip link set lo up");
	forget_machines_settings();
	succeeds(format("sed -i '/:%1$d:/d' /etc/passwd /etc/group\n"
			"echo tester:x:%1$d:%1$d:Tester:/nonexistent:/bin/sh >>/etc/passwd\n"
			"echo tester:x:%1$d: >>/etc/group",
			TEST_UID));
	/* As on a desktop. It is the tester's, who can close it. */
	succeeds(format(
		"mknod -m 666 /run/fuse c 10 229; chown %d /run/fuse; mount --bind /run/fuse /dev/fuse",
		TEST_UID));
	return "/run/source";
}

void world_create(void)
{
	const char *source = getenv("FORTIFY_SOURCE_DIR");
	char top[] = "/tmp/fortify-test-XXXXXX";

	cr_assert_not_null(source, "run the tests with make check");
	cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
	umask(022);
	world_export("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
	if (geteuid() == 0)
		source = enter_private_machine(source);
	cr_assert_not_null(mkdtemp(top));
	world.directory = world.top = format("%s", top);
	world_export("T", top);
	world_export("SOURCE", source);
	world_export("PATH", format("%s/bin:/usr/bin:/bin:/usr/sbin:/sbin", top));
	world_export("HOME", format("%s/home", top));
	world_export("XDG_RUNTIME_DIR", format("%s/run", top));
	world_export("SLOWDOWN", format("%d", world_slowdown()));
	world_export("LANG", "C.UTF-8");
	world_export("TERM", "xterm");
	world_export("SHELL", "/bin/bash");
	world_export("GIT_CONFIG_NOSYSTEM", "1");
	/* Newer git would go on changing a repository after its command has ended. */
	world_export("GIT_TEST_MAINT_AUTO_DETACH", "false");
	succeeds(
		"chmod 755 . && mkdir bin work && mkdir -m 700 home run\n"
		"cp \"$SOURCE\"/build/{fortify,fortify-static,programs/*} \"$SOURCE\"/tests/programs/*.py bin\n"
		"[ $UID != 0 ] || chown -R tester: .");
	if (getenv("FORTIFY_TEST_LANDLOCK"))
		succeeds("mkdir bin/real; mv bin/fortify bin/real; mv bin/landlocked bin/fortify");
	world.directory = format("%s/work", top);
	world_act_as_user();
}

void world_create_as_root(void)
{
	world_need_root();
	world_create();
}

static text_list children(void)
{
	const char *list = fd_read_file(&world.arena, "/proc/thread-self/children", 1 << 20, NULL);

	return text_split(&world.arena, list ? list : "", " ");
}

size_t world_count_children(void)
{
	return children().count;
}

void world_destroy(void)
{
	/* The children of those that die become ours, for the next round. */
	for (text_list left; (left = children()).count > 0;) {
		LIST_EACH(pid, left)
			kill((pid_t)strtol(*pid, NULL, 10), SIGKILL);
		wait(NULL);
	}
	world.directory = "/";
	if (world.top && geteuid() != 0)
		waitpid(world_spawn("chmod -R u+rwx \"$T\"; rm -rf \"$T\"", -1, -1), NULL, 0);
}

void world_need_root(void)
{
	if (geteuid() == 0)
		return;
	cr_assert_null(getenv("CI"), "this test must be started by root");
	cr_skip_test("run as root to include this test");
}

void world_need_built(const char *directory)
{
	const char *path = format("%s/build/%s/missing", getenv("FORTIFY_SOURCE_DIR"), directory);
	const char *reason = fd_read_file(&world.arena, path, 1024, NULL);

	if (!reason)
		return;
	cr_assert_null(getenv("CI"), "%s", reason);
	cr_skip_test("%s", reason);
}

void world_act_as_root(void)
{
	world_need_root();
	world.drops_root = false;
}

void world_act_as_user(void)
{
	world.drops_root = geteuid() == 0;
}

void world_exec(const char *script)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	clearenv();
	LIST_EACH(entry, world.environment)
		putenv((char *)*entry);
	if (chdir(world.directory) == 0 &&
	    (!world.drops_root ||
	     (setgroups(0, NULL) == 0 && setgid(TEST_UID) == 0 && setuid(TEST_UID) == 0)))
		execl("/bin/bash", "bash", "--norc", "-euo", "pipefail", "-O", "inherit_errexit",
		      "-c", script, NULL);
	_exit(99);
}

pid_t world_spawn(const char *script, int out, int err)
{
	pid_t child = fork();

	if (child != 0)
		return child;

	int null = open("/dev/null", O_RDWR);

	setsid();
	dup2(null, STDIN_FILENO);
	dup2(out < 0 ? null : out, STDOUT_FILENO);
	dup2(err < 0 ? null : err, STDERR_FILENO);
	world_exec(script);
}

int world_wait(pid_t child, const char *what)
{
	AUTO_CLOSE int process = pidfd_open(child, 0);
	struct pollfd ended = {.fd = process, .events = POLLIN};
	int status = 0;

	cr_assert_eq(TEMP_FAILURE_RETRY(poll(&ended, 1, world_patience_ms())), 1, "hangs: %s",
		     what);
	cr_assert_eq(waitpid(child, &status, 0), child);
	return status;
}
