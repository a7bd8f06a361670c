/*
 * fsu, fortify's setuid user switcher.
 *
 *   fsu N          prints the UID of the caller's identity N
 *   fsu N TICKET   makes that identity's home, becomes it, and runs `fortify shim TICKET CALLER`
 *
 * /etc/fsurc has a line "UID FID" for each user who may. Identity N of FID is UID and GID
 * 1000000 + FID * 10000 + N.
 */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIGURATION "/etc/fsurc"
#define HOMES "/var/lib/fortify"
#define BLANKS " \t\r\n"

enum {
	FIRST_ID = 1000000,
	IDENTITIES = 10000,
	FIDS = 100,
	TICKET_LENGTH = 24,
};

static _Noreturn void refuse(const char *reason)
{
	fprintf(stderr, "fsu: %s\n", reason);
	_exit(1);
}

static _Noreturn void fail(const char *action)
{
	fprintf(stderr, "fsu: cannot %s: %s\n", action, strerror(errno));
	_exit(1);
}

/* Digits only, and below LIMIT; otherwise -1. */
static long long number_below(const char *text, long long limit)
{
	size_t digits = text ? strspn(text, "0123456789") : 0;

	if (digits == 0 || digits > 10 || text[digits])
		return -1;

	long long number = strtoll(text, NULL, 10);

	return number < limit ? number : -1;
}

static FILE *open_configuration(void)
{
	int fd = open(CONFIGURATION, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct stat status;

	if (!file || fstat(fd, &status) < 0)
		fail("read " CONFIGURATION);
	if (status.st_uid != 0 || status.st_mode != (S_IFREG | 0400))
		refuse(CONFIGURATION " must be a file of root's, with mode 0400");
	return file;
}

/* The whole file is checked, so that a mistake in it never goes unnoticed. */
static long long find_fid(FILE *file, uid_t caller)
{
	long long found = -1;
	char *line = NULL;
	size_t capacity = 0;

	for (unsigned int count = 1; getline(&line, &capacity, file) >= 0; count++) {
		char *rest = line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);

		rest[strcspn(rest, "#")] = '\0';
		if (!rest[strspn(rest, BLANKS)])
			continue;

		long long uid = number_below(strtok(rest, BLANKS), (uid_t)-1);
		long long fid = number_below(strtok(NULL, BLANKS), FIDS);

		if (uid < 0 || fid < 0 || strtok(NULL, BLANKS) ||
		    (uid == caller && found >= 0 && found != fid)) {
			fprintf(stderr,
				"fsu: " CONFIGURATION
				", line %u: expected \"UID FID\", with one FID from 0 to 99 for each UID\n",
				count);
			_exit(1);
		}
		if (uid == caller)
			found = fid;
	}
	if (!feof(file))
		fail("read " CONFIGURATION);
	free(line);
	if (found < 0)
		refuse("you are not listed in " CONFIGURATION "; root can add a line \"UID FID\"");
	return found;
}

static void make_home(uid_t id)
{
	struct stat status;
	char name[16];

	snprintf(name, sizeof(name), "%u", id);
	if (mkdir(HOMES, 0755) < 0 && errno != EEXIST)
		fail("make " HOMES);
	if (chdir(HOMES) < 0 || stat(".", &status) < 0)
		fail("enter " HOMES);
	if (status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH))
		refuse(HOMES " must be root's, and writable by no one else");
	if ((mkdir(name, 0700) < 0 && errno != EEXIST) || lchown(name, id, id) < 0)
		fail("make the identity's home");
}

static void become(uid_t id)
{
	if (setgroups(0, NULL) < 0 || setresgid(id, id, id) < 0 || setresuid(id, id, id) < 0)
		fail("change IDs");
	if (chdir("/") < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		fail("give up privileges");
}

int main(int count, char **arguments)
{
	/* For a setuid program, the C library has already opened any of 0 to 2 that was closed. */
	if (close_range(STDERR_FILENO + 1, ~0U, 0) < 0)
		fail("close descriptors");
	umask(022);

	const uid_t caller = getuid();
	const long long identity =
		count == 2 || count == 3 ? number_below(arguments[1], IDENTITIES) : -1;

	if (identity < 0)
		refuse("usage: fsu N [TICKET], with N from 0 to 9999; fortify runs this for --method fsu");
	if (caller == 0)
		refuse("root may not use fsu");
	if (geteuid() != 0)
		refuse("not installed setuid root, or run where that has no effect");

	const uid_t id =
		(uid_t)(FIRST_ID + find_fid(open_configuration(), caller) * IDENTITIES + identity);
	const char *ticket = arguments[2];
	char caller_text[16];

	if (!ticket)
		return printf("%u\n", id) < 0;
	if (strspn(ticket, "0123456789abcdef") != TICKET_LENGTH || ticket[TICKET_LENGTH])
		refuse("that is not a ticket");
	snprintf(caller_text, sizeof(caller_text), "%u", caller);
	if (setegid(0) < 0)
		fail("change IDs");
	make_home(id);
	become(id);
	execle(FORTIFY_PATH, "fortify", "shim", ticket, caller_text, NULL, (char *[]){NULL});
	fail("run " FORTIFY_PATH);
}
