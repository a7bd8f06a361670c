/*
 * The files that the system's ssh_config includes. ssh insists that they are root's or the user's,
 * and inside, root's files are nobody's.
 */
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/ssh/config.h"
#include "probe/probe.h"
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
	struct extra copy = {found.path};

	if (found.error || !S_ISREG(found.mode) || found.owner != 0 || found.gates.count > 0 ||
	    (found.mode & (S_IWGRP | S_IWOTH | S_IROTH)) != S_IROTH ||
	    facts->ssh_includes.count == MOST_FILES)
		return;
	LIST_EACH(known, facts->ssh_includes)
		if (text_equal(known->inside, found.path))
			return;
	copy.bytes = fd_read_file(&facts->arena, found.path, LARGEST_FILE, &copy.size);
	if (copy.bytes)
		LIST_ADD(&facts->arena, facts->ssh_includes, copy);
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

void probe_ssh(struct facts *facts)
{
	const char *text =
		fd_read_file(&facts->arena, SSH_DIRECTORY "/ssh_config", LARGEST_FILE, NULL);

	/* openSUSE's default. */
	if (!text)
		text = fd_read_file(&facts->arena, "/usr" SSH_DIRECTORY "/ssh_config", LARGEST_FILE,
				    NULL);
	follow_includes(facts, text ? text : "");
	for (size_t i = 0; i < facts->ssh_includes.count; i++)
		follow_includes(facts, facts->ssh_includes.items[i].bytes);
}
