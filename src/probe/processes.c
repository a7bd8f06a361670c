#include "probe/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/sort.h"
#include "base/text.h"
#include "probe/resolve.h"

enum {
	LONGEST_COMMAND = 4096
};

static bool read_state(pid_t pid, struct process *process)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text =
		fd_read_file(&arena, arena_format(&arena, "/proc/%d/stat", pid), 1 << 16, NULL);
	const char *name_end = text ? strrchr(text, ')') : NULL;

	if (!name_end || strlen(name_end) < strlen(") S 1"))
		return false;
	*process = (struct process){
		.pid = pid, .parent = (pid_t)strtol(name_end + 4, NULL, 10), .state = name_end[2]};
	return true;
}

bool process_is_stopped(pid_t pid)
{
	struct process process;

	return read_state(pid, &process) && process.state == 'T';
}

static text_list read_command(struct arena *arena, pid_t pid)
{
	AUTO_CLOSE int file =
		open(arena_format(arena, "/proc/%d/cmdline", pid), O_RDONLY | O_CLOEXEC);
	char bytes[LONGEST_COMMAND];
	const ssize_t got = read(file, bytes, sizeof(bytes));
	const size_t size = got < 0 ? 0 : (size_t)got;

	return text_split_nuls(arena, arena_copy(arena, bytes, size), size);
}

static int compare_parents(const void *left_process, const void *right_process)
{
	const struct process *left = left_process;
	const struct process *right = right_process;

	return left->parent != right->parent ? left->parent - right->parent
					     : right->pid - left->pid;
}

static size_t first_child(const process_list *all, pid_t parent)
{
	size_t low = 0;

	for (size_t high = all->count; low < high;) {
		size_t middle = (low + high) / 2;

		if (all->items[middle].parent < parent)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

process_list processes_beneath(struct arena *arena, pid_t root)
{
	text_list names = fd_list_directory(arena, AT_FDCWD, "/proc", "");
	process_list all = {0};
	process_list pending = {0};
	process_list tree = {0};
	struct process process;
	int64_t pid = 0;

	LIST_EACH(name, names) {
		if (!text_to_number(*name, INT_MAX, &pid) || !read_state((pid_t)pid, &process))
			continue;
		if (pid == root)
			LIST_ADD(arena, pending, process);
		else
			LIST_ADD(arena, all, process);
	}
	LIST_SORT(all, compare_parents);
	while (pending.count > 0) {
		process = pending.items[--pending.count];
		process.command = read_command(arena, process.pid);
		LIST_ADD(arena, tree, process);
		for (size_t i = first_child(&all, process.pid);
		     i < all.count && all.items[i].parent == process.pid; i++) {
			all.items[i].depth = process.depth + 1;
			LIST_ADD(arena, pending, all.items[i]);
		}
	}
	return tree;
}

static bool shares_namespace(pid_t pid, const char *kind)
{
	AUTO_ARENA struct arena arena = {0};
	const char *own = resolve_read_link(&arena, arena_format(&arena, "/proc/self/ns/%s", kind));

	return text_equal(
		own, resolve_read_link(&arena, arena_format(&arena, "/proc/%d/ns/%s", pid, kind)));
}

int process_open_peer(int socket, pid_t *pid)
{
	AUTO_CLOSE int process = -1;
	struct ucred peer;

	if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) < 0 ||
	    peer.uid != geteuid())
		return -1;
	/* Since Linux 6.5, this is the very process that connected, whoever has its PID now. */
	if (getsockopt(socket, SOL_SOCKET, SO_PEERPIDFD, &process, &(socklen_t){sizeof(process)}) <
		    0 &&
	    errno == ENOPROTOOPT)
		process = pidfd_open(peer.pid, 0);
	if (process < 0 || !shares_namespace(peer.pid, "user") ||
	    !shares_namespace(peer.pid, "pid") ||
	    poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, 0) != 0)
		return -1;
	*pid = peer.pid;
	return fd_take(&process);
}
