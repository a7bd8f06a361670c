#include "tool/learn/needs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "plan/tree.h"
#include "probe/resolve.h"
#include "run/installation.h"

struct finder {
	struct lesson *lesson;
	const struct places *places;
	const struct plan *plan;
	const char *top;	   /* Of the checkout, if that lies above the working directory. */
	const char *git_directory; /* Of a worktree or a submodule, which keep it outside. */
	text_list opened;	   /* For sweeps_drop(). */
	struct needs needs;
	struct arena scratch; /* For one path. */
	bool has_listed_home;
};

static const struct mount_op *holder_of(struct arena *arena, const struct plan *plan,
					const char *path)
{
	const char *inside = tree_resolve(arena, &plan->spec.mounts, path, RANK_ASKED);

	return inside ? tree_holder(&plan->spec.mounts, inside) : NULL;
}

const struct mount_op *needs_writable_share(struct arena *arena, const struct plan *plan,
					    const char *path)
{
	const struct mount_op *holder = holder_of(arena, plan, path);

	return holder && holder->kind == MOUNT_BIND &&
			       (!holder->read_only || holder->bind.is_scratch)
		       ? holder
		       : NULL;
}

/* A rule that hides it has settled the matter too. */
static bool is_provided(struct finder *finder, const char *path)
{
	const mount_list *ops = &finder->plan->spec.mounts;
	const struct mount_op *own = tree_at(ops, path);
	const struct mount_op *holder = holder_of(&finder->scratch, finder->plan, path);

	return own || (holder && mount_is_cover(holder)) ||
	       text_equal(tree_host_path(&finder->scratch, ops, path), path);
}

/* The sandbox has its own of these, or has them from a service. */
static bool is_never_shared(const struct finder *finder, const char *path)
{
	const char *runtime = getenv("XDG_RUNTIME_DIR");

	return places_is_noise(finder->places, path) || path_beneath(path, "/dev") ||
	       path_beneath(path, "/run") || path_beneath(path, "/tmp/.X11-unix") ||
	       (runtime && *runtime == '/' && path_beneath(path, runtime));
}

static bool is_here(struct finder *finder, const struct need *need, bool writes)
{
	const struct places *places = finder->places;
	const char *top =
		path_beneath(need->path, places->directory) ? places->directory : finder->top;
	const char *rest = top && !places_is_mixed(places, places->directory)
				   ? path_beneath(need->path, top)
				   : NULL;

	if (!rest && finder->git_directory && path_beneath(need->path, finder->git_directory)) {
		finder->needs.checkout = finder->top ? finder->top : places->directory;
		*(writes ? &finder->needs.writes_here : &finder->needs.reads_here) = true;
		return true;
	}
	if (!rest)
		return false;
	/* find opens it only to come back. */
	if (!*rest && !writes)
		return true;
	if (top == finder->top && *rest && !text_equal(rest, ".git"))
		finder->needs.checkout = top;
	*(writes ? &finder->needs.writes_here : &finder->needs.reads_here) = true;
	finder->needs.changes_git |= writes && fnmatch(".git/@(config|hooks)", rest,
						       FNM_EXTMATCH | FNM_LEADING_DIR) == 0;
	return true;
}

/* An editor's backup or lock has the document's name in its own. */
static bool is_of_document(struct finder *finder, const char *path)
{
	LIST_EACH(document, finder->lesson->documents)
		if (path_beneath(path, *document) ||
		    (strstr(path_name(path), path_name(*document)) &&
		     text_equal(path_parent(&finder->scratch, path),
				path_parent(&finder->scratch, *document))))
			return true;
	return false;
}

static void add(struct finder *finder, struct need need, bool writes)
{
	struct lesson *lesson = finder->lesson;
	need_list *list = writes ? &finder->needs.writes : &finder->needs.reads;

	if (is_of_document(finder, need.path) || is_here(finder, &need, writes) ||
	    is_never_shared(finder, need.path) || (!writes && is_provided(finder, need.path)))
		return;
	need.path = arena_text(&lesson->arena, need.path);
	LIST_ADD(&lesson->arena, *list, need);
}

static void add_read(struct finder *finder, const struct host_path *found, bool is_run)
{
	LIST_EACH(link, found->links)
		add(finder, (struct need){.path = link->path, .is_run = is_run}, false);
	if (!found->error)
		add(finder,
		    (struct need){.path = found->path,
				  .is_directory = S_ISDIR(found->mode),
				  .is_run = is_run},
		    false);
}

