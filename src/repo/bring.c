#include "repo/bring.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/signals.h"
#include "base/text.h"
#include "repo/merger.h"

static const char *message_of(const struct merger *merger)
{
	return arena_format(merger->arena, "fortify: as in the %s", merger->request->origin);
}

/* With the old value, git refuses if another has changed the ref since we looked. */
static const char *command_for(struct arena *arena, const struct ref_change *ref)
{
	const char *old = repo_value_is_id(ref->old) ? arena_format(arena, " %s", ref->old) : "";

	if (!ref->new)
		return arena_format(arena, "delete %s%s", ref->name, old);
	return arena_format(arena, "%s %s %s%s", ref->old ? "update" : "create", ref->name,
			    ref->new, old);
}

/* One transaction cannot both delete refs/heads/a and make refs/heads/a/b. */
static int update_refs(struct merger *merger, bool deletes)
{
	struct git_talk talk = {.words = GIT_WORDS("update-ref", "--no-deref", "--create-reflog",
						   "-m", message_of(merger), "--stdin")};

	LIST_EACH(ref, merger->refs)
		if (ref->verdict != VERDICT_CONFLICT &&
		    (deletes ? !ref->new : repo_value_is_id(ref->new)))
			LIST_ADD(merger->arena, talk.input, command_for(merger->arena, ref));
	return talk.input.count ? git_talk(&merger->request->into->repo, talk, NULL, merger->err)
				: 0;
}

static int update_symbolic_refs(struct merger *merger)
{
	LIST_EACH(ref, merger->refs)
		if (ref->verdict != VERDICT_CONFLICT && ref->new && !repo_value_is_id(ref->new))
			TRY(git_run(&merger->request->into->repo,
				    GIT_WORDS("symbolic-ref", "--", ref->name,
					      text_after(ref->new, VALUE_SYMBOLIC)),
				    -1, -1, merger->err));
	return 0;
}

static int set_index(struct merger *merger, const struct checkout_change *change, bool undoes)
{
	const text_list *old = change->old ? &change->old->entries : &(text_list){0};
	const text_list *new = &change->new->entries;

	return merger_set_index(merger, change->new->name, undoes ? new : old, undoes ? old : new);
}

/* The indexes come first, since an editor is most likely to hold their locks. */
static int set_indexes_and_refs(struct merger *merger)
{
	struct error *err = merger->err;
	struct error ignored;
	size_t done = 0;
	int result = 0;

	while (result == 0 && done < merger->checkouts.count) {
		const struct checkout_change *change = &merger->checkouts.items[done++];

		if (change->verdict != VERDICT_CONFLICT && change->old)
			result = set_index(merger, change, false);
	}
	if (result == 0)
		result = update_refs(merger, true);
	if (result == 0)
		result = update_refs(merger, false);
	merger->err = &ignored;
	for (size_t i = 0; result < 0 && i < done; i++)
		if (merger->checkouts.items[i].verdict != VERDICT_CONFLICT &&
		    merger->checkouts.items[i].old)
			set_index(merger, &merger->checkouts.items[i], true);
	merger->err = err;
	return result;
}

static int finish_checkout(struct merger *merger, const struct checkout_change *change)
{
	if (change->old) {
		TRY(merger_set_head(merger, change));
	} else {
		TRY(merger_make_checkout(merger, change));
		TRY(set_index(merger, change, false));
	}
	return merger_set_operation(merger, change);
}

static int drop_stash(struct merger *merger, const char *id)
{
	const struct repo *into = &merger->request->into->repo;
	text_list ids = {0};

	TRY(git_talk(into,
		     (struct git_talk){
			     .words = GIT_WORDS("rev-list", "--walk-reflogs", "refs/stash", "--")},
		     &ids, merger->err));

	const char **found = text_find(&ids, id);

	if (ids.count <= 1)
		return git_run(into, GIT_WORDS("update-ref", "-d", "refs/stash", id), -1, -1,
			       merger->err);
	if (!found)
		return 0;
	return git_run(
		into,
		GIT_WORDS("reflog", "delete", "--updateref", "--rewrite",
			  arena_format(merger->arena, "refs/stash@{%td}", found - ids.items)),
		-1, -1, merger->err);
}

static int update_stashes(struct merger *merger)
{
	LIST_EACH(id, merger->dropped_stashes)
		TRY(drop_stash(merger, *id));
	for (size_t i = merger->new_stashes.count; i-- > 0;) {
		const struct repo_value *stash = &merger->new_stashes.items[i];

		TRY(git_run(&merger->request->into->repo,
			    GIT_WORDS("update-ref", "--create-reflog", "-m",
				      *stash->value ? stash->value : message_of(merger),
				      "refs/stash", stash->key),
			    -1, -1, merger->err));
	}
	return 0;
}

static int write_changes(struct merger *merger)
{
	TRY(set_indexes_and_refs(merger));
	LIST_EACH(change, merger->checkouts)
		if (change->verdict != VERDICT_CONFLICT)
			TRY(finish_checkout(merger, change));
	LIST_EACH(checkout, merger->request->from->checkouts)
		if (!merger->request->is_mirror)
			TRY(merger_set_marks(merger, checkout));
	TRY(update_symbolic_refs(merger));
	return update_stashes(merger);
}

/* Ctrl-C must not come between the index and HEAD. */
static int write_without_interruption(struct merger *merger)
{
	sigset_t before;

	sigprocmask(SIG_SETMASK, NULL, &before);
	signals_block_all();

	const int result = write_changes(merger);

	sigprocmask(SIG_SETMASK, &before, NULL);
	return result;
}

static text_list find_newly_logged(struct arena *arena, const struct bring_request *request)
{
	text_list commits = {0};

	LIST_EACH(id, request->from->logged)
		if (repo_value_is_id(*id) && !text_search(&request->base->logged, *id) &&
		    !text_search(&request->into->logged, *id))
			LIST_ADD(arena, commits, *id);
	return commits;
}

static bool has_left_any(const struct merger *merger)
{
	LIST_EACH(ref, merger->refs)
		if (ref->verdict == VERDICT_CONFLICT && ref->new)
			return true;
	LIST_EACH(change, merger->checkouts)
		if (change->verdict == VERDICT_CONFLICT && !change->is_clean)
			return true;
	return false;
}

int repo_bring_in(const struct bring_request *request, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct merger merger = {.arena = &arena, .request = request, .err = err};
	const text_list logged = find_newly_logged(&arena, request);

	/* A broken ref must not pass for a deleted one. */
	LIST_EACH(warning, request->from->warnings)
		if (!text_find(&request->base->warnings, *warning))
			return error_set(err, EINVAL, "git says of the %s: %s", request->origin,
					 *warning);
	merger_list_changes(&merger);
	if (!request->is_mirror)
		TRY(merger_import(&merger, &logged));
	TRY(merger_decide(&merger));
	if (!request->is_mirror)
		TRY(merger_keep(&merger, &logged));
	TRY(write_without_interruption(&merger));
	if (!request->is_mirror)
		merger_tell(&merger);
	return has_left_any(&merger);
}
