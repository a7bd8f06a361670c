/* Which of a repository's changes are taken, and which are conflicts. It changes nothing. */
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/text.h"
#include "repo/merger.h"

const char *merger_short_name(const char *ref)
{
	const char *branch = text_after(ref, "refs/heads/");

	return branch ? branch : text_after(ref, "refs/") ? ref + strlen("refs/") : ref;
}

struct ref_change *merger_find_ref(const struct merger *merger, const char *name)
{
	LIST_EACH(ref, merger->refs)
		if (text_equal(ref->name, name))
			return ref;
	return NULL;
}

const char *merger_final_value(const struct merger *merger, const char *name)
{
	const struct ref_change *ref = merger_find_ref(merger, name);

	return ref && ref->verdict != VERDICT_CONFLICT
		       ? ref->new
		       : repo_value_of(&merger->request->into->values, name);
}

static bool is_news(const struct bring_request *request, const char *key)
{
	const char *value = repo_value_of(&request->from->values, key);

	return !repo_values_agree(value, repo_value_of(&request->base->values, key)) &&
	       !repo_values_agree(value, repo_value_of(&request->into->values, key));
}

/* A linked worktree that FROM has removed stays: only INTO can tell whether its files are gone. */
void merger_list_changes(struct merger *merger)
{
	const struct bring_request *request = merger->request;
	struct arena *arena = merger->arena;
	const text_list keys = repo_keys_of(arena, &request->from->values, &request->base->values);

	LIST_EACH(key, keys)
		if (text_after(*key, "refs/") && is_news(request, *key))
			LIST_ADD(arena, merger->refs,
				 (struct ref_change){
					 .name = *key,
					 .old = repo_value_of(&request->into->values, *key),
					 .new = repo_value_of(&request->from->values, *key)});
	LIST_EACH(checkout, request->from->checkouts)
		if (is_news(request, repo_checkout_key(arena, checkout->name)))
			LIST_ADD(arena, merger->checkouts,
				 (struct checkout_change){
					 .old = repo_checkout_of(request->into, checkout->name),
					 .new = checkout});
	LIST_EACH(stash, request->from->stashes)
		if (is_news(request, repo_stash_key(arena, stash->key)))
			LIST_ADD(arena, merger->new_stashes, *stash);
	LIST_EACH(stash, request->into->stashes)
		if (is_news(request, repo_stash_key(arena, stash->key)))
			LIST_ADD(arena, merger->dropped_stashes, stash->key);
}

/* False also where git cannot tell, as for what is no commit. */
static bool is_ancestor(const struct merger *merger, const char *older, const char *newer)
{
	struct error ignored;

	return repo_value_is_id(older) && repo_value_is_id(newer) &&
	       git_test(&merger->request->into->repo,
			GIT_WORDS("merge-base", "--is-ancestor", older, newer), &ignored) == 1;
}

static enum verdict verdict_of_conflict(const struct merger *merger)
{
	return merger->request->forces ? VERDICT_FORCE : VERDICT_CONFLICT;
}

/* Returns false if INTO has the change already, and more. */
static bool decide_ref(const struct merger *merger, struct ref_change *ref)
{
	const char *base = repo_value_of(&merger->request->base->values, ref->name);

	ref->verdict =
		repo_values_agree(ref->old, base) ? VERDICT_TAKE : verdict_of_conflict(merger);
	if (ref->verdict == VERDICT_TAKE || text_after(ref->name, "refs/tags/"))
		return true;
	if (is_ancestor(merger, ref->new, ref->old))
		return false;
	/* Going forward must not undo a step back that INTO has taken. */
	if (is_ancestor(merger, ref->old, ref->new) &&
	    (!repo_value_is_id(base) || is_ancestor(merger, base, ref->old)))
		ref->verdict = VERDICT_TAKE;
	return true;
}

