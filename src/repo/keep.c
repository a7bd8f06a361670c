/* The refs that keep the commits of whichever side loses, and the lines that tell of them. */
#include <string.h>

#include "base/text.h"
#include "repo/merger.h"

enum {
	MOST_NAMED = 10
};

struct keeper {
	struct merger *merger;
	struct arena *arena;
	const struct repo *into;
	text_list commands; /* For git update-ref. */
	text_list excluded; /* "^ID" for each ref that INTO will have. */
};

/* The ID in its name keeps it from replacing an earlier one. */
static const char *keep(struct keeper *keeper, const char *folder, const char *ref, const char *id)
{
	if (!repo_value_is_id(id))
		return NULL;

	char *flat = arena_format(keeper->arena, "%.200s-%.10s", merger_short_name(ref), id);

	for (char *slash = flat; (slash = strchr(slash, '/'));)
		*slash = '-';

	const char *name = arena_format(keeper->arena, "refs/fortify/%s/%s", folder, flat);
	const char *command = arena_format(keeper->arena, "update %s %s", name, id);

	if (!text_find(&keeper->commands, command))
		LIST_ADD(keeper->arena, keeper->commands, command);
	LIST_ADD(keeper->arena, keeper->excluded, arena_format(keeper->arena, "^%s", id));
	return name;
}

/* Those commits that IDS lead to, and that nothing else will; the oldest first. */
static int find_unreachable(struct keeper *keeper, const text_list *ids, text_list *commits)
{
	struct git_talk talk = {
		.words = GIT_WORDS("rev-list", "--reverse", "--date-order", "--stdin")};

	LIST_EACH(id, *ids)
		LIST_ADD(keeper->arena, talk.input, *id);
	LIST_EACH(id, keeper->excluded)
		LIST_ADD(keeper->arena, talk.input, *id);
	return ids->count ? git_talk(keeper->into, talk, commits, keeper->merger->err) : 0;
}

static int keep_if_needed(struct keeper *keeper, const char *folder, const char *ref,
			  const char *id, const char **kept)
{
	text_list commits = {0};

	if (!repo_value_is_id(id))
		return 0;
	TRY(find_unreachable(keeper, &(text_list){.items = &id, .count = 1}, &commits));
	*kept = commits.count ? keep(keeper, folder, ref, id) : NULL;
	return 0;
}

static void exclude_lasting(struct keeper *keeper)
{
	const struct merger *merger = keeper->merger;
	const text_list keys = repo_keys_of(keeper->arena, &merger->request->into->values,
					    &merger->request->from->values);

	LIST_EACH(key, keys) {
		const char *value = merger_final_value(merger, *key);

		if (repo_value_is_id(value) && !text_equal(*key, BRING_REFLOG))
			LIST_ADD(keeper->arena, keeper->excluded,
				 arena_format(keeper->arena, "^%s", value));
	}
}

static int keep_tips(struct keeper *keeper)
{
	const char *origin = keeper->merger->request->origin;

	LIST_EACH(ref, keeper->merger->refs)
		if (ref->verdict == VERDICT_CONFLICT)
			ref->kept = keep(keeper, origin, ref->name, ref->new);
		else if (ref->verdict == VERDICT_FORCE)
			ref->kept = keep(keeper, "yours", ref->name, ref->old);
	LIST_EACH(ref, keeper->merger->refs)
		if (ref->verdict == VERDICT_TAKE && !ref->new)
			TRY(keep_if_needed(keeper, "deleted", ref->name, ref->old, &ref->kept));
	LIST_EACH(change, keeper->merger->checkouts) {
		const bool is_left = change->verdict == VERDICT_CONFLICT;
		const struct checkout *loser = is_left ? change->new : change->old;

		if (change->verdict != VERDICT_TAKE && text_equal(loser->value.branch, "-"))
			TRY(keep_if_needed(keeper, is_left ? origin : "yours", "HEAD",
					   loser->value.commit, &change->kept));
	}
	return 0;
}

