#include "feature/stage/list.h"

#include <errno.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/memory.h"
#include "feature/stage/merge.h"
#include "feature/stage/rules.h"
#include "feature/stage/settle.h"
#include "feature/stage/stage.h"
#include "ns/ids.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "store/prune.h"

static const char *find_all(struct arena *arena, struct facts *facts)
{
	probe_caller(&(struct policy){0}, facts);
	return arena_text(arena, probe_stages(facts).path);
}

int stages_list(struct arena *arena, stage_listings *list, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	stage_list stages = {0};

	TRY(stage_read_all(arena, find_all(arena, &facts), &stages, err));
	if (stages.count > 0)
		TRY(ids_gain_access(err));
	LIST_EACH(stage, stages) {
		const char *upper = path_join(arena, stage->path, STAGE_UPPER);
		const bool is_in_use = stage_is_held(stage);
		AUTO_CLOSE int directory = stage_open_directory(stage);

		if (is_in_use || !stage_is_empty(stage))
			LIST_ADD(arena, *list,
				 (struct stage_listing){.stage = *stage,
							.bytes = prune_measure(upper),
							.is_in_use = is_in_use,
							.is_astray = directory < 0});
	}
	return 0;
}

/* A run that wrote nothing leaves an empty stage, which must not hide one further up. */
static int find_above(const char *all, const char *directory, const char *name,
		      struct stage_choice *choice, struct error *err)
{
	struct arena *arena = &choice->arena;
	struct stage empty = {0};

	for (; directory;
	     directory = text_equal(directory, "/") ? NULL : path_parent(arena, directory)) {
		if (stage_find(arena, all, directory, name, &choice->stage, err) < 0) {
			if (err->code != ENOENT && err->code != ENOTDIR)
				return -err->code;
		} else if (!stage_is_empty(&choice->stage) || stage_is_held(&choice->stage)) {
			return 0;
		} else if (!empty.path) {
			empty = choice->stage;
		}
	}
	choice->stage = empty;
	return 0;
}

/* One whose directory has gone can be named by its own path, or by the path that that had. */
static int find_astray(const char *all, const char *path, const char *name,
		       struct stage_choice *choice, struct error *err)
{
	stage_list stages = {0};

	if (!path || (!path_beneath(path, all) && access(path, F_OK) == 0))
		return 0;
	if (stage_read_all(&choice->arena, all, &stages, err) < 0)
		return path_beneath(path, all) ? -err->code : 0;
	LIST_EACH(stage, stages) {
		if (!text_equal(stage->path, path) &&
		    !(text_equal(stage->directory, path) && text_equal(stage->name, name)))
			continue;
		choice->stage = *stage;
		choice->stage.identity = choice->stage.former = NULL;
		return 1;
	}
	return 0;
}

/* Links count only on the way to the staged directory: inside it, the stage may have others. */
static int add_path(struct facts *facts, const char *typed, struct stage_choice *choice,
		    struct error *err)
{
	struct arena *arena = &choice->arena;
	const char *absolute =
		path_absolute(arena, typed, facts->caller.directory, facts->caller.home);
	const char *rest = absolute && *typed ? path_beneath(path_clean(arena, absolute),
							     choice->stage.directory)
					      : NULL;

	if (!rest && absolute && *typed)
		rest = path_beneath(resolve_path(arena, absolute).path, choice->stage.directory);
	if (!rest)
		return error_set(err, EINVAL, "%s is not in the staged directory, %s",
				 text_quote(arena, typed), choice->stage.directory);
	LIST_ADD(arena, choice->paths, rest);
	return 0;
}

int stages_choose(const char *name, const text_list *paths, struct stage_choice *choice,
		  struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	AUTO_POLICY struct policy check = {0};

	*choice = (struct stage_choice){.changes = CHANGES_NONE, .lock = -1};
	name = name ? name : STAGE_DEFAULT_NAME;
	TRY(policy_add(&check, OPTION_STAGE_NAME, name, NULL, err));

	const char *all = find_all(&choice->arena, &facts);
	const char *first = paths->count ? resolve_typed(&facts, paths->items[0]).path : NULL;

	if (!facts.caller.directory && !first)
		return error_set(
			err, ENOENT,
			"cannot tell which stage is meant, since the working directory cannot be found");

	const int is_astray = paths->count == 1 ? find_astray(all, first, name, choice, err) : 0;

	if (is_astray)
		return is_astray < 0 ? is_astray : 0;
	TRY(find_above(all,
		       facts.caller.directory ? arena_text(&choice->arena, facts.caller.directory)
					      : NULL,
		       name, choice, err));
	if (first && *first == '/' &&
	    (!choice->stage.path || !path_beneath(first, choice->stage.directory))) {
		const struct stage here = choice->stage;

		TRY(find_above(all, arena_text(&choice->arena, first), name, choice, err));
		choice->stage = choice->stage.path ? choice->stage : here;
	}
	for (size_t i = 0; choice->stage.path && i < paths->count; i++)
		TRY(add_path(&facts, paths->items[i], choice, err));
	return 0;
}

