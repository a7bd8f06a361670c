/* --persist-login: the parts of a checkout's state that all checkouts share. */
#include <errno.h>

#include "base/beneath.h"
#include "base/state_names.h"
#include "feature/state/state.h"
#include "plan/explainer.h"

/* The whole of a file takes in any of its keys. */
static void add_part(struct arena *arena, login_files *files, const struct login_part *part)
{
	LIST_EACH(file, *files) {
		if (!text_equal(file->rest, part->rest))
			continue;
		if (!part->key)
			file->keys.count = 0;
		else if (file->keys.count > 0)
			LIST_ADD(arena, file->keys, part->key);
		return;
	}

	struct login_file file = {.rest = part->rest};

	if (part->key)
		LIST_ADD(arena, file.keys, part->key);
	LIST_ADD(arena, *files, file);
}

int plan_login(struct planner *planner)
{
	const struct state_facts *facts = state_facts(planner->facts);
	struct arena *arena = planner->arena;

	if (facts->logins.count == 0)
		return 0;

	struct state_plan *state = state_plan_to_fill(planner->plan);

	LIST_EACH(part, facts->logins) {
		if (!part->rest || !*part->rest || !beneath_any(part->rest, &state->kept)) {
			error_set(planner->err, EINVAL, "%s: no --persist keeps that file",
				  policy_describe(arena, part->setting));
			return error_remedy(
				planner->err,
				"persist it, or a directory in your home that holds it");
		}
		add_part(arena, &state->logins, part);
	}
	if (!state->checkout)
		return 0;
	if (text_equal(facts->tree, STATE_OWN_TREE))
		state->login_state =
			path_join(arena, path_parent(arena, facts->directory.path), state->profile);
	else
		planner_warn(
			planner,
			arena_format(
				arena,
				"under another UID, each checkout has a login of its own; with --state %s they share it, and all the rest",
				state->profile));
	state->login_origin = planner_origin(planner, OPTION_PERSIST_LOGIN);
	return 0;
}

void explain_login(struct explainer *explainer)
{
	const struct state_plan *state = state_plan(explainer->plan);
	struct arena *arena = explainer->arena;

	if (!state->login_state)
		return;
	LIST_EACH(file, state->logins)
		explain_step(explainer, "copy", path_join(arena, "~", file->rest),
			     arena_format(arena, "%s, to and from the state %s",
					  file->keys.count ? text_join(arena, &file->keys, ", ")
							   : "all of it",
					  state->profile),
			     state->login_origin);
}