/* A ref takes its reflog with it. */
static int list_endangered(struct keeper *keeper, text_list *ids)
{
	const struct merger *merger = keeper->merger;
	struct git_talk talk = {.words = GIT_WORDS("rev-list", "--walk-reflogs", "--stdin")};
	text_list logged = {0};

	LIST_EACH(ref, merger->refs)
		if (ref->verdict != VERDICT_CONFLICT && !ref->new &&repo_value_is_id(ref->old))
			LIST_ADD(keeper->arena, talk.input, ref->name);
	if (talk.input.count > 0)
		TRY(git_talk(keeper->into, talk, &logged, merger->err));
	LIST_EACH(id, logged)
		LIST_ADD(keeper->arena, *ids, *id);
	LIST_EACH(id, merger->dropped_stashes)
		LIST_ADD(keeper->arena, *ids, *id);
	LIST_EACH(change, merger->checkouts)
		if (change->verdict != VERDICT_CONFLICT && change->old &&
		    repo_value_is_id(change->old->value.commit) &&
		    !text_search(&merger->request->into->logged, change->old->value.commit))
			LIST_ADD(keeper->arena, *ids, change->old->value.commit);
	return 0;
}

/* The ref itself ends on a commit that lasts anyway, so that `git log --all` shows no more. */
static int keep_in_reflog(struct keeper *keeper, const text_list *logged)
{
	struct merger *merger = keeper->merger;
	struct arena *arena = keeper->arena;
	const char *lasting = keeper->excluded.count ? keeper->excluded.items[0] + 1 : NULL;
	struct git_talk talk = {.words = GIT_WORDS("update-ref", "--create-reflog", "-m",
						   arena_format(arena, "dropped in the %s",
								merger->request->origin),
						   "--stdin")};
	text_list ids = {0};
	text_list commits = {0};
	text_list entries = {0};

	LIST_EACH(id, *logged)
		LIST_ADD(arena, ids, *id);
	TRY(list_endangered(keeper, &ids));
	LIST_EACH(stash, merger->new_stashes)
		LIST_ADD(arena, keeper->excluded, arena_format(arena, "^%s", stash->key));
	text_sort(&ids);
	TRY(find_unreachable(keeper, &ids, &commits));
	LIST_EACH(commit, commits)
		if (text_search(&ids, *commit))
			LIST_ADD(arena, entries, *commit);
	if (entries.count == 0)
		return 0;
	if (lasting)
		LIST_ADD(arena, entries, lasting);
	LIST_EACH(id, entries)
		LIST_ADD(arena, talk.input,
			 arena_format(arena, "start\nupdate " BRING_REFLOG " %s\ncommit", *id));
	return git_talk(keeper->into, talk, NULL, merger->err);
}

int merger_keep(struct merger *merger, const text_list *logged)
{
	struct keeper keeper = {
		.merger = merger, .arena = merger->arena, .into = &merger->request->into->repo};

	exclude_lasting(&keeper);
	TRY(keep_tips(&keeper));
	if (keeper.commands.count > 0)
		TRY(git_talk(
			keeper.into,
			(struct git_talk){.words = GIT_WORDS("update-ref", "--no-deref", "--stdin"),
					  .input = keeper.commands},
			NULL, merger->err));
	return keep_in_reflog(&keeper, logged);
}

/*
 * The work tree has the files of both sides by then, and git merges only into one that is clean. It
 * can stash them meanwhile, but not those that it does not track.
 */
static const char *command_to_merge(const struct merger *merger, const char *ref)
{
	struct arena *arena = merger->arena;
	const char *git = merger->request->git;
	const char *merge = arena_format(arena, "%s merge --autostash %s", git,
					 text_quote(arena, merger_short_name(ref)));
	text_list added = {0};
	struct error ignored;

	git_talk(&merger->request->into->repo,
		 (struct git_talk){.words = GIT_WORDS("diff-tree", "-r", "-z", "--name-only",
						      "--diff-filter=A", "--merge-base", "HEAD",
						      ref),
				   .has_nuls = true},
		 &added, &ignored);
	if (added.count > MOST_NAMED)
		return arena_format(arena, "%s add -A && %s", git, merge);
	return added.count ? arena_format(arena, "%s add -- %s && %s", git,
					  text_quote_all(arena, &added), merge)
			   : merge;
}