/* Git cannot have both refs/heads/a and refs/heads/a/b. */
static bool has_no_room(const struct merger *merger, const char *name)
{
	LIST_EACH(other, merger->request->into->values)
		if ((beneath_rest(other->key, name) || beneath_rest(name, other->key)) &&
		    merger_final_value(merger, other->key))
			return true;
	return false;
}

static bool is_either(const char *value, const char *first, const char *second)
{
	return text_equal(value, first) || text_equal(value, second);
}

struct checkout_value merger_base_of(const struct merger *merger, const char *name)
{
	return repo_checkout_parse(merger->arena,
				   repo_value_of(&merger->request->base->values,
						 repo_checkout_key(merger->arena, name)));
}

/* Each part may be FROM's already, after an attempt that was cut short. */
static bool is_untouched(const struct merger *merger, const struct checkout_change *change)
{
	const struct bring_request *request = merger->request;
	const struct checkout_value base = merger_base_of(merger, change->new->name);

	if (!change->old)
		return text_equal(base.branch, "-") && text_equal(base.commit, "-");

	const struct checkout_value *old = &change->old->value;
	const struct checkout_value *new = &change->new->value;
	const char *tip = repo_value_of(&request->from->values, old->branch);
	const bool is_at_start = text_equal(old->branch, "-")
					 ? is_either(old->commit, base.commit, new->commit)
					 : is_either(old->commit, base.commit, tip ? tip : "-");

	return is_at_start && is_either(old->branch, base.branch, new->branch) &&
	       is_either(old->index, base.index, new->index) &&
	       is_either(old->operation, base.operation, new->operation);
}

/* Its branch was moved from elsewhere. Its files may lie where FROM could not change them. */
static bool was_left_behind(const struct merger *merger, const struct checkout_change *change)
{
	const struct checkout_value base = merger_base_of(merger, change->new->name);
	const struct checkout_value *new = &change->new->value;

	return *change->new->name && !change->is_clean && !text_equal(new->branch, "-") &&
	       text_equal(new->branch, base.branch) && text_equal(new->index, base.index) &&
	       text_equal(new->operation, base.operation);
}

/* Returns 0 if there is nothing to take, or else 1. */
static int decide_checkout(const struct merger *merger, struct checkout_change *change)
{
	const struct checkout_value *new = &change->new->value;
	const int is_clean =
		repo_checkout_is_clean(merger->request->from, change->new, merger->err);

	TRY(is_clean);
	change->is_clean = is_clean;
	if (was_left_behind(merger, change))
		return 0;
	change->verdict = is_untouched(merger, change) ? VERDICT_TAKE
			  : change->old		       ? verdict_of_conflict(merger)
						       : VERDICT_CONFLICT;
	if (!change->old || !text_equal(change->old->value.branch, new->branch))
		return 1;

	const struct ref_change *ref = merger_find_ref(merger, new->branch);
	const bool is_detached = text_equal(new->branch, "-");
	const char *old = change->old->value.commit;

	if (is_clean && !ref && !text_equal(old, new->commit) &&
	    (!is_detached || change->verdict != VERDICT_TAKE) &&
	    is_ancestor(merger, new->commit, old))
		return 0;
	if (change->verdict == VERDICT_TAKE ||
	    (ref ? ref->verdict != VERDICT_TAKE : !text_equal(old, new->commit)))
		return 1;
	/* FROM's index may be from before the commit that it is on, and would undo that. */
	if (!is_clean && !merger->request->is_mirror &&
	    text_equal(merger_base_of(merger, change->new->name).index, VALUE_UNKNOWN))
		return 1;

	const int has_nothing =
		repo_checkout_is_clean(merger->request->into, change->old, merger->err);

	TRY(has_nothing);
	if (has_nothing)
		change->verdict = VERDICT_TAKE;
	return 1;
}

/* An index on top of another commit than its own would undo the difference in the next commit. */
static bool has_its_commit(const struct merger *merger, const struct checkout_change *change)
{
	const struct checkout_value *new = &change->new->value;
	const char *tip = merger_final_value(merger, new->branch);

	return text_equal(new->branch, "-") || text_equal(tip ? tip : "-", new->commit) ||
	       (tip && !repo_value_is_id(tip));
}