void stages_let_go(struct stage_choice *choice)
{
	changes_free(&choice->changes);
	fd_close(&choice->lock);
	arena_free(&choice->arena);
}

/* To look at a file that has not changed is no mistake. */
static int check_path(struct stage_choice *choice, const char *path, bool is_look,
		      struct error *err)
{
	struct arena *arena = &choice->arena;
	bool matches = !*path || (is_look && beneath_type(choice->changes.host, path));

	LIST_EACH(change, choice->changes.all) {
		if (!change->letter || !beneath_rest(change->path, path))
			continue;
		matches = true;
		if (is_look || change->part < PART_OBJECTS ||
		    beneath_rest(change->repository->root, path))
			continue;
		error_set(err, EINVAL, "%s: a repository's refs, objects and index go together",
			  text_quote(arena, path));
		return error_remedy(err, "name %s",
				    text_quote(arena, path_join(arena, choice->stage.directory,
								change->repository->root)));
	}
	if (matches)
		return 0;
	error_set(err, ENOENT, "nothing is staged at %s", text_quote(arena, path));
	return error_remedy(err, "fortify stage status lists the changes");
}

static int check_paths(struct stage_choice *choice, bool is_look, struct error *err)
{
	LIST_EACH(path, choice->paths)
		TRY(check_path(choice, *path, is_look, err));
	return 0;
}

int stages_look(struct stage_choice *choice, struct error *err)
{
	TRY(stage_distrust_shares(&choice->stage, err));
	TRY(ids_gain_access(err));
	TRY(changes_find(&choice->stage, &choice->changes, err));
	merge_conflicts(&choice->changes);
	return check_paths(choice, true, err);
}

static int hold(struct stage_choice *choice, struct error *err)
{
	if (stage_hold(&choice->stage, &choice->lock, err) < 0)
		return err->code == EBUSY
			       ? error_remedy(
					 err,
					 "wait for its sandbox to end, or end it with fortify kill")
			       : -err->code;
	TRY(stage_distrust_shares(&choice->stage, err));
	return ids_gain_access(err);
}

static int settle_or_remove(struct stage_choice *choice, struct error *err)
{
	TRY(stage_settle(&choice->stage, &choice->changes, err));
	return choice->changes.all.count ? 0 : stage_remove(&choice->stage, err);
}

int stages_prepare(struct stage_choice *choice, const char ***rules, struct error *err)
{
	TRY(hold(choice, err));
	TRY(stage_follow_directory(&choice->arena, &choice->stage, err));
	TRY(stage_settle(&choice->stage, &choice->changes, err));
	TRY(check_paths(choice, false, err));
	merge_conflicts(&choice->changes);
	*rules = arena_alloc(&choice->arena, (choice->changes.all.count + 1) * sizeof(**rules));
	return choice->changes.all.count ? stage_rules_check(&choice->changes, *rules, err) : 0;
}

int stages_apply(struct stage_choice *choice, const struct apply_request *request,
		 struct error *err)
{
	const int left =
		choice->changes.all.count ? stage_apply(&choice->changes, request, err) : 0;

	TRY(left);
	TRY(settle_or_remove(choice, err));
	return left;
}

int stages_discard(struct stage_choice *choice, struct error *err)
{
	TRY(hold(choice, err));
	if (changes_choose(&choice->paths, ""))
		return stage_discard_all(&choice->stage, err);
	TRY(stage_follow_directory(&choice->arena, &choice->stage, err));

	const int result = stage_settle(&choice->stage, &choice->changes, err);

	/* Discarding is the cure for these. */
	if (result < 0 && result != -ENAMETOOLONG && result != -ENOSPC && result != -EDQUOT)
		return result;
	if (result != -ENAMETOOLONG)
		TRY(check_paths(choice, false, err));
	LIST_EACH(path, choice->paths)
		TRY(stage_discard(&choice->stage, *path, err));
	return settle_or_remove(choice, err);
}
