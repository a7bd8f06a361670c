/* Turns the paths that a command needs into a few rules on directories. */
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/resolve.h"
#include "tool/learn/needs.h"

enum {
	/* So many rules beneath a directory become one. It takes more where that is a whole unit.
	 */
	CROWD = 4,
	UNIT_CROWD = 10,
};

struct ruler {
	struct lesson *lesson;
	struct arena *arena;
	const struct places *places;
	const struct plan *plan;
	struct needs needs;
	text_list shared, scratched;
	text_list changed;  /* Of the user's own files: what is to be writable. Sorted. */
	text_list withheld; /* The same for what stays read-only, since the host runs it. */
};

/* Whether something was written at or beneath PATH. */
static bool is_written(const struct ruler *ruler, const char *path)
{
	const need_list *writes = &ruler->needs.writes;
	size_t low = 0;

	for (size_t high = writes->count; low < high;) {
		const size_t middle = (low + high) / 2;

		if (path_compare(writes->items[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < writes->count && path_beneath(writes->items[low].path, path);
}

/* An empty one would have to be filled from hosts that this run had no need of. */
static const char *package_cache_of(const struct ruler *ruler, const char *path)
{
	static const char *const caches[] = {".npm/_cacache",	".cache/pip",
					     ".cache/uv",	".cache/yarn",
					     ".cargo/registry", ".cargo/git",
					     "go/pkg/mod",	".m2/repository",
					     ".gradle/caches",	".local/share/pnpm/store"};
	const char *rest = path_beneath(path, ruler->places->home);

	for (size_t i = 0; rest && i < COUNT_OF(caches); i++) {
		const char *after = text_after(rest, caches[i]);

		if (after && *after == '/')
			return arena_copy(ruler->arena, path, (size_t)(after - path));
	}
	return NULL;
}

static void add_once(struct ruler *ruler, text_list *list, const char *path)
{
	if (list->count == 0 || !text_equal(list->items[list->count - 1], path))
		LIST_ADD(ruler->arena, *list, path);
}

/* The home of the profile "app" is writable, but has none of the user's files. */
static const struct mount_op *unless_home(const struct places *places, const struct mount_op *op)
{
	return op && op->kind == MOUNT_BIND && text_equal(op->target, places->home) &&
			       !text_equal(op->bind.source, op->target)
		       ? NULL
		       : op;
}

static bool is_shared_writable(const struct ruler *ruler, const char *path)
{
	return unless_home(ruler->places, needs_writable_share(ruler->arena, ruler->plan, path));
}

static bool is_own_already(const struct ruler *ruler, const char *unit)
{
	const struct mount_op *share = needs_writable_share(ruler->arena, ruler->plan, unit);

	return share && !text_equal(share->bind.source, share->target) &&
	       text_equal(share->target, unit);
}

/* The sandbox's own directory will be at UNIT, so what the host has there needs a deeper rule. */
static void read_in_own_directory(struct ruler *ruler, const struct need *need, const char *unit)
{
	const char *rest = path_beneath(need->path, unit);
	const char *child =
		path_join(ruler->arena, unit, arena_copy(ruler->arena, rest, strcspn(rest, "/")));
	const bool is_programs = places_is_programs(ruler->places, unit);
	const bool is_file = text_equal(child, need->path) && !need->is_directory;

	if (!*rest || (need->is_directory && is_programs) ||
	    (!need->is_run &&
	     path_beneath(unit, path_join(ruler->arena, ruler->places->home, ".cache")) && is_file))
		return;
	if (is_file && !is_programs && !is_own_already(ruler, unit))
		add_once(ruler, &ruler->scratched, unit);
	else if (!is_written(ruler, child))
		add_once(ruler, &ruler->shared,
			 is_programs || is_file ? child
						: places_to_share(ruler->arena, ruler->places,
								  need->path, need->is_directory));
	else if (!is_programs || need->is_run)
		add_once(ruler, &ruler->scratched, is_file ? unit : child);
}

/* ~/.config may be one, and sharing it would share all that it leads to. */
static void repeat_link(struct ruler *ruler, const char *path)
{
	const char *target = resolve_read_link(ruler->arena, path);

	if (target)
		draft_add_setting(ruler->lesson,
				  &(struct setting){.option = &option_table[OPTION_SYMLINK],
						    .text = target,
						    .second = draft_spell(ruler->lesson, path)});
}

/* A share of the link would be a read-only one of what it leads to. */
static bool is_link_to_changed(const struct ruler *ruler, const char *path)
{
	if (!resolve_read_link(ruler->arena, path))
		return false;

	const char *target = resolve_path(ruler->arena, path).path;

	LIST_EACH(place, ruler->changed)
		if (path_beneath(*place, target) || path_beneath(target, *place))
			return true;
	return false;
}

static void place_read(struct ruler *ruler, const struct need *need)
{
	const char *cache = package_cache_of(ruler, need->path);
	const char *unit = places_unit(ruler->arena, ruler->places, need->path);

	if (cache && !need->is_directory)
		add_once(ruler, &ruler->scratched, cache);
	else if (cache)
		return;
	else if (!unit || (text_equal(unit, need->path) && is_link_to_changed(ruler, unit)))
		repeat_link(ruler, need->path);
	else if (path_beneath(unit, ruler->places->home) &&
		 (is_written(ruler, unit) || is_own_already(ruler, unit)))
		read_in_own_directory(ruler, need, unit);
	else
		add_once(ruler, &ruler->shared,
			 places_to_share(ruler->arena, ruler->places, need->path,
					 need->is_directory));
}

/* A program sets the mode of its directory by habit. */
static bool changes_users_file(const struct ruler *ruler, const struct need *need)
{
	if (need->is_directory && !need->is_removed && access(need->path, F_OK) == 0 &&
	    places_is_programs(ruler->places, need->path))
		return false;
	return !is_shared_writable(ruler, need->path) &&
	       changes_is_users(ruler->arena, ruler->lesson, need->path);
}

/* What must be writable for the sake of PATH. */
static const char *place_of_users_file(const struct ruler *ruler, const char *path)
{
	const char *directory = path_parent(ruler->arena, path);

	if (places_is_mixed(ruler->places, directory))
		return path;
	while (access(directory, F_OK) < 0)
		directory = path_parent(ruler->arena, directory);
	return directory;
}

/* What is shared by its own name is a mount point, which the kernel lets no one take away. */
static void note_removal(struct ruler *ruler, const struct need *need)
{
	struct lesson *lesson = ruler->lesson;
	const char *directory = path_parent(ruler->arena, need->path);

	if (need->is_removed && places_is_mixed(ruler->places, directory) &&
	    !is_shared_writable(ruler, directory) &&
	    changes_is_users(ruler->arena, lesson, need->path))
		draft_omit(
			lesson,
			"replacing or removing %s, which takes all of %s writable; so a save by rename cannot work: move it into a directory of its own, and learn again",
			draft_spell(lesson, need->path), draft_spell(lesson, directory));
}

/* Takes the user's own files out of the writes. */
static void find_changed(struct ruler *ruler)
{
	need_list *writes = &ruler->needs.writes;
	size_t kept = 0;

	LIST_EACH(need, *writes) {
		const char *run = changes_run_place(ruler->arena, ruler->lesson, need->path);

		if (!run)
			note_removal(ruler, need);
		if (!changes_users_file(ruler, need))
			continue;
		if (run) {
			run = path_beneath(need->path, run) ? run : need->path;
			add_once(ruler, &ruler->withheld, run);
			draft_omit(
				ruler->lesson,
				"its writes to %s, which programs outside the sandbox run or obey; to allow them, move that from \"ro\" to \"rw\"",
				draft_spell(ruler->lesson, run));
		} else {
			add_once(ruler, &ruler->changed, place_of_users_file(ruler, need->path));
		}
	}
	text_sort(&ruler->changed);
	text_sort(&ruler->withheld);
	LIST_EACH(need, *writes)
		if (!path_is_under_any(&ruler->changed, need->path, "/") &&
		    !path_is_under_any(&ruler->withheld, need->path, "/"))
			writes->items[kept++] = *need;
	writes->count = kept;
}

/* Outside the home, a new name in a directory such as /tmp needs nothing. */
static void place_write(struct ruler *ruler, const struct need *need)
{
	struct lesson *lesson = ruler->lesson;
	const char *unit = places_unit(ruler->arena, ruler->places, need->path);
	const struct mount_op *holder = tree_holder(&ruler->plan->spec.mounts, need->path);

	if (!unit || needs_writable_share(ruler->arena, ruler->plan, need->path) ||
	    (holder && mount_is_cover(holder)) ||
	    path_is_under_any(&ruler->scratched, need->path, "/"))
		return;
	if (holder && holder->kind == MOUNT_BIND) {
		draft_add(lesson, "discard-writes",
			  draft_spell(lesson,
				      path_beneath(holder->target, unit) ? holder->target : unit));
	} else if (path_beneath(unit, ruler->places->home)) {
		const bool is_file = text_equal(unit, need->path) && !need->is_directory;

		draft_add(lesson, is_file ? "persist-file" : "persist",
			  arena_format(ruler->arena, "%s%s", draft_spell(lesson, unit),
				       is_file ? "" : "/"));
	}
}

/* The deepest directory above the path at AT that has a crowd of those up to there, or NULL. */
static const char *find_crowd(struct ruler *ruler, const text_list *paths, size_t at)
{
	const char *unit = places_unit(ruler->arena, ruler->places, paths->items[at]);

	for (const char *above = paths->items[at]; unit && !text_equal(above, unit);) {
		above = path_parent(ruler->arena, above);

		const size_t crowd = text_equal(above, unit) ? UNIT_CROWD : CROWD;

		if (at + 1 >= crowd && path_beneath(paths->items[at + 1 - crowd], above))
			return is_written(ruler, above) || is_own_already(ruler, above) ? NULL
											: above;
	}
	return NULL;
}

static void merge_crowds(struct ruler *ruler, text_list *paths)
{
	text_list merged = {0};

	path_drop_nested(paths);
	LIST_EACH(path, *paths) {
		for (const char *next = *path;
		     next &&
		     (merged.count == 0 || !path_beneath(next, merged.items[merged.count - 1]));) {
			while (merged.count > 0 &&
			       path_beneath(merged.items[merged.count - 1], next))
				merged.count--;
			LIST_ADD(ruler->arena, merged, next);
			next = find_crowd(ruler, &merged, merged.count - 1);
		}
	}
	*paths = merged;
}

static const char *in_home(struct arena *arena, const struct places *places, const char *spelt)
{
	return path_join(arena, places->home, spelt + strlen("~/"));
}

/* The share of PATH would show them. */
static void cover_credentials(struct ruler *ruler, const char *path)
{
	struct lesson *lesson = ruler->lesson;
	const struct places *places = ruler->places;
	AUTO_ARENA struct arena arena = {0};

	LIST_EACH(pattern, places->credentials)
		if (path_beneath(in_home(&arena, places, *pattern), path) &&
		    !text_find(&places->settings, *pattern) &&
		    !path_beneath(places->directory, in_home(&arena, places, *pattern)))
			draft_add(lesson, "hide", *pattern);
	LIST_EACH(file, places->settings)
		if (path_beneath(in_home(&arena, places, *file), path) &&
		    (text_find(&places->credentials, *file) ||
		     access(in_home(&arena, places, *file), F_OK) == 0))
			draft_add(lesson, "redact", *file);
	LIST_EACH(store, places->moved_stores) {
		if (!path_beneath(store->path, path) ||
		    path_beneath(places->directory, store->path))
			continue;
		if (!places_is_settings(places, store->path))
			draft_add(lesson, "hide",
				  pattern_escape(&arena, draft_spell(lesson, store->path)));
		else if (path != places->directory)
			draft_add(lesson, "redact", draft_spell(lesson, store->path));
	}
}

static void add_share(struct ruler *ruler, const char *key, const char *path)
{
	if (draft_add(ruler->lesson, key, draft_spell(ruler->lesson, path)))
		cover_credentials(ruler, path);
}

static void share_writable(struct ruler *ruler, const char *path)
{
	struct lesson *lesson = ruler->lesson;
	const char *spelt = draft_spell(lesson, path);

	add_share(ruler, "rw", path);
	LIST_EACH(run, lesson->run_places)
		if (path_beneath(*run, path) && !text_search(&ruler->withheld, *run))
			draft_add(lesson, "protect",
				  pattern_escape(ruler->arena, draft_spell(lesson, *run)));
	if (places_is_programs(ruler->places, path))
		text_add_new(ruler->arena, &lesson->exposed, spelt);
}

/* Of two rules for one path the stricter wins, and a rule that hides it has settled the matter. */
static void share_changed(struct ruler *ruler, const char *path)
{
	struct lesson *lesson = ruler->lesson;
	const struct mount_op *holder = tree_holder(&ruler->plan->spec.mounts, path);

	if (holder && mount_is_cover(holder))
		return;
	if (holder && holder->kind == MOUNT_BIND && text_equal(holder->target, path))
		draft_omit(lesson,
			   "its writes to %s; to allow them, move that from \"ro\" to \"rw\"",
			   draft_spell(lesson, path));
	else
		share_writable(ruler, path);
}

static void learn_directory(struct lesson *lesson, const struct baseline *baseline,
			    const struct needs *needs)
{
	const struct mount_op *holder =
		unless_home(&lesson->places,
			    tree_holder(&baseline->plan.spec.mounts, lesson->places.directory));

	if (needs->checkout && !policy_get(&baseline->policy, OPTION_REPOSITORY))
		draft_add(lesson, "repository", NULL);
	if (needs->writes_here &&
	    !unless_home(&lesson->places, needs_writable_share(&lesson->arena, &baseline->plan,
							       lesson->places.directory))) {
		if (holder && holder->kind == MOUNT_BIND &&
		    text_equal(holder->target, lesson->places.directory))
			draft_omit(
				lesson,
				"its writes to the working directory; to allow them, move \".\" from \"ro\" to \"rw\"");
		else if (needs->changes_git)
			draft_add(lesson, "rw", ".");
		else
			draft_add(lesson, "extends", "ci");
	} else if (needs->reads_here && !(holder && holder->kind == MOUNT_BIND)) {
		draft_add(lesson, "ro", ".");
	}
}

/* A command starts in the home unless its directory is shared, and a mixed one never is. */
static void keep_start(struct ruler *ruler)
{
	const struct places *places = ruler->places;
	bool is_used = false;

	if (!places_is_mixed(places, places->directory) ||
	    path_beneath(places->home, places->directory))
		return;
	LIST_EACH(path, ruler->changed)
		is_used |= path_beneath(*path, places->directory) != NULL;
	LIST_EACH(path, ruler->shared)
		is_used |= path_beneath(*path, places->directory) != NULL;
	if (is_used || is_written(ruler, places->directory))
		draft_add(ruler->lesson, "chdir", draft_spell(ruler->lesson, places->directory));
}

void paths_learn(struct lesson *lesson, const struct baseline *baseline)
{
	struct ruler ruler = {.lesson = lesson,
			      .arena = &lesson->arena,
			      .places = &lesson->places,
			      .plan = &baseline->plan,
			      .needs = needs_find(lesson, &baseline->plan)};

	learn_directory(lesson, baseline, &ruler.needs);
	if (ruler.needs.reads_here || ruler.needs.writes_here)
		cover_credentials(&ruler, lesson->places.directory);
	LIST_EACH(path, ruler.needs.folders)
		LIST_ADD(ruler.arena, ruler.shared, *path);
	find_changed(&ruler);
	LIST_EACH(need, ruler.needs.reads)
		if (!path_is_under_any(&ruler.changed, need->path, "/"))
			place_read(&ruler, need);
	path_drop_nested(&ruler.scratched);
	text_sort(&ruler.scratched);
	LIST_EACH(need, ruler.needs.writes)
		place_write(&ruler, need);
	merge_crowds(&ruler, &ruler.shared);
	LIST_EACH(path, ruler.shared)
		if (!path_is_under_any(&ruler.scratched, *path, "/") &&
		    !path_is_under_any(&ruler.changed, *path, "/"))
			add_share(&ruler, "ro", *path);
	LIST_EACH(path, ruler.withheld)
		add_share(&ruler, "ro", *path);
	path_drop_nested(&ruler.changed);
	LIST_EACH(path, ruler.changed)
		share_changed(&ruler, *path);
	path_drop_nested(&ruler.scratched);
	LIST_EACH(path, ruler.scratched)
		add_share(&ruler, "scratch", *path);
	keep_start(&ruler);
}
