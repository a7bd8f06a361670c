/*
 * Each process is signalled on its own, through its directory in /proc, which unlike its PID never
 * comes to mean another.
 */
#include "ns/descendants.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"

#define OWN_CHILDREN "/proc/thread-self/children"

enum {
	LARGEST_LIST = 64 << 20,
	/* Those below are reached once the ones above them have died. */
	DEEPEST = 200,
	HIGHEST_PID = 4 << 20,
	/* A search for our children stops this far after the last one. */
	WIDEST_GAP = 32768,
};

struct process {
	pid_t pid; /* As /proc has it. */
	int directory;
};

bool descendants_are_listed(void)
{
	AUTO_CLOSE int fd = open(OWN_CHILDREN, O_RDONLY | O_CLOEXEC);
	struct statfs status;

	return fd >= 0 && fstatfs(fd, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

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

const char *descendants_read(struct arena *arena, int directory, const char *name)
{
	AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	const char *text = fd < 0 ? NULL : fd_read_all(arena, fd, LARGEST_LIST, NULL);

	return text ? text : "";
}

int64_t descendants_field(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

text_list descendants_children_of(struct arena *arena, int directory)
{
	const text_list threads = fd_list_directory(arena, directory, "task", "");
	text_list lists = {0};

	LIST_EACH(thread, threads)
		LIST_ADD(arena, lists,
			 descendants_read(arena, directory,
					  arena_format(arena, "task/%s/children", *thread)));
	return text_split(arena, text_join(arena, &lists, " "), " ");
}

/* Its PID in each namespace, from that of /proc inwards. */
static text_list pids_of(struct arena *arena, const char *name)
{
	const char *line = strstr(
		descendants_read(arena, AT_FDCWD, arena_format(arena, "/proc/%s/status", name)),
		"\nNSpid:\t");

	line = line ? line + strlen("\nNSpid:\t") : name;
	return text_split(arena, arena_copy(arena, line, strcspn(line, "\n")), "\t");
}

static bool has_child(idtype_t kind, pid_t pid)
{
	siginfo_t info;

	return waitid(kind, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static child_list search_children(struct arena *arena)
{
	child_list children = {0};

	for (pid_t pid = 2, last = has_child(P_ALL, 0) ? HIGHEST_PID : 0; pid <= last; pid++) {
		if (!has_child(P_PID, pid))
			continue;
		LIST_ADD(arena, children, (struct child){.pid = pid});
		/* Init always has some, and must not overlook one for that. */
		last = getpid() == 1 ? HIGHEST_PID : pid + WIDEST_GAP;
	}
	return children;
}

child_list descendants_own_children(struct arena *arena)
{
	static size_t depth; /* Of our PID namespace, if that of /proc is 1. */
	child_list children = {0};

	if (!descendants_are_listed())
		return search_children(arena);
	if (!depth)
		depth = pids_of(arena, "self").count;

	const text_list names =
		text_split(arena, descendants_read(arena, AT_FDCWD, OWN_CHILDREN), " ");

	LIST_EACH(name, names) {
		const text_list pids = depth > 1 ? pids_of(arena, *name) : (text_list){0};

		if (depth > 1 && pids.count < depth)
			continue;
		LIST_ADD(
			arena, children,
			(struct child){.pid = (pid_t)strtol(
					       depth > 1 ? pids.items[depth - 1] : *name, NULL, 10),
				       .in_proc = (pid_t)strtol(*name, NULL, 10)});
	}
	return children;
}

static struct process open_process(struct arena *arena, pid_t pid)
{
	return (struct process){.pid = pid,
				.directory = open(arena_format(arena, "/proc/%d", pid),
						  O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
}

/* The PID that was listed may have gone to a stranger since. */
static bool descends(struct arena *arena, int directory, struct process parent)
{
	const int64_t found =
		descendants_field(descendants_read(arena, directory, "status"), "\nPPid:");

	if (found == parent.pid)
		return pidfd_send_signal(parent.directory, 0, NULL, 0) == 0;
	return found &&
	       found == descendants_field(descendants_read(arena, AT_FDCWD, "/proc/self/status"),
					  "\nPid:");
}

/* A process's children are listed before it is signalled, since its death takes them away. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void signal_each(const text_list *children, struct process parent, int number, int depth)
{
	LIST_EACH(name, *children) {
		AUTO_ARENA struct arena arena = {0};
		const struct process child = open_process(&arena, (pid_t)strtol(*name, NULL, 10));
		AUTO_CLOSE int directory = child.directory;

		if (!descends(&arena, directory, parent))
			continue;

		const text_list next = depth < DEEPEST ? descendants_children_of(&arena, directory)
						       : (text_list){0};

		pidfd_send_signal(directory, number, NULL, 0);
		signal_each(&next, child, number, depth + 1);
	}
}

/* Our own children keep their PIDs until we reap them, even where /proc hides them. */
void descendants_signal_beneath(const child_list *children, int number)
{
	/* At once: one that keeps forking and exiting is gone before a walk gets to it. */
	for (size_t i = children->count; number == SIGKILL && i-- > 0;)
		kill(children->items[i].pid, SIGKILL);
	LIST_EACH(own, *children) {
		AUTO_ARENA struct arena arena = {0};
		const struct process child = open_process(&arena, own->in_proc);
		AUTO_CLOSE int directory = child.directory;
		const text_list next = descendants_children_of(&arena, directory);

		kill(own->pid, number);
		signal_each(&next, child, number, 1);
	}
}

void descendants_signal(int number)
{
	AUTO_ARENA struct arena arena = {0};
	const child_list children = descendants_own_children(&arena);

	descendants_signal_beneath(&children, number);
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
		descendants_signal(SIGKILL);
		poll(NULL, 0, 1);
	}
}
