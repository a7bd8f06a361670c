/* Starts the command, and reaps for it if the plan has a reaper. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/status.h"
#include "base/text.h"
#include "bwrap/init.h"

/* What is not permitted cannot be kept. */
static int keep_capabilities(uint64_t wanted)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[2];

	if (capget(&header, sets) < 0)
		return -1;
	wanted &= (uint64_t)sets[1].permitted << 32 | sets[0].permitted;
	for (int i = 0; i < 2; i++)
		sets[i].effective = sets[i].permitted = sets[i].inheritable =
			(uint32_t)(wanted >> 32 * i);
	if (capset(&header, sets) < 0)
		return -1;
	for (int number = 0; number < 64; number++)
		if (wanted >> number & 1 &&
		    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, number, 0, 0) < 0)
			return -1;
	return 0;
}

static int drop_privileges(const struct bwrap_plan *plan)
{
	/* A new user namespace starts with them all. */
	if (plan->namespaces & CLONE_NEWUSER || plan->user_namespace >= 0)
		for (int number = 0; number < cap_max_bits(); number++)
			if (!(plan->capabilities >> number & 1) &&
			    prctl(PR_CAPBSET_DROP, number, 0, 0, 0) < 0)
				return -1;
	if (plan->sets_capabilities && keep_capabilities(plan->capabilities) < 0)
		return -1;
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static int enter_directory(struct arena *arena, const struct bwrap_plan *plan, struct error *err)
{
	LIST_EACH(directory, plan->directories) {
		if (chdir(*directory) < 0)
			continue;
		LIST_EACH(entry, plan->environment)
			if (text_after(*entry, "PWD="))
				*entry = arena_format(arena, "PWD=%s", *directory);
		return 0;
	}
	return error_errno(err, "cannot start in %s", plan->directories.items[0]);
}

/* Through prctl(), which is what the callers' filters allow for the next one. */
static int load_filters(const struct bwrap_plan *plan, struct error *err)
{
	LIST_EACH(filter, plan->filters) {
		struct sock_fprog program = {
			.len = (unsigned short)(filter->size / sizeof(struct sock_filter)),
			.filter = (struct sock_filter *)filter->start};

		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
			return error_errno(err, "cannot load the system call filter");
	}
	return 0;
}

static _Noreturn void become_command(const struct bwrap_init *init)
{
	const struct bwrap_plan *plan = init->plan;
	struct error err;

	message_send(init->socket, BWRAP_FROM_STARTED, 0);
	if (load_filters(plan, &err) == 0) {
		execvp(plan->program, (char *const *)init->plan->command.items);
		error_errno(&err, "cannot run %s", plan->program);
	}
	message_send_failure(init->socket, &err);
	_exit(STATUS_BWRAP);
}

/* The caller's filter holds here too, so this makes no more kinds of call than bubblewrap's reaper.
 */
static _Noreturn void reap(const struct bwrap_init *init)
{
	int status = 0;
	pid_t child;

	while ((child = wait(&status)) != init->command)
		if (child < 0 && errno != EINTR)
			_exit(STATUS_BWRAP);
	while ((child = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	/* Otherwise the launcher waits for this process, which leaves no zombie. */
	if (child == 0)
		message_write(init->socket, BWRAP_FROM_EXITED, status);
	while (wait(NULL) > 0 || errno == EINTR)
		;
	_exit(status_of_wait(status));
}

static int take_locks(struct arena *arena, const struct bwrap_init *init, int **kept,
		      struct error *err)
{
	const struct bwrap_plan *plan = init->plan;
	int *next = *kept = arena_alloc(arena, (plan->lock_files.count + 3) * sizeof(int));

	LIST_EACH(path, plan->lock_files) {
		*next = open(*path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
		if (*next < 0 || fcntl(*next++, F_SETLK, &(struct flock){.l_type = F_RDLCK}) < 0)
			return error_errno(err, "--lock-file: cannot lock %s", *path);
	}
	next[0] = init->socket;
	next[1] = plan->sync;
	return 0;
}

/* GATE is -1, or what the reaper writes to when the command may start. */
static _Noreturn void become_child(const struct bwrap_init *init, pid_t reaper, int gate)
{
	if ((init->plan->dies_with_parent && prctl(PR_SET_PDEATHSIG, SIGKILL) < 0) ||
	    getppid() != reaper || (gate >= 0 && read(gate, (char[1]){0}, 1) != 1))
		_exit(STATUS_BWRAP);
	become_command(init);
}

/* The command could trace the reaper, so it waits until that is as confined. Otherwise vfork() is
 * quicker. */
/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static pid_t start_child(const struct bwrap_init *init, int *gate)
{
	const struct bwrap_plan *plan = init->plan;
	const pid_t reaper = getpid();
	int inner_end = -1;
	pid_t child;

	if (plan->filters.count > 0 || plan->capabilities)
		child = fd_pipe(&inner_end, gate) < 0 ? -1 : fork();
	else
		child = vfork();
	if (child == 0) {
		close(*gate);
		become_child(init, reaper, inner_end);
	}
	return child;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static int start_beneath_reaper(struct arena *arena, struct bwrap_init *init, struct error *err)
{
	const struct bwrap_plan *plan = init->plan;
	int *kept = NULL;

	TRY(take_locks(arena, init, &kept, err));

	int *gate = &kept[plan->lock_files.count + 2];

	*gate = -1;
	fcntl(plan->sync, F_SETFD, FD_CLOEXEC);
	init->command = start_child(init, gate);
	if (init->command < 0)
		return error_errno(err, "cannot start the command");
	signal(SIGPIPE, SIG_IGN);
	if (keep_capabilities(0) < 0 || fd_close_others(kept, (size_t)(gate - kept) + 1) < 0)
		return error_errno(err, "cannot confine the reaper");
	TRY(load_filters(plan, err));
	if (*gate >= 0 && write(*gate, "", 1) != 1)
		return error_errno(err, "cannot start the command");
	reap(init);
}

int bwrap_start_command(struct bwrap_init *init, struct error *err)
{
	const struct bwrap_plan *plan = init->plan;
	AUTO_ARENA struct arena arena = {0};

	if (drop_privileges(plan) < 0)
		return error_errno(err, "cannot set the capabilities");
	if (plan->block >= 0 && TEMP_FAILURE_RETRY(read(plan->block, (char[1]){0}, 1)) < 0)
		return error_errno(err, "--block-fd: cannot read");
	LIST_EACH(fd, plan->used_fds)
		fcntl(*fd, F_SETFD, FD_CLOEXEC);
	TRY(enter_directory(&arena, plan, err));
	if (init->plan->new_session && setsid() < 0)
		return error_errno(err, "cannot start a session");
	environ = (char **)plan->environment.items;
	if (plan->has_reaper)
		return start_beneath_reaper(&arena, init, err);
	become_command(init);
}