/* The branch of INTO's own checkout, as it is in the end. */
static const char *current_branch(const struct merger *merger)
{
	const struct checkout *own = repo_checkout_of(merger->request->into, "");

	LIST_EACH(change, merger->checkouts)
		if (!*change->new->name && change->verdict != VERDICT_CONFLICT)
			own = change->new;
	return own ? own->value.branch : NULL;
}

static const char *how_to_merge(const struct merger *merger, const struct ref_change *ref)
{
	struct arena *arena = merger->arena;
	const char *git = merger->request->git;

	if (!text_after(ref->name, "refs/heads/") || !merger_final_value(merger, ref->name))
		return "";
	if (text_equal(ref->name, current_branch(merger)))
		return arena_format(arena, "; to merge them: %s",
				    command_to_merge(merger, ref->kept));
	return arena_format(arena, "; to merge them: %s switch %s && %s merge %s", git,
			    text_quote(arena, merger_short_name(ref->name)), git,
			    text_quote(arena, merger_short_name(ref->kept)));
}

static const char *describe_ref(const struct merger *merger, const struct ref_change *ref)
{
	struct arena *arena = merger->arena;
	const char *origin = merger->request->origin;
	const char *name = merger_short_name(ref->name);
	const char *kept = ref->kept ? merger_short_name(ref->kept) : NULL;

	if (ref->verdict != VERDICT_CONFLICT && !kept)
		return NULL;
	if (ref->verdict == VERDICT_TAKE)
		return arena_format(arena, "%s: deleted; its commits are kept as %s", name, kept);
	if (ref->verdict == VERDICT_FORCE)
		return arena_format(arena, "%s: now as in the %s; your commits are kept as %s%s",
				    name, origin, kept, how_to_merge(merger, ref));
	if (!ref->new)
		return arena_format(
			arena, "%s: not deleted, since you have changed it or are on it", name);
	if (!kept)
		return arena_format(arena, "%s: conflict: you have changed it too", name);
	return arena_format(arena,
			    "%s: conflict: yours stays, and the %s's commits are kept as %s%s",
			    name, origin, kept, how_to_merge(merger, ref));
}

static const char *describe_head(const struct merger *merger, const struct checkout_change *change)
{
	struct arena *arena = merger->arena;
	const char *origin = merger->request->origin;
	const char *branch = change->new->value.branch;
	const struct ref_change *ref = merger_find_ref(merger, branch);
	const bool is_news = ref && ref->verdict != VERDICT_CONFLICT;
	const char *other = change->kept ? change->kept : is_news ? branch : NULL;

	if (!other || (!change->kept && (change->verdict != VERDICT_CONFLICT ||
					 text_equal(branch, current_branch(merger)))))
		return NULL;

	const char *how = *change->new->name ? ""
					     : arena_format(arena, "; to merge them: %s",
							    command_to_merge(merger, other));

	if (change->verdict == VERDICT_FORCE)
		return arena_format(arena, "now as in the %s; your commits are kept as %s%s",
				    origin, merger_short_name(other), how);
	return arena_format(
		arena,
		"you have changed it or the index too, so yours stay; the %s's commits are on %s%s",
		origin, merger_short_name(other), how);
}

void merger_tell(const struct merger *merger)
{
	const struct bring_request *request = merger->request;
	struct arena *arena = merger->arena;

	LIST_EACH(ref, merger->refs) {
		const char *line = describe_ref(merger, ref);

		if (line)
			request->tell(request->listener, line);
	}
	LIST_EACH(change, merger->checkouts) {
		const char *place =
			*change->new->name ? arena_format(arena, "%s/", change->new->name) : "";
		const char *line = describe_head(merger, change);

		if (line)
			request->tell(request->listener,
				      arena_format(arena, "%sHEAD: %s", place, line));
		if (change->verdict == VERDICT_CONFLICT && !change->is_clean)
			request->tell(
				request->listener,
				arena_format(arena,
					     "%sindex: conflict: yours stays, without the %s's %s",
					     place, request->origin,
					     text_equal(change->new->value.operation, "-")
						     ? "git add"
						     : "unfinished merge or rebase"));
	}
}
