#include "feature/desktop/sound/sound.h"
#include "feature/list.h"
#include "plan/explainer.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_service(policy, OPTION_PULSE))
		probe_pulse(facts);
	probe_pipewire(facts);
	return 0;
}

static int plan_services(struct planner *planner)
{
	TRY(desktop_add_service(planner, OPTION_PULSE, plan_pulse));
	return desktop_add_service(planner, OPTION_PIPEWIRE, plan_pipewire);
}

static int plan_rules(struct planner *planner)
{
	const char *origin = sound_plan(planner->plan)->origin;

	desktop_hide_server(planner, &pulse_facts(planner->facts)->socket, origin);
	desktop_hide_server(planner, &pipewire_facts(planner->facts)->socket, origin);
	desktop_hide_server(planner, &pipewire_facts(planner->facts)->manager, origin);
	return 0;
}

static void explain(struct explainer *explainer)
{
	if (sound_plan(explainer->plan)->server)
		explain_step(explainer, "proxy", "sound",
			     sound_plan(explainer->plan)->records ? "playing and the microphone"
								  : "playing only",
			     sound_plan(explainer->plan)->origin);
}

const struct feature sound_feature = {
	.options = FEATURE_OPTIONS(OPTION_PULSE, OPTION_PIPEWIRE),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_services,
	.plan[PLAN_RULES] = plan_rules,
	.explain[EXPLAIN_FILTERS] = explain,
	.hear = sound_hear,
	.watch = sound_watch,
	.finish = sound_finish,
};
