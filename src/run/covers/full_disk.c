#include "run/covers/full_disk.h"

#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/resolve.h"

static struct host_path directory_above(struct arena *arena, const char *absent)
{
	const struct host_path found = resolve_path(arena, absent);

	return resolve_path(arena, found.error ? found.reached : path_parent(arena, absent));
}

static bool is_absent(const char *path)
{
	return access(path, F_OK) < 0 && errno == ENOENT;
}

bool full_disk_give_way(struct report *report, const struct plan *plan, struct facts *facts,
			const struct error *err)
{
	struct arena *arena = &facts->arena;
	text_list directories = {0};

	if (err->kind != ERROR_FULL_DISK || facts->without_placeholder.count > 0)
		return false;
	LIST_EACH(op, plan->host.ops) {
		if (op->kind != HOST_PLACEHOLDER || (op->is_there && !is_absent(op->path)))
			continue;

		const char *directory = directory_above(arena, op->path).path;

		LIST_ADD(arena, facts->without_placeholder, arena_text(arena, op->path));
		if (directories.count < 3 && !text_find(&directories, directory))
			LIST_ADD(arena, directories, directory);
	}
	text_sort(&facts->without_placeholder);
	if (directories.count > 0)
		report_say(report, RUN_WARNING,
			   arena_format(arena, "%s; so for this run, all of %s is read-only",
					err->text, text_join(arena, &directories, " and ")));
	return directories.count > 0;
}

void full_disk_move_covers(struct facts *facts)
{
	LIST_EACH(cover, facts->covers) {
		if (cover->kind != COVER_PROTECT || cover->mode ||
		    !text_search(&facts->without_placeholder, cover->path))
			continue;

		const struct host_path above = directory_above(&facts->arena, cover->path);

		*cover = (struct cover){.kind = COVER_PROTECT,
					.path = above.path,
					.origin = cover->origin,
					.cause = cover->cause,
					.mode = above.mode,
					.error = above.error,
					.is_implicit = cover->is_implicit};
	}
}
