#include <errno.h>

#include "feature/image/parts.h"
#include "feature/list.h"
#include "plan/explainer.h"
#include "run/launcher.h"

struct image_plan {
	const char *origin;
	const char *to_pull; /* Or NULL. */
};

DECLARE_PART(plan, image_plan);

static int refuse_other_users(const struct policy *policy, struct facts *facts, struct error *err)
{
	POLICY_EACH_WITH(setting, policy, conflicts_with_image) {
		error_set(err, EINVAL, "it brings its own system and users, and so cannot have %s",
			  policy_describe(&facts->arena, setting));
		return error_remedy(err, "leave that out; su inside becomes another user");
	}
	return 0;
}

static int find(const struct policy *policy, struct facts *facts, struct error *err)
{
	struct image_facts *image = image_facts_to_fill(facts);

	TRY(refuse_other_users(policy, facts, err));
	TRY(reference_parse(facts, policy_get(policy, OPTION_IMAGE)->text, &image->reference, err));
	TRY(reference_check_file(&image->reference, err));
	image->store = image_store_locate(facts);
	image->keeps_setuid = policy_get(policy, OPTION_ALLOW_SETUID);
	return reference_is_unpacked(&image->reference)
		       ? 0
		       : image_store_find(&image->store, &image->reference, &image->image, err);
}

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	return find(policy, facts, err) < 0
		       ? error_context(err, policy_describe(&facts->arena,
							    policy_get(policy, OPTION_IMAGE)))
		       : 0;
}

static int plan(struct planner *planner)
{
	const struct image_facts *facts = image_facts(planner->facts);

	*image_plan_to_fill(planner->plan) = (struct image_plan){
		.origin = planner_origin(planner, OPTION_IMAGE),
		.to_pull = facts->image.name || reference_is_unpacked(&facts->reference)
				   ? NULL
				   : facts->reference.name};
	return plan_image(planner);
}

static void explain(struct explainer *explainer)
{
	const struct image_plan *image = image_plan(explainer->plan);

	if (image->to_pull)
		explain_step(explainer, "pull", image->to_pull,
			     "it brings its variables, directory and command", image->origin);
}

static void say(void *report, const char *line)
{
	report_say(report, RUN_HINT, line);
	report_drain(report, false);
}

/* Only here can it speak. The plan is then made again. */
static int enter(struct launch *launch, const struct plan *plan, struct error *err)
{
	const struct image_facts *facts = image_facts(&launch->facts);

	if (!image_plan(plan)->to_pull)
		return 0;
	if (image_pull(&launch->facts, &facts->store, &facts->reference, false,
		       (struct image_progress){.say = say, .listener = &launch->report}, err) < 0)
		return error_context(err, image_plan(plan)->origin);
	error_set(err, ENOENT, "%s: it was removed as soon as it was pulled",
		  image_plan(plan)->origin);
	return error_classify(err, ERROR_HOST_CHANGED);
}

static bool look_again(struct launch *launch, const struct plan *plan, const struct error *failure)
{
	struct image_facts *facts = image_facts_to_fill(&launch->facts);
	struct error ignored;

	if (failure->kind == ERROR_HOST_CHANGED && !reference_is_unpacked(&facts->reference))
		image_store_find(&facts->store, &facts->reference, &facts->image, &ignored);
	return false;
}

const struct feature image_feature = {
	.options = FEATURE_OPTIONS(OPTION_IMAGE),
	.probe = probe,
	.plan[PLAN_SHARES] = plan,
	.plan[PLAN_GAPS] = plan_image_directories,
	.plan[PLAN_VARIABLES] = plan_image_process,
	.explain[EXPLAIN_SIDECARS] = explain,
	.enter = enter,
	.give_way = look_again,
	.start = image_start,
	.follow_grant = image_follow_grant,
	.stop = image_stop,
};
