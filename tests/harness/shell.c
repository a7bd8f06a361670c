#include "harness/shell.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"

struct outcome {
	int status;
	char *out;
	const char *err;
	const char *report;
};

/* Anyone may reopen it, as /dev/stdout. */
static int open_capture(void)
{
	int fd = open("/tmp", O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);

	cr_assert(fd >= 0 && fchmod(fd, 0666) == 0);
	return fd;
}

static void drop_engines_warning(char *text)
{
	static const char start[] = "fortify: warning: --engine landlock: the command can see";
	static const char end[] = "outside its shares";

	for (char *line; (line = strstr(text, start)) && strstr(line, end);) {
		const char *next = strstr(line, end) + strlen(end);

		next += *next != '\0';
		memmove(line, next, strlen(next) + 1);
	}
}

static char *read_capture(int fd)
{
	char *text =
		lseek(fd, 0, SEEK_SET) < 0 ? NULL : fd_read_all(world_arena(), fd, 64 << 20, NULL);

	cr_assert_not_null(text);
	if (getenv("FORTIFY_TEST_LANDLOCK"))
		drop_engines_warning(text);
	return text;
}

/* `set -e` ignores `! command`, so that checks nothing unless it comes last or `||` follows it. */
static void reject_idle_negation(const char *script)
{
	regex_t idle;

	cr_assert_eq(regcomp(&idle,
			     "(^|[;\n{]|\\<(do|then|else)|-ec ['\"])[ \t]*! "
			     "(\\|?[^|;\n])*[;\n][[:space:]]*[^[:space:]]",
			     REG_EXTENDED | REG_NOSUB),
		     0);

	const bool found = regexec(&idle, script, 0, NULL, 0) == 0;

	regfree(&idle);
	cr_assert_not(found, "%s\nset -e ignores `! command`: put it last, or use fails()", script);
}

static struct outcome run(const char *script)
{
	reject_idle_negation(script);

	AUTO_CLOSE int out = open_capture();
	AUTO_CLOSE int err = open_capture();
	int status = world_wait(world_spawn(script, out, err), script);
	struct outcome outcome = {
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
		.out = read_capture(out),
		.err = read_capture(err),
	};

	outcome.report = format("%s\nstatus: %d\nstdout: %.3000s\nstderr: %.3000s", script,
				outcome.status, outcome.out, outcome.err);
	return outcome;
}

const char *succeeds(const char *script)
{
	struct outcome outcome = run(script);
	size_t length = strlen(outcome.out);

	cr_assert_eq(outcome.status, 0, "%s", outcome.report);
	if (length > 0 && outcome.out[length - 1] == '\n')
		outcome.out[length - 1] = '\0';
	return outcome.out;
}

void prints(const char *script, const char *expected)
{
	struct outcome outcome = run(script);

	cr_expect(outcome.status == 0 && !*outcome.err &&
			  strcmp(outcome.out, format("%s\n", expected)) == 0,
		  "%s\nwanted: %s", outcome.report, expected);
}

void shell_exits(const char *script, int status, const char *const *texts)
{
	struct outcome outcome = run(script);

	if (status < 0)
		cr_expect(outcome.status > 0 && outcome.status != 125, "%s", outcome.report);
	else
		cr_expect_eq(outcome.status, status, "%s\nwanted: %d", outcome.report, status);
	for (; *texts; texts++)
		cr_expect_not_null(strstr(outcome.err, *texts), "%s\nwanted: %s", outcome.report,
				   *texts);
}

/*
 * What it leaves running would hold a pipe open. A script that never calls the function would pass,
 * so the call must be in its trace.
 */
void scenario(const char *file, const char *call)
{
	succeeds(format(
		"log=$(mktemp); $SOURCE/tests/scenarios/%s %s &>$log || { tail -n 30 $log; false; }\n"
		"grep -qaE '[+] %.*s( |$)' $log || { echo 'the script must end with \"$@\"'; false; }",
		file, call, (int)strcspn(call, " "), call));
}

void eventually(const char *script)
{
	int64_t deadline = clock_milliseconds() + world_patience_ms();

	for (struct outcome outcome; (outcome = run(script)).status != 0; usleep(30000))
		if (clock_until(deadline) == 0)
			cr_assert_fail("never came true: %s\n%s", outcome.report,
				       run("tail -n 8 \"$T\"/*.log").out);
}

pid_t background(const char *name, const char *script)
{
	reject_idle_negation(script);
	return world_spawn(format("exec >>\"$T/%s.log\" 2>&1\n%s", name, script), -1, -1);
}

/* `parent killer` sweeps 12 ms, in which a slow machine has not even loaded the program. */
const char *killer(const char *command)
{
	if (world_slowdown() == 1)
		return format("parent killer %s", command);
	return format(
		"exec 9<> <(:)\n"
		"for step in {0..40}; do\n"
		"  us=$((step * 600 * SLOWDOWN)); printf -v delay %%d.%%06d $((us / 1000000)) $((us %% 1000000))\n"
		"  { %s 2>&1 9<&- & read -t $delay -u 9 || :; kill -9 $!; } |\n"
		"    timeout $((3 + SLOWDOWN)) cat >/dev/null || { echo 1; exit; }\n"
		"done; echo 0",
		command);
}

const char *as_root(const char *script)
{
	world_act_as_root();

	const char *output = succeeds(script);

	world_act_as_user();
	return output;
}
