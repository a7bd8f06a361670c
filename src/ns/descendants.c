/*
 * Each process is signalled on its own, through its directory in /proc, which unlike its PID never
 * comes to mean another.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "ns/descendants.h"

enum {
	LARGEST_LIST = 64 << 20,
	/* Those below are reached once the ones above them have died. */
	DEEPEST = 200,
};

struct process {
	pid_t pid;
	int directory;
};

int descendants_adopt(struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 &&
	    access(arena_format(&arena, "/proc/self/task/%d/children", getpid()), R_OK) == 0)
		return 0;
	error_errno(err, "cannot list a process's children, and so could not end the sandbox");
	return error_remedy(
		err, "mount a /proc of this PID namespace, on a kernel with CONFIG_PROC_CHILDREN");
}

static const char *read_entry(struct arena *arena, int directory, const char *name)
{
	AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	const char *text = fd < 0 ? NULL : fd_read_all(arena, fd, LARGEST_LIST, NULL);

	return text ? text : "";
}

static text_list children_of(struct arena *arena, int directory)
{
	const text_list threads = fd_list_directory(arena, directory, "task", "");
	text_list lists = {0};

	LIST_EACH(thread, threads)
		LIST_ADD(arena, lists,
			 read_entry(arena, directory,
				    arena_format(arena, "task/%s/children", *thread)));
	return text_split(arena, text_join(arena, &lists, " "), " ");
}

/* The PID that was listed may have gone to a stranger since. */
static bool descends(struct arena *arena, int directory, struct process parent)
{
	const char *field = strstr(read_entry(arena, directory, "status"), "\nPPid:");
	const long found = field ? strtol(field + strlen("\nPPid:"), NULL, 10) : 0;

	return found == getpid() ||
	       (found == parent.pid && pidfd_send_signal(parent.directory, 0, NULL, 0) == 0);
}

/* A process's children are listed before it is signalled, since its death takes them away. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void signal_each(const text_list *children, struct process parent, int number, int depth)
{
	LIST_EACH(name, *children) {
		AUTO_ARENA struct arena arena = {0};
		const pid_t pid = (pid_t)strtol(*name, NULL, 10);
		AUTO_CLOSE int directory = open(arena_format(&arena, "/proc/%d", pid),
						O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (depth > 0 && !descends(&arena, directory, parent))
			continue;

		const text_list next =
			depth < DEEPEST ? children_of(&arena, directory) : (text_list){0};

		/* Our own children keep their PIDs until we reap them, even where /proc hides them.
		 */
		if (depth == 0)
			kill(pid, number);
		else
			pidfd_send_signal(directory, number, NULL, 0);
		signal_each(&next, (struct process){.pid = pid, .directory = directory}, number,
			    depth + 1);
	}
}

static text_list own_children(struct arena *arena)
{
	return text_split(arena, read_entry(arena, AT_FDCWD, "/proc/thread-self/children"), " ");
}

void descendants_signal(int number)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list children = own_children(&arena);

	signal_each(&children, (struct process){.pid = getpid(), .directory = -1}, number, 0);
}

static bool reap_and_see_more(void)
{
	pid_t child;

	while ((child = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
		;
	return child == 0;
}

void descendants_end(void)
{
	while (reap_and_see_more()) {
		AUTO_ARENA struct arena arena = {0};
		const text_list children = own_children(&arena);

		/* At once: one that keeps forking and exiting is gone before a walk gets to it. */
		for (size_t i = children.count; i-- > 0;)
			kill((pid_t)strtol(children.items[i], NULL, 10), SIGKILL);
		descendants_signal(SIGKILL);
		poll(NULL, 0, 1);
	}
}
