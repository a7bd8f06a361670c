/* Completes the spec with what follows from the rest of the plan. */
#include <sys/syscall.h>

#include "plan/planner.h"

static enum id_mapping mapping_of(enum id_method method)
{
	if (method == IDS_SUBUID)
		return MAPPING_SUBORDINATE;
	/* A shim has the command's IDs already. */
	return method == IDS_SPARE ? MAPPING_SPARE : MAPPING_OWN;
}

bool plan_may_trace(const struct spec *spec)
{
	LIST_EACH(call, spec->calls.allowed)
		if (*call == SYS_ptrace)
			return true;
	return spec->filter & FILTER_DEVEL;
}

/* The keeper of covers is in the sandbox's user namespace, and so counts as its processes do. */
static void make_room_for_keeper(struct spec *spec)
{
	LIST_EACH(op, spec->mounts) {
		if (op->upkeep && spec->limits.processes) {
			spec->limits.processes++;
			return;
		}
	}
}

int plan_spec(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct spec *spec = &plan->spec;

	spec->ids = (struct spec_ids){.mapping = plan->ids.uid_map ? MAPPING_RANGE
								   : mapping_of(plan->ids.method),
				      .uid = plan->ids.inside_uid,
				      .gid = plan->ids.inside_gid,
				      .origin = plan->ids.origin,
				      .has_range = plan->ids.has_range,
				      .is_system = plan->ids.is_system};
	make_room_for_keeper(spec);

	LIST_EACH(variable, plan->variables)
		LIST_ADD(planner->arena, spec->command.environment,
			 arena_format(planner->arena, "%s=%s", variable->name, variable->value));
	return 0;
}