static void force_branch(struct merger *merger, struct checkout_change *change)
{
	const struct bring_request *request = merger->request;
	const char *name = change->new->value.branch;
	const struct ref_change forced = {.name = name,
					  .old = repo_value_of(&request->into->values, name),
					  .new = repo_value_of(&request->from->values, name),
					  .verdict = VERDICT_FORCE};

	if (!merger_find_ref(merger, name) && forced.new &&
	    (forced.old || !has_no_room(merger, name)))
		LIST_ADD(merger->arena, merger->refs, forced);
}

static bool is_replaced(const struct merger *merger, const struct checkout *checkout)
{
	LIST_EACH(change, merger->checkouts)
		if (change->old == checkout)
			return change->verdict != VERDICT_CONFLICT;
	return false;
}

static bool hold_ref(const struct merger *merger, const char *name)
{
	struct ref_change *ref = merger_find_ref(merger, name);

	if (!ref || ref->verdict == VERDICT_CONFLICT)
		return false;
	ref->verdict = VERDICT_CONFLICT;
	return true;
}

/* Returns whether it has made a conflict of anything, from which more may follow. */
static bool keep_together(const struct merger *merger)
{
	bool has_changed = false;

	LIST_EACH(ref, merger->refs)
		if (ref->verdict != VERDICT_CONFLICT && !ref->old && has_no_room(merger, ref->name))
			has_changed |= hold_ref(merger, ref->name);
	LIST_EACH(change, merger->checkouts) {
		if (change->verdict == VERDICT_CONFLICT || has_its_commit(merger, change))
			continue;
		change->verdict = VERDICT_CONFLICT;
		has_changed = true;
	}
	LIST_EACH(checkout, merger->request->into->checkouts) {
		if (!checkout->has_index || is_replaced(merger, checkout))
			continue;
		has_changed |= hold_ref(merger, checkout->value.branch);
		has_changed |= hold_ref(merger, checkout->rebased);
	}
	return has_changed;
}

int merger_decide(struct merger *merger)
{
	size_t count = 0;

	LIST_EACH(ref, merger->refs)
		if (decide_ref(merger, ref))
			merger->refs.items[count++] = *ref;
	merger->refs.count = count;
	count = 0;
	LIST_EACH(change, merger->checkouts) {
		const int is_needed = decide_checkout(merger, change);

		TRY(is_needed);
		if (is_needed)
			merger->checkouts.items[count++] = *change;
	}
	merger->checkouts.count = count;
	LIST_EACH(change, merger->checkouts)
		if (merger->request->forces && change->verdict != VERDICT_CONFLICT &&
		    !has_its_commit(merger, change))
			force_branch(merger, change);
	while (keep_together(merger))
		;
	return 0;
}

repo_values repo_next_base(struct arena *arena, const repo_values *base, const repo_values *from,
			   const repo_values *into)
{
	const text_list keys = repo_keys_of(arena, base, from);
	repo_values next = {0};

	LIST_EACH(key, keys) {
		const char *own = repo_value_of(from, *key);
		const char *value = repo_values_agree(own, repo_value_of(into, *key))
					    ? own
					    : repo_value_of(base, *key);

		if (value)
			LIST_ADD(arena, next, (struct repo_value){.key = *key, .value = value});
	}
	return next;
}

/* What FROM lacks may be new in INTO, so it does not count as deleted. */
repo_values repo_doubt_base(struct arena *arena, const repo_values *base, const repo_values *from)
{
	repo_values doubted = {0};

	LIST_EACH(each, *base) {
		const char *own = repo_value_of(from, each->key);

		if (own)
			LIST_ADD(arena, doubted,
				 (struct repo_value){.key = each->key,
						     .value = text_equal(own, each->value)
								      ? own
								      : VALUE_UNKNOWN});
	}
	return doubted;
}
