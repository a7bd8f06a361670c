#include "ns/census.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "ns/spec.h"

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
	STAT_STATE = 0,
	STAT_FLAGS = 6,
	STAT_USER = 11,
	STAT_SYSTEM,
	STAT_CHILDREN_USER,
	STAT_CHILDREN_SYSTEM,
	STAT_THREADS = 17,
	STAT_STARTED = 19,
	STAT_IGNORED = 30,

	FLAG_NOT_EXECUTED = 0x40, /* PF_FORKNOEXEC */
};

typedef LIST(ino_t) inode_list;

static void add(struct census *census, pid_t in_proc, pid_t root, bool is_root)
{
	LIST_EACH(known, census->processes)
		if (known->in_proc == in_proc)
			return;
	LIST_ADD(&census->arena, census->processes,
		 (struct census_entry){.in_proc = in_proc, .root = root, .is_root = is_root});
}

static int64_t number(const text_list *fields, size_t index)
{
	return strtoll(fields->items[index], NULL, 10);
}

/* Returns false if the process is gone. */
static bool update(struct census *census, struct arena *arena, int directory,
		   struct census_entry *entry)
{
	const char *rest = strrchr(descendants_read(arena, directory, "stat"), ')');
	const text_list fields = text_split(arena, rest ? rest + 1 : "", " ");

	if (fields.count <= STAT_IGNORED ||
	    (entry->started && entry->started != number(&fields, STAT_STARTED)))
		return false;

	const char state = *fields.items[STAT_STATE];
	const int64_t ticks = number(&fields, STAT_USER) + number(&fields, STAT_SYSTEM);

	census->is_active |= ticks != entry->own_ticks || state == 'R' || state == 'D' ||
			     number(&fields, STAT_IGNORED) & 1 << (SIGCHLD - 1);
	/* For the moment between vfork() and exec, it shows all of its parent's. */
	entry->may_borrow_memory =
		!entry->started && number(&fields, STAT_FLAGS) & FLAG_NOT_EXECUTED;
	entry->started = number(&fields, STAT_STARTED);
	entry->own_ticks = ticks;
	entry->children_ticks =
		number(&fields, STAT_CHILDREN_USER) + number(&fields, STAT_CHILDREN_SYSTEM);
	entry->is_dead = state == 'Z' && number(&fields, STAT_THREADS) <= 1;
	entry->thread = entry->in_proc;
	if (state == 'Z' && !entry->is_dead) {
		const text_list threads = fd_list_directory(arena, directory, "task", "");

		entry->thread = threads.count ? (pid_t)number(&threads, threads.count - 1) : 0;
	}
	return true;
}

/*
 * A process that is known stays so until it is gone, since the kernel's lists of children can miss
 * one. Parents are read first, so that a child that is reaped meanwhile does not count twice.
 */
