#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/list.h"
#include "feature/state/login.h"
#include "feature/state/rescue.h"
#include "feature/state/use.h"
#include "run/launcher.h"
#include "store/prune.h"

struct state_run {
	struct state_use state;
	struct login_use login;
	struct rescue_use rescue;
	int64_t started;
};

DECLARE_PART(launcher, state_run);

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_count_persisted(policy) > 0)
		probe_state(policy, facts);
	probe_login(policy, facts);
	probe_rescue(policy, facts);
	return 0;
}

static int hide_states(const struct policy *policy, const struct plan *plan, struct facts *facts,
		       struct error *err)
{
	probe_state_covers(plan, facts);
	return 0;
}

static int plan_kept(struct planner *planner)
{
	TRY(plan_state(planner));
	return plan_login(planner);
}

/* "--state claude" is not the state that the profile claude has here. */
static void add_terms(struct arena *arena, const struct policy *policy, const struct facts *facts,
		      text_list *terms)
{
	if (state_facts(facts)->checkout)
		LIST_ADD(arena, *terms,
			 arena_format(arena, "the state of %s",
				      text_quote(arena, state_facts(facts)->checkout)));
}

/* No other step sees what a rescue puts on the disk. */
static int plan_places(struct planner *planner)
{
	TRY(plan_state_places(planner));
	return plan_rescue(planner);
}

/* Nothing of a state is used whose own directory was not there. */
static void add_unmade(struct facts *facts, const char *tree, const text_list *paths)
{
	struct arena *arena = &facts->arena;

	LIST_EACH(rest, *paths)
		if (state_facts(facts)->directory.error ||
		    (access(path_join(arena, tree, *rest), F_OK) < 0 && errno == ENOENT))
			LIST_ADD(arena, state_facts_to_fill(facts)->unmade,
				 arena_text(arena, *rest));
}

static bool leave_unmade(struct report *report, const struct state_plan *state, struct facts *facts,
			 const struct error *err)
{
	text_list *unmade = &state_facts_to_fill(facts)->unmade;

	if (unmade->count > 0)
		return false;
	add_unmade(facts, state->tree, &state->directories);
	add_unmade(facts, state->tree, &state->files);
	text_sort(unmade);
	if (unmade->count > 0)
		report_say(
			report, RUN_WARNING,
			arena_format(
				&facts->arena,
				"%s; so for this run, the new paths of --persist are empty and read-only",
				err->text));
	return unmade->count > 0;
}

static bool give_way(struct launch *launch, const struct plan *plan, const struct error *failure)
{
	if (failure->kind == ERROR_FULL_STATE)
		return leave_unmade(&launch->report, state_plan(plan), &launch->facts, failure);
	return rescue_give_up(&launch->report, &launch->facts, failure);
}

static int start(struct launcher *launcher, struct error *err)
{
	const struct plan *plan = launcher->plan;
	struct state_run *run = state_run_to_fill(launcher);

	/* Files get their times from this clock. */
	run->started = clock_read(CLOCK_REALTIME_COARSE);
	if (rescue_plan(plan)->origin) {
		/* By the live list, the next fortify knows that it was left. It can do without
		 * that. */
		host_join(&launcher->host, err);
		TRY(rescue_enter(&run->rescue, plan, err));
	}
	LIST_EACH(op, plan->host.ops) {
		if (op->kind != HOST_STATE || state_enter(&run->state, plan, op->path, err) == 0)
			continue;
		error_context(err, op->origin);
		return error_is_full_disk(err->code) ? error_classify(err, ERROR_FULL_STATE)
						     : -err->code;
	}
	if (run->state.path)
		login_start(&run->login, launcher, run->state.path);
	return 0;
}

static void stop(struct launcher *launcher)
{
	struct state_run *run = state_run_to_fill(launcher);

	state_leave(&run->state);
	launcher->host.is_unclean |= !rescue_leave(&run->rescue);
}

/* A person who has saved ~/copy.txt in a home that lasts will look for it in their own. */
static void tell_of_saved(struct launcher *launcher)
{
	const struct state_plan *state = state_plan(launcher->plan);
	AUTO_ARENA struct arena arena = {0};

	if (!rescue_plan(launcher->plan)->origin || !text_find(&state->kept, ""))
		return;

	const struct sifted saved =
		prune_find_saved(&arena, state->tree, state_run(launcher)->started);

	if (saved.count == 0)
		return;

	const char *name = text_quote(&arena, path_beneath(saved.first, state->tree));

	report_say(
		launcher->report, RUN_ASKED,
		saved.count == 1
			? arena_format(
				  &arena,
				  "~/%s was saved in the sandbox's own home, not in yours; it is %s",
				  name, text_quote(&arena, saved.first))
			: arena_format(
				  &arena,
				  "%zu files such as ~/%s were saved in the sandbox's own home, not in yours; they are in %s",
				  saved.count, name, text_quote(&arena, state->tree)));
}

static void finish(struct launcher *launcher)
{
	tell_of_saved(launcher);
	login_finish(&state_run_to_fill(launcher)->login, launcher);
	rescue_report(&state_run_to_fill(launcher)->rescue, launcher->report);
}

const struct feature state_feature = {
	/* Any share could show the states, so this has no options. */
	.probe = probe,
	.probe_covers = hide_states,
	.plan[PLAN_SHARES] = plan_kept,
	.plan[PLAN_WHOLE] = plan_places,
	.plan_grant = rescue_beside_grant,
	.explain[EXPLAIN_RULES] = explain_login,
	.add_terms = add_terms,
	.give_way = give_way,
	.start = start,
	.stop = stop,
	.finish = finish,
};
