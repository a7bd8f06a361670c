#include <string.h>

#include "base/fd.h"
#include "feature/list.h"
#include "feature/network/network.h"
#include "feature/refusals/refusals.h"
#include "plan/tree.h"
#include "policy/remedy.h"

struct refusals_run {
	int file; /* It is in memory, so a write cannot stall. 0 if there is none. */
};

DECLARE_PART(launcher, refusals_run);

/* Nothing is made in a /run that the user has shared. */
static int plan_file(struct planner *planner)
{
	mount_list *tree = &planner->plan->spec.mounts;
	const char *place = tree_resolve(planner->arena, tree, REFUSALS_FILE, RANK_ASKED);

	if (planner->plan->engine == ENGINE_LANDLOCK || !text_equal(place, REFUSALS_FILE) ||
	    tree_holder(tree, place) || tree_first_beneath(tree, place))
		return 0;
	planner_file(planner, place, "", NULL)->file.live = LIVE_REFUSALS;
	tree_sort(tree);
	return 0;
}

static const char *advise(struct arena *arena, const struct plan *plan, const struct remedy *remedy)
{
	const struct option *option = remedy_option(remedy);

	if (!option)
		return *remedy->text ? arena_format(arena, "; for the user: %s", remedy->text) : "";
	if (!option->is_grantable || (option->is_relay_rule && !relay_plan(plan)->takes_grants))
		return arena_format(arena, "; the user can start the sandbox again with %s",
				    remedy_flag(arena, remedy));
	return arena_format(arena, "; the user can type: fortify grant %s %s",
			    text_quote(arena, plan->name ? plan->name : plan->id),
			    remedy_flag(arena, remedy));
}

void refusals_tell_command(struct launcher *launcher, const char *what, const struct remedy *remedy)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text =
		arena_format(&arena, "%s%s", what, advise(&arena, launcher->plan, remedy));
	const char *line = arena_format(&arena, "%s\n", text_printable(&arena, text));

	if (refusals_run(launcher)->file)
		fd_write_all(refusals_run(launcher)->file, line, strlen(line));
}

static void overhear(void *launcher, const struct refusal *refusal)
{
	AUTO_ARENA struct arena arena = {0};

	if (refusal->kind != REFUSAL_NOTICE && !refusal->tells_of_host)
		refusals_tell_command(
			launcher,
			arena_format(&arena, "refused %s (%s)", refusal->subject, refusal->rule),
			&refusal->remedy);
}

static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_LIVE_FILE || message->value != LIVE_REFUSALS)
		return 0;
	refusals_run_to_fill(launcher)->file = fd_take(&message->fd);
	launcher->report->overhear = overhear;
	launcher->report->overhearer = launcher;
	return 0;
}

static void stop(struct launcher *launcher)
{
	launcher->report->overhear = NULL;
	fd_close_if_set(&refusals_run_to_fill(launcher)->file);
}

const struct feature refusals_feature = {
	.options = FEATURE_OPTIONS(OPTION_ALLOW_HOST, OPTION_DENY_HOST, OPTION_HOST_PORT,
				   OPTION_PUBLISH, OPTION_ASK, OPTION_NETWORK_LOG,
				   OPTION_ALLOW_HTTP, OPTION_SECRET, OPTION_SECRET_TRY, OPTION_NAME,
				   OPTION_MONITOR, OPTION_PROTECT_GIT, OPTION_DENY_EXEC,
				   OPTION_OPEN_URL, OPTION_RUN_OUTSIDE),
	.plan[PLAN_GAPS] = plan_file,
	.hear = hear,
	.stop = stop,
};
