/*
 * The files that the system's ssh_config includes. ssh insists that they are root's or the user's,
 * and inside, root's files are nobody's.
 */
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/ssh/config.h"
#include "feature/ssh/ssh.h"
#include "probe/resolve.h"

#define SSH_DIRECTORY "/etc/ssh"

enum {
	LARGEST_FILE = 1 << 20,
	MOST_FILES = 256,
};

/* Only what ssh accepts outside, and what anyone may read. */
static void add_file(struct facts *facts, const char *path)
{
	const struct host_path found = resolve_path(&facts->arena, path);
	struct extra copy = {.inside = found.path};

	if (found.error || !S_ISREG(found.mode) || found.owner != 0 || found.gates.count > 0 ||
	    (found.mode & (S_IWGRP | S_IWOTH | S_IROTH)) != S_IROTH ||
	    ssh_facts_to_fill(facts)->includes.count == MOST_FILES)
		return;
	LIST_EACH(known, ssh_facts_to_fill(facts)->includes)
		if (text_equal(known->inside, found.path))
			return;
	copy.bytes = fd_read_file(&facts->arena, found.path, LARGEST_FILE, &copy.size);
	if (copy.bytes)
		LIST_ADD(&facts->arena, ssh_facts_to_fill(facts)->includes, copy);
}

static void add_matches(struct facts *facts, const char *pattern)
{
	struct arena *arena = &facts->arena;
	const text_list paths = ssh_config_matches(
		arena, *pattern == '/' ? pattern : path_join(arena, SSH_DIRECTORY, pattern));

	LIST_EACH(path, paths)
		add_file(facts, *path);
}

static void follow_includes(struct facts *facts, const char *text)
{
	const ssh_line_list lines = ssh_config_parse(&facts->arena, text);

	LIST_EACH(line, lines)
		for (size_t i = 1; i < line->count && text_equal(line->items[0], "include"); i++)
			add_matches(facts, line->items[i]);
}

void probe_ssh_includes(struct facts *facts)
{
	const char *text =
		fd_read_file(&facts->arena, SSH_DIRECTORY "/ssh_config", LARGEST_FILE, NULL);

	/* openSUSE's default. */
	if (!text)
		text = fd_read_file(&facts->arena, "/usr" SSH_DIRECTORY "/ssh_config", LARGEST_FILE,
				    NULL);
	follow_includes(facts, text ? text : "");
	for (size_t i = 0; i < ssh_facts_to_fill(facts)->includes.count; i++)
		follow_includes(facts, ssh_facts_to_fill(facts)->includes.items[i].bytes);
}

/* Whether the file shows at PATH, and only as a part of the system. */
static bool is_the_systems(const struct planner *planner, const char *path)
{
	bool shows = false;

	LIST_EACH(op, planner->plan->spec.mounts) {
		if (!path_beneath(path, op->target))
			continue;
		if (op->kind != MOUNT_BIND || !op->read_only ||
		    !text_equal(op->bind.source, op->target) || text_equal(op->target, path))
			return false;
		shows |= op->rank == RANK_DEFAULT;
	}
	return shows;
}

void plan_ssh_includes(struct planner *planner)
{
	LIST_EACH(file, ssh_facts(planner->facts)->includes)
		if (is_the_systems(planner, file->inside))
			planner_mount(planner, (struct mount_op){.kind = MOUNT_FILE,
								 .target = file->inside,
								 .read_only = true,
								 .file = {.bytes = file->bytes,
									  .size = file->size,
									  .mode = 0644,
									  .original = file->inside,
									  .serves_names = true}});
}