const char *needs_written_path(struct arena *arena, const struct path_use *use)
{
	const char *spelt = path_clean(arena, use->path);

	if (!(use->done & (1U << INTENT_REMOVE | 1U << INTENT_MAKE)))
		return path_clean(arena, resolve_path(arena, use->path).path);
	return path_clean(arena,
			  path_join(arena, resolve_path(arena, path_parent(arena, spelt)).path,
				    path_name(spelt)));
}

static void add_write(struct finder *finder, const struct path_use *use)
{
	const char *path = needs_written_path(&finder->scratch, use);
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	if (exists || !use->is_gone)
		add(finder,
		    (struct need){.path = path,
				  .is_directory = exists ? S_ISDIR(status.st_mode)
							 : use->done & 1U << INTENT_MAKE,
				  .is_removed = exists && use->done & 1U << INTENT_REMOVE},
		    true);
}

/* The kernel opens it, and so no call names it. */
static void add_interpreter(struct finder *finder, const struct host_path *program)
{
	const char *line = text_after(installation_read_start(&finder->scratch, program), "#!");
	const text_list words = text_split(&finder->scratch, line, " \t\r\n");

	if (words.count > 0 && *words.items[0] == '/') {
		const struct host_path interpreter = resolve_path(&finder->scratch, words.items[0]);

		add_read(finder, &interpreter, true);
	}
}

/* $HOME may be a link. */
static const char *in_real_home(struct finder *finder, const char *path)
{
	const char *home = getenv("HOME");
	const char *rest = home && *home == '/' && !path_beneath(path, finder->places->home)
				   ? path_beneath(path, path_clean(&finder->scratch, home))
				   : NULL;

	return rest ? path_join(&finder->scratch, finder->places->home, rest) : path;
}

/* Returns whether PATH is dealt with. */
static bool sort_out_secrets(struct finder *finder, const struct path_use *use, const char *path,
			     const struct host_path *found)
{
	struct lesson *lesson = finder->lesson;
	const char *spelt =
		path_beneath(path, finder->places->home) ? draft_spell(lesson, path) : path;
	const bool is_wanted = !found->error && (use->done | use->denied) & USAGE_READING;

	if (places_is_settings(finder->places, path)) {
		if (is_wanted && !is_provided(finder, path))
			draft_add(lesson, "redact", spelt);
		return true;
	}
	if (!places_is_credential(finder->places, path) &&
	    !places_is_credential(finder->places, found->path))
		return false;
	if (is_wanted && !S_ISDIR(found->mode) && !is_provided(finder, path))
		draft_omit(lesson, "%s, which may hold credentials",
			   places_is_credential(finder->places, path_parent(&finder->scratch, path))
				   ? draft_spell(lesson, places_unit(&finder->scratch,
								     finder->places, path))
				   : spelt);
	return !(use->done & USAGE_WRITING) || !path_beneath(path, finder->places->home);
}

/* What even the wide sandbox lacks. Only a failure makes that worth a word. */
static void note_denial(struct finder *finder, const struct path_use *use,
			const struct host_path *found)
{
	const bool writes = use->denied & USAGE_WRITING;
	const bool is_device = S_ISCHR(found->mode) || S_ISBLK(found->mode);
	const char *path = found->path;
	const char *target = found->error && writes ? path_parent(&finder->scratch, path) : path;

	if ((!finder->lesson->has_failed && !use->is_socket) ||
	    places_is_noise(finder->places, path) ||
	    (found->error && !(use->denied & (1U << INTENT_WRITE | 1U << INTENT_MAKE))) ||
	    !(use->denied & (USAGE_READING | USAGE_WRITING)) ||
	    access(target, writes ? W_OK : R_OK) < 0)
		return;

	const char *place = is_device || use->is_socket
				    ? path
				    : places_to_share(&finder->scratch, finder->places, path,
						      S_ISDIR(found->mode));

	if (place)
		draft_omit(finder->lesson, "%s, which it could not use; to allow it, add --%s %s",
			   draft_spell(finder->lesson, place),
			   is_device ? "device"
			   : writes  ? "rw"
				     : "ro",
			   text_quote(&finder->scratch, place));
}

static void note_opening(struct finder *finder, const char *path)
{
	if (places_is_always_mixed(finder->places, path) ||
	    places_is_always_mixed(finder->places, path_parent(&finder->scratch, path)))
		LIST_ADD(&finder->lesson->arena, finder->opened,
			 arena_text(&finder->lesson->arena, path));
}

