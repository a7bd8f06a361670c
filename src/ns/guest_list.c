/*
 * A command can kill its guest, and its processes then become init's, like the orphans of the first
 * command. What tells them apart is a lower hard RLIMIT_LOCKS, which no process can raise again and
 * which limits nothing. A guest stays for as long as any of its processes does, so a marked child
 * of init that is no guest has lost its own.
 */
#include "ns/guest_list.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel then kills an entered command for memory before it kills the first, or init. */
static pid_t admit_as_first_victim(const struct init *init, int connection)
{
	char usual[16] = "";
	const bool is_raised = init->oom_score > 0 &&
			       pread(init->oom_score, usual, sizeof(usual) - 1, 0) > 0 &&
			       fd_write_all(init->oom_score, "1000", 4) == 0;
	const pid_t guest = init_admit(init, connection, false);

	if (is_raised)
		fd_write_all(init->oom_score, usual, strlen(usual));
	return guest;
}

bool guests_admit(struct guest_list *guests, const struct init *init, int connection,
		  bool is_joined)
{
	struct rlimit locks = {0};

	if (!guests->unmarked && getrlimit(RLIMIT_LOCKS, &locks) == 0)
		guests->unmarked = locks.rlim_max;

	const pid_t pid = is_joined ? init_admit(init, connection, true)
				    : admit_as_first_victim(init, connection);

	if (pid < 0)
		close(connection);
	else
		LIST_ADD(&guests->arena, guests->all,
			 (struct guest){
				 .pid = pid, .connection = connection, .is_joined = is_joined});
	return pid > 0;
}

static struct guest *find(const struct guest_list *guests, pid_t pid)
{
	LIST_EACH(guest, guests->all)
		if (guest->pid == pid)
			return guest;
	return NULL;
}

static void forget(struct guest_list *guests, struct guest *guest)
{
	close(guest->connection);
	*guest = guests->all.items[--guests->all.count];
}

bool guests_hear(struct guest_list *guests, pid_t child, int status)
{
	struct guest *guest = find(guests, child);

	if (!guest)
		return false;
	/* A stopped one enforces nothing. */
	if (WIFSTOPPED(status))
		kill(child, guest->is_joined ? SIGCONT : SIGKILL);
	else if (status == 0 || guest->is_joined)
		forget(guests, guest);
	else
		guest->pid = 0;
	return true;
}

static bool is_stray(const struct guest_list *guests, const struct init *init, pid_t child)
{
	struct rlimit locks;

	return child != init->command && !find(guests, child) &&
	       prlimit(child, RLIMIT_LOCKS, NULL, &locks) == 0 && locks.rlim_max < guests->unmarked;
}

static void report_in_its_place(const struct guest *guest)
{
	const struct command_usage unknown = {.wall_ms = -1, .cpu_ms = -1, .peak_bytes = -1};

	fcntl(guest->connection, F_SETFL, O_NONBLOCK);
	message_send(guest->connection, INIT_EXITED, SIGKILL);
	message_send_data(guest->connection, INIT_USAGE, 0, &unknown, sizeof(unknown));
}

bool guests_are_sweeping(const struct guest_list *guests)
{
	return find(guests, 0) != NULL;
}

void guests_sweep(struct guest_list *guests, const struct init *init)
{
	if (!guests_are_sweeping(guests))
		return;

	AUTO_ARENA struct arena arena = {0};
	const child_list children = descendants_own_children(&arena);
	child_list strays = {0};

	LIST_EACH(child, children)
		if (is_stray(guests, init, child->pid))
			LIST_ADD(&arena, strays, *child);
	descendants_signal_beneath(&strays, SIGKILL);
	for (struct guest *guest; strays.count == 0 && (guest = find(guests, 0));) {
		report_in_its_place(guest);
		forget(guests, guest);
	}
}

size_t guests_count(const struct guest_list *guests, bool are_joined)
{
	size_t count = 0;

	LIST_EACH(guest, guests->all)
		count += guest->is_joined == are_joined;
	return count;
}

bool guests_are_alone(const struct guest_list *guests, const struct census *census)
{
	LIST_EACH(entry, census->processes)
		if (!entry->is_dead && !(entry->is_root && find(guests, entry->root)))
			return false;
	return true;
}

pid_t guests_heaviest(const struct guest_list *guests, const struct census *census)
{
	pid_t heaviest = 0;
	int64_t most = 0;

	LIST_EACH(guest, guests->all) {
		int64_t bytes = 0;

		LIST_EACH(entry, census->processes)
			bytes += entry->root == guest->pid && !entry->is_root ? entry->bytes : 0;
		if (bytes > most && !guest->is_joined) {
			most = bytes;
			heaviest = guest->pid;
		}
	}
	return heaviest;
}
