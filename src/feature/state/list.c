/* Lists and removes states. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/state/state.h"
#include "feature/state/use.h"
#include "probe/probe.h"
#include "run/ids/subuid.h"
#include "store/prune.h"

const char *states_directory(struct arena *arena)
{
	AUTO_FACTS struct facts facts = {0};

	probe_caller(&(struct policy){0}, &facts);
	return arena_text(arena, probe_states(&facts).path);
}

static text_list list_trees(struct arena *arena, const char *path)
{
	static const char *const kinds[] = {STATE_OWN_TREE, STATE_IDENTITY_TREE, STATE_FSU_TREE,
					    STATE_USER_TREE, STATE_ROOT_TREE};
	text_list trees = {0};

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		text_list names = fd_list_directory(arena, AT_FDCWD, path, kinds[i]);

		text_sort(&names);
		LIST_EACH(name, names)
			LIST_ADD(arena, trees, path_join(arena, path, *name));
	}
	return trees;
}

/* It leaves out the size and the record. */
static int states_find(struct arena *arena, const char *name, struct state_listing *found,
		       struct error *err)
{
	AUTO_POLICY struct policy checked = {0};

	TRY(policy_add(&checked, OPTION_STATE, name, NULL, err));

	const char *path = path_join(arena, states_directory(arena), name);
	AUTO_CLOSE int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock < 0 && errno != ENOENT)
		return error_errno(err, "cannot open %s", path);
	if (lock < 0) {
		error_set(err, ENOENT, "there is no state called %s", name);
		return error_remedy(err, "fortify state list shows those there are");
	}
	*found = (struct state_listing){.name = name,
					.path = path,
					.trees = list_trees(arena, path),
					.is_in_use = !state_is_alone(lock)};
	return 0;
}

int states_find_here(struct arena *arena, const char *name, struct state_listing *found,
		     struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};

	TRY(policy_add(&policy, OPTION_REPOSITORY, NULL, NULL, err));
	probe_caller(&policy, &facts);
	probe_checkout(&policy, &facts);
	if (states_find(arena, state_name_in(arena, name, state_find_checkout(&facts)), found,
			err) == 0)
		return 0;
	return states_find(arena, name, found, err);
}

int states_list(struct arena *arena, state_list *list, struct error *err)
{
	const char *directory = states_directory(arena);
	text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot read %s", directory);
	text_sort(&names);
	LIST_EACH(name, names) {
		struct state_listing listing = {0};
		struct state_record record;

		if (states_find(arena, *name, &listing, err) < 0)
			continue;
		if (state_read(arena, listing.path, &record, err) == 0) {
			listing.kept = record.kept;
			listing.checkout = record.checkout;
		}
		listing.bytes = prune_measure(listing.path);
		LIST_ADD(arena, *list, listing);
	}
	return 0;
}

static int empty_as_identity(const void *tree, struct error *err)
{
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};

	TRY(policy_add(&policy, OPTION_IDENTITY, text_after(path_name(tree), STATE_IDENTITY_TREE),
		       NULL, err));
	TRY(probe_facts(&policy, &facts, err));
	TRY(subuid_join(&(struct plan_ids){.method = IDS_SUBUID,
					   .uid = facts.caller.uid,
					   .host_uid = facts.identity.uid,
					   .gid = facts.caller.gid,
					   .host_gid = facts.identity.gid},
			err));
	return prune_remove(tree, err);
}

static int empty_tree(const char *name, const char *tree, struct error *err)
{
	const char *fsu = text_after(path_name(tree), STATE_FSU_TREE);
	const char *user = text_after(path_name(tree), STATE_USER_TREE);

	if (text_after(path_name(tree), STATE_IDENTITY_TREE))
		return program_call(empty_as_identity, tree, err);
	if (prune_empty(tree, err) == 0)
		return 0;
	if (!fsu && !user)
		return -err->code;
	return error_remedy(
		err,
		"only its own UID can; first run: fortify exec %s %s --state %s --persist ~ find ~ -mindepth 1 -delete",
		fsu ? "--method fsu --identity" : "--user", fsu ? fsu : user, name);
}

static int refuse_busy(const char *name, struct error *err)
{
	error_set(err, EBUSY, "a running sandbox uses the state %s", name);
	return error_remedy(err, "end it first; fortify ps lists your sandboxes");
}

static int remove_one(const struct state_listing *state, struct error *err)
{
	AUTO_CLOSE int lock = open(state->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (!state_is_alone(lock))
		return refuse_busy(state->name, err);
	LIST_EACH(tree, state->trees)
		TRY(empty_tree(state->name, *tree, err));
	return prune_remove(state->path, err);
}

static state_list states_of_profile(struct arena *arena, const char *profile)
{
	const text_list names = fd_list_directory(arena, AT_FDCWD, states_directory(arena), "");
	state_list states = {0};

	LIST_EACH(name, names) {
		struct state_listing state = {.path = ""};
		struct state_record record;
		struct error ignored;

		if (states_find(arena, *name, &state, &ignored) == 0 &&
		    state_read(arena, state.path, &record, &ignored) == 0 &&
		    text_equal(record.profile, profile))
			LIST_ADD(arena, states, state);
	}
	return states;
}

int states_remove(const char *name, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	state_list states = states_of_profile(&arena, name);
	struct state_listing named = {.path = ""};
	const int found = states_find(&arena, name, &named, err);

	if (found == 0)
		LIST_ADD(&arena, states, named);
	else if (found != -ENOENT || states.count == 0)
		return found;
	LIST_EACH(state, states)
		if (state->is_in_use)
			return refuse_busy(state->name, err);
	LIST_EACH(state, states)
		TRY(remove_one(state, err));
	return 0;
}