static void consider(struct finder *finder, const struct path_use *use)
{
	const struct host_path found = resolve_path(&finder->scratch, use->path);
	const struct host_path clean = {.path = path_clean(&finder->scratch, found.path)};
	const bool is_mixed = places_is_mixed(finder->places, clean.path);
	const char *path = in_real_home(finder, path_clean(&finder->scratch, use->path));
	const char *from_here = path_beneath(use->path, finder->places->directory);

	if ((use->done | use->denied) & USAGE_READING && !found.error) {
		note_opening(finder, clean.path);
		note_opening(finder, path);
	}
	if (sort_out_secrets(finder, use, path, &found))
		return;
	/* ../data is found only from the working directory. */
	finder->needs.reads_here |= use->done && text_after(from_here ? from_here : "", "../") &&
				    !places_is_mixed(finder->places, finder->places->directory);
	if (use->denied && !use->done)
		note_denial(finder, use, &found);
	finder->has_listed_home |= use->done & USAGE_READING &&
				   text_equal(clean.path, finder->places->home) &&
				   !text_equal(clean.path, finder->places->directory);
	if (use->is_socket || (is_mixed && !text_equal(clean.path, finder->top)))
		return;
	if (use->done & USAGE_WRITING) {
		add_write(finder, use);
		LIST_EACH(link, found.links)
			add(finder, (struct need){.path = link->path}, false);
	}
	if (found.error || places_is_credential(finder->places, clean.path))
		return;
	if (use->done & 1U << INTENT_RUN)
		add_interpreter(finder, &found);
	/* make compares the times of files that it never opens. */
	if (use->done & USAGE_READING ||
	    (use->done & 1U << INTENT_LOOK && S_ISREG(found.mode) &&
	     !places_is_mixed(finder->places, path_parent(&finder->scratch, clean.path))))
		add_read(finder, &found, use->done & 1U << INTENT_RUN);
}

static const char *find_top(struct arena *arena, const struct places *places)
{
	for (const char *path = places->directory; !path_beneath(places->home, path);
	     path = path_parent(arena, path))
		if (access(path_join(arena, path, ".git"), F_OK) == 0)
			return path == places->directory ? NULL : path;
	return NULL;
}

static const char *find_git_directory(struct arena *arena, const char *top)
{
	const struct host_path file = resolve_path(arena, path_join(arena, top, ".git"));
	const char *rest = file.error || !S_ISREG(file.mode)
				   ? NULL
				   : text_after(installation_read_start(arena, &file), "gitdir: ");

	if (!rest)
		return NULL;

	const char *named = arena_copy(arena, rest, strcspn(rest, "\r\n"));
	const char *own = path_clean(
		arena,
		resolve_path(arena, *named == '/' ? named : path_join(arena, top, named)).path);
	const char *above = path_parent(arena, own);

	return text_equal(path_name(above), "worktrees") ? path_parent(arena, above) : own;
}

static int compare_needs(const void *left, const void *right)
{
	return path_compare(((const struct need *)left)->path, ((const struct need *)right)->path);
}

static void sort(need_list *list, bool drops_directories)
{
	size_t kept = 0;

	LIST_SORT(*list, compare_needs);
	LIST_EACH(need, *list) {
		if (kept > 0 && text_equal(list->items[kept - 1].path, need->path)) {
			list->items[kept - 1].is_run |= need->is_run;
			list->items[kept - 1].is_removed |= need->is_removed;
		} else if (!drops_directories || !need->is_directory) {
			list->items[kept++] = *need;
		}
	}
	list->count = kept;
}

struct needs needs_find(struct lesson *lesson, const struct plan *plan)
{
	struct finder finder = {.lesson = lesson,
				.places = &lesson->places,
				.plan = plan,
				.top = find_top(&lesson->arena, &lesson->places)};

	finder.git_directory = find_git_directory(
		&lesson->arena, finder.top ? finder.top : lesson->places.directory);
	LIST_EACH(use, lesson->usage.paths) {
		consider(&finder, *use);
		arena_free(&finder.scratch);
	}
	if (finder.has_listed_home)
		draft_omit(lesson, WHOLE_HOME);
	sort(&finder.needs.reads, finder.has_listed_home);
	finder.needs.folders = sweeps_drop(lesson, &finder.opened, &finder.needs.reads);
	sort(&finder.needs.writes, false);
	return finder.needs;
}