void census_take(struct census *census)
{
	AUTO_ARENA struct arena own_arena = {0};
	const child_list own = descendants_own_children(&own_arena);
	size_t kept = 0;

	census->is_active = census->is_incomplete = false;
	LIST_EACH(child, own) {
		census->is_incomplete |= !child->in_proc;
		add(census, child->in_proc, child->pid, true);
	}
	for (size_t i = 0; i < census->processes.count; i++) {
		AUTO_ARENA struct arena arena = {0};
		struct census_entry entry = census->processes.items[i];
		AUTO_CLOSE int directory = open(arena_format(&arena, "/proc/%d", entry.in_proc),
						O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		/* The command can lower our limit on descriptors. Reading takes one more. */
		AUTO_CLOSE int spare = directory < 0 ? -1 : fcntl(directory, F_DUPFD_CLOEXEC, 0);

		census->is_incomplete |= spare < 0 && errno == EMFILE;
		fd_close(&spare);
		if (!update(census, &arena, directory, &entry)) {
			census->gone_ticks += entry.own_ticks;
			continue;
		}
		census->processes.items[kept++] = entry;

		const text_list children = descendants_children_of(&arena, directory);

		for (size_t j = 0; j < children.count; j++)
			add(census, (pid_t)number(&children, j), entry.root, false);
	}
	census->processes.count = kept;
}

/* The time of a child that no one waits for is lost with it. What was seen of it is not. */
int64_t census_cpu_ms(const struct census *census, int64_t reaped_ms)
{
	const int64_t tick_ms = 1000 / sysconf(_SC_CLK_TCK);
	int64_t living_ms = 0;

	LIST_EACH(entry, census->processes) {
		living_ms += entry->own_ticks * tick_ms;
		reaped_ms += entry->children_ticks * tick_ms;
	}
	return living_ms + MAX(reaped_ms, census->gone_ticks * tick_ms);
}

static bool is_new(struct arena *arena, inode_list *seen, ino_t inode)
{
	LIST_EACH(known, *seen)
		if (*known == inode)
			return false;
	LIST_ADD(arena, *seen, inode);
	return true;
}

/* Of the open files without a name, those whose link starts with PREFIX. Others may be slow. */
static int64_t nameless_bytes(struct arena *lasting, const struct census_entry *entry,
			      const char *prefix, inode_list *seen)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = arena_format(&arena, "/proc/%d/fd", entry->thread);
	const text_list names = fd_list_directory(&arena, AT_FDCWD, path, "");
	AUTO_CLOSE int directory = open(path, O_PATH | O_CLOEXEC);
	int64_t bytes = 0;

	LIST_EACH(name, names) {
		char link[PATH_MAX];
		const ssize_t size = readlinkat(directory, *name, link, sizeof(link) - 1);
		struct stat status;

		link[MAX(size, 0)] = '\0';
		if (text_after(link, prefix) && !text_after(link, "/memfd:" INPUT_MEMFD " ") &&
		    fstatat(directory, *name, &status, 0) == 0 && status.st_nlink == 0 &&
		    is_new(lasting, seen, status.st_ino))
			bytes += status.st_blocks * DEV_BSIZE;
	}
	return bytes;
}

int64_t census_deleted_bytes(const struct census *census, const char *directory)
{
	AUTO_ARENA struct arena arena = {0};
	inode_list seen = {0};
	int64_t bytes = 0;

	LIST_EACH(entry, census->processes)
		bytes += nameless_bytes(&arena, entry, directory, &seen);
	return bytes;
}

struct pages {
	int64_t own, shared; /* In bytes. Those of files can be dropped, and do not count. */
};

/* Only smaps_rollup divides a page among those who have it, and that takes a walk over them all. */
static struct pages pages_of(const struct census_entry *entry, bool is_exact)
{
	AUTO_ARENA struct arena arena = {0};
	const char *name = arena_format(&arena, "/proc/%d/status", entry->thread);
	const char *rollup =
		is_exact ? descendants_read(
				   &arena, AT_FDCWD,
				   arena_format(&arena, "/proc/%d/smaps_rollup", entry->thread))
			 : "";
	const char *status = descendants_read(&arena, AT_FDCWD, name);
	const int64_t tables = descendants_field(status, "\nVmPTE:");

	if (strstr(rollup, "\nPss_Anon:"))
		return (struct pages){.own = 1024 *
					     (tables + descendants_field(rollup, "\nPss_Anon:") +
					      descendants_field(rollup, "\nSwapPss:")),
				      .shared = 1024 * descendants_field(rollup, "\nPss_Shmem:")};
	return (struct pages){.own = 1024 * (tables + descendants_field(status, "\nRssAnon:") +
					     descendants_field(status, "\nVmSwap:")),
			      .shared = 1024 * descendants_field(status, "\nRssShmem:")};
}

static int64_t weigh(struct census *census, bool is_exact)
{
	AUTO_ARENA struct arena arena = {0};
	inode_list seen = {0};
	struct pages all = {0};
	int64_t in_files = 0;

	LIST_EACH(entry, census->processes) {
		if (entry->is_dead || entry->may_borrow_memory) {
			entry->bytes = 0;
			continue;
		}

		const struct pages pages = pages_of(entry, is_exact);
		const int64_t files = nameless_bytes(&arena, entry, "/memfd:", &seen);

		entry->bytes = pages.own + MAX(pages.shared, files);
		all.own += pages.own;
		all.shared += pages.shared;
		in_files += files;
	}
	/* A memfd that is mapped is in both. */
	return all.own + MAX(all.shared, in_files);
}

int64_t census_weigh(struct census *census, int64_t enough)
{
	const int64_t rough = weigh(census, false);

	return rough <= enough || census->processes.count == 1 ? rough : weigh(census, true);
}
