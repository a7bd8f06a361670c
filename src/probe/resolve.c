#include "probe/resolve.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/looks.h"
#include "base/path.h"
#include "base/search_path.h"
#include "base/stat_cache.h"
#include "base/text.h"
#include "plan/tree.h"

struct walk {
	char reached[PATH_MAX]; /* Empty at the root. */
	size_t length;
	const char *rest;
	struct stat status;
	bool status_is_current;
};

const char *resolve_read(struct arena *arena, const struct host_path *file, size_t limit,
			 size_t *size)
{
	if (S_ISREG(file->mode))
		looks_note(LOOK_AT_CONTENTS, file->path);

	AUTO_CLOSE int fd =
		S_ISREG(file->mode) ? fd_open_exact(file->path, O_RDONLY | O_NONBLOCK) : -1;

	return fd < 0 ? NULL : fd_read_all(arena, fd, limit, size);
}

const char *resolve_read_link(struct arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof(target));

	return size < 0 ? NULL : arena_copy(arena, target, (size_t)size);
}

static void step_up(struct walk *walk)
{
	while (walk->length > 0 && walk->reached[--walk->length] != '/')
		;
	walk->reached[walk->length] = '\0';
	walk->status_is_current = false;
}

static int follow_link(struct arena *arena, struct walk *walk, struct host_path *found)
{
	const char *target = resolve_read_link(arena, walk->reached);

	if (!target)
		return errno;
	if (found->links.count == PATH_MAX_LINKS)
		return ELOOP;
	LIST_ADD(arena, found->links,
		 (struct host_link){.path = arena_text(arena, walk->reached),
				    .target = target,
				    .owner = walk->status.st_uid});
	walk->rest = arena_format(arena, "%s%s", target, walk->rest);
	if (target[0] == '/')
		walk->length = 0;
	step_up(walk);
	return 0;
}

/* Takes one component off the rest. Returns an errno. */
static int step(struct arena *arena, struct walk *walk, struct host_path *found)
{
	const char *name = walk->rest;
	size_t size = strcspn(name, "/");

	if (walk->length + size + 1 >= sizeof(walk->reached))
		return ENAMETOOLONG;
	walk->rest += size;
	if (size <= 2 && strncmp(name, "..", size) == 0) {
		if (size == 2)
			step_up(walk);
		return 0;
	}
	walk->reached[walk->length++] = '/';
	memcpy(walk->reached + walk->length, name, size);
	walk->length += size;
	walk->reached[walk->length] = '\0';
	looks_note(LOOK_AT_NAME, walk->reached);
	if (stat_cache_lstat(walk->reached, &walk->status) < 0)
		return errno;
	walk->status_is_current = true;
	if (S_ISLNK(walk->status.st_mode))
		return follow_link(arena, walk, found);
	if (S_ISDIR(walk->status.st_mode) && !(walk->status.st_mode & S_IXOTH))
		LIST_ADD(arena, found->gates,
			 (struct host_gate){.path = arena_text(arena, walk->reached),
					    .owner = walk->status.st_uid});
	return *walk->rest && !S_ISDIR(walk->status.st_mode) ? ENOTDIR : 0;
}

/* FOUND is the directory that REST starts from. */
static struct host_path resolve_from(struct arena *arena, struct host_path found, const char *rest)
{
	struct walk walk;

	walk.length = (size_t)(stpcpy(walk.reached, text_equal(found.path, "/") ? "" : found.path) -
			       walk.reached);
	walk.rest = rest;
	walk.status_is_current = false;
	while (!found.error && *(walk.rest += strspn(walk.rest, "/")))
		found.error = step(arena, &walk, &found);

	found.path = walk.length ? arena_text(arena, walk.reached) : "/";
	if (!found.error && !walk.status_is_current && lstat(found.path, &walk.status) < 0)
		found.error = errno;
	if (found.error) {
		found.reached = path_parent(arena, found.path);
		found.path = path_clean(arena, path_join(arena, found.path, walk.rest));
		return found;
	}
	found.mode = walk.status.st_mode;
	found.owner = walk.status.st_uid;
	found.group = walk.status.st_gid;
	return found;
}

struct host_path resolve_path(struct arena *arena, const char *absolute)
{
	return resolve_from(arena, (struct host_path){.path = "/"}, absolute);
}

/* Profiles name dozens of paths there. */
static struct host_path resolve_in_home(struct facts *facts, const char *rest)
{
	struct arena *arena = &facts->arena;
	const struct host_path *home = &facts->home;
	struct host_path start = {.path = home->path};

	LIST_EACH(link, home->links)
		LIST_ADD(arena, start.links, *link);
	LIST_EACH(gate, home->gates)
		LIST_ADD(arena, start.gates, *gate);
	return resolve_from(arena, start, rest);
}

struct host_path resolve_typed(struct facts *facts, const char *typed)
{
	if (text_after(typed, "~/") && S_ISDIR(facts->home.mode))
		return resolve_in_home(facts, typed + 1);

	const char *absolute =
		path_absolute(&facts->arena, typed, facts->caller.directory, facts->caller.home);

	if (!absolute)
		return (struct host_path){.path = typed, .error = ESTALE};
	return resolve_path(&facts->arena, absolute);
}

struct host_path resolve_program(struct facts *facts, const char *search, const char *name)
{
	text_list directories = text_split(&facts->arena, search ? search : "/usr/bin:/bin", ":");

	if (strchr(name, '/'))
		return resolve_typed(facts, name);
	LIST_EACH(directory, directories) {
		struct host_path found =
			resolve_typed(facts, path_join(&facts->arena, *directory, name));

		if (S_ISREG(found.mode))
			return found;
	}
	return (struct host_path){.error = ENOENT};
}

struct host_path resolve_own_program(struct facts *facts, const char *name)
{
	const char *path = NULL;
	struct error err;

	return search_path_find(&facts->arena, name, &path, &err) < 0
		       ? (struct host_path){.error = err.code}
		       : resolve_path(&facts->arena, path);
}

/* The text of the link at PATH inside, be it the plan's or one in a share; otherwise NULL. */
static const char *link_at(struct arena *arena, const struct plan *plan, const char *path)
{
	const struct mount_op *op = tree_at(&plan->spec.mounts, path);
	const char *host = tree_host_path(arena, &plan->spec.mounts, path);

	/* A link that is protected still leads where it did. */
	if (op && op->kind == MOUNT_READ_ONLY)
		host = op->cover.host_path;
	else if (op)
		return op->kind == MOUNT_SYMLINK ? op->link.text : NULL;
	return host ? resolve_read_link(arena, host) : NULL;
}

const char *resolve_inside(struct arena *arena, const struct plan *plan, const char *rest)
{
	const char *reached = "/";

	for (int hops = 0; *(rest += strspn(rest, "/"));) {
		size_t size = strcspn(rest, "/");
		const char *next =
			path_clean(arena, path_join(arena, reached, arena_copy(arena, rest, size)));
		const char *link = link_at(arena, plan, next);

		rest += size;
		if (!link) {
			reached = next;
			continue;
		}
		if (++hops > PATH_MAX_LINKS)
			return NULL;
		rest = arena_format(arena, "%s%s", link, rest);
		reached = link[0] == '/' ? "/" : reached;
	}
	return reached;
}
