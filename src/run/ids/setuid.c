#include "run/ids/setuid.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/close_range.h>
#include <sys/capability.h>
#include <unistd.h>

#include "base/fd.h"

/* Returns only if it fails. By its descriptor, the program may lie where the account cannot go. */
static void become(const struct plan_ids *ids, const char *const *arguments)
{
	const int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
	const int null = open("/dev/null", O_RDWR);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (dup2(null, fd) < 0)
			return;
	if (program >= 0 && close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0 &&
	    setsid() >= 0 && chdir("/") == 0 &&
	    setgroups(ids->groups.count, ids->groups.items) == 0 &&
	    setresgid(ids->host_gid, ids->host_gid, ids->host_gid) == 0 &&
	    setresuid(ids->host_uid, ids->host_uid, ids->host_uid) == 0 &&
	    cap_set_proc(cap_init()) == 0)
		fexecve(program, (char *const *)arguments, (char *const[]){NULL});
}

int setuid_start(const struct plan_ids *ids, const char *const *arguments, pid_t *pid,
		 struct error *err)
{
	AUTO_CLOSE int reading = -1;
	AUTO_CLOSE int writing = -1;
	int code = 0;

	if (fd_pipe(&reading, &writing) < 0 || (*pid = fork()) < 0)
		return error_errno(err, "cannot start a process");
	if (*pid == 0) {
		become(ids, arguments);
		code = errno;
		_exit(fd_write_all(writing, &code, sizeof(code)));
	}
	fd_close(&writing);
	if (TEMP_FAILURE_RETRY(read(reading, &code, sizeof(code))) <= 0)
		return 0;
	errno = code;
	error_errno(err, "cannot start fortify as UID %u", ids->host_uid);
	return error_remedy(err, code == EACCES
					 ? "let everyone execute the fortify binary"
					 : "this root may not become that UID; use --uid instead");
}
