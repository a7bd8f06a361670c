/*
 * As it starts, AddressSanitizer or LeakSanitizer reads the file that LSAN_OPTIONS includes. So the
 * access time of an empty one tells that such a program has run, however deep in a build.
 */
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "feature/hints/hints.h"
#include "feature/refusals/refusals.h"
#include "plan/tree.h"
#include "run/devel_hint.h"

#define OPTIONS_FILE "/run/fortify/sanitizer"

struct sanitizer_run {
	int file; /* 0 if there is none, or it has been found read. */
};

struct sanitizer_facts {
	bool owes_hint;
};

DECLARE_PART(launcher, sanitizer_run);
DECLARE_PART(facts, sanitizer_facts);

static bool is_unset(const struct policy *policy, const char *name)
{
	POLICY_EACH(setting, policy, OPTION_ENV)
		if (setting->unsets && fnmatch(setting->text, name, 0) == 0)
			return true;
	return false;
}

/* Nothing is made in a /run that the user has shared. */
void sanitizer_plan(struct planner *planner)
{
	static const char name[] = "LSAN_OPTIONS", value[] = "include_if_exists=" OPTIONS_FILE;
	const char *origin = planner_origin(planner, OPTION_TOOLCHAINS);
	mount_list *tree = &planner->plan->spec.mounts;

	if (is_unset(planner->policy, name) ||
	    !text_equal(tree_resolve(planner->arena, tree, OPTIONS_FILE, RANK_ASKED),
			OPTIONS_FILE) ||
	    tree_holder(tree, OPTIONS_FILE) || tree_first_beneath(tree, OPTIONS_FILE))
		return;

	struct mount_op *file = planner_file(planner, OPTIONS_FILE, "", origin);

	/* A read-only mount keeps no access times. */
	file->read_only = false;
	file->file.mode = 0444;
	file->file.live = LIVE_SANITIZER;
	tree_sort(tree);
	LIST_EACH(variable, planner->plan->variables)
		if (text_equal(variable->name, name))
			variable->value =
				arena_format(planner->arena, "%s:%s", variable->value, value);
	if (!plan_variable(planner->plan, name))
		planner_variable(planner, name, value, origin);
}

void sanitizer_hear(struct launcher *launcher, struct message *message)
{
	if (message->type == INIT_LIVE_FILE && message->value == LIVE_SANITIZER)
		sanitizer_run_to_fill(launcher)->file = fd_take(&message->fd);
}

/* True once. */
static bool has_run(struct launcher *launcher)
{
	int *file = &sanitizer_run_to_fill(launcher)->file;
	struct stat status;

	if (!*file || fstat(*file, &status) < 0 || status.st_atime == 0)
		return false;
	fd_close_if_set(file);
	return true;
}

/* A shell or an agent goes on, and its exit says nothing of the programs that it has run. */
static bool is_a_session(const struct launcher *launcher)
{
	const text_list *words = &launcher->plan->spec.command.words;

	return terminal_is_interactive(&launcher->job.terminal) && words->count == 1 &&
	       *words->items[0] != '.';
}

void sanitizer_tick(struct launcher *launcher)
{
	AUTO_ARENA struct arena arena = {0};
	const char *hint = has_run(launcher)
				   ? devel_hint_for_sanitizer(&arena, launcher->plan, "a program")
				   : NULL;

	if (!hint)
		return;
	refusals_tell_command(launcher, hint, &(struct remedy){0});
	if (is_a_session(launcher))
		report_say(launcher->report, RUN_HINT, hint);
	else
		sanitizer_facts_to_fill(&launcher->launch->facts)->owes_hint = true;
}

void sanitizer_finish(struct launcher *launcher)
{
	sanitizer_facts_to_fill(&launcher->launch->facts)->owes_hint |= has_run(launcher);
	fd_close_if_set(&sanitizer_run_to_fill(launcher)->file);
}

const char *sanitizer_hint(struct facts *facts, const struct plan *plan,
			   const struct run_outcome *outcome)
{
	return sanitizer_facts(facts)->owes_hint && outcome->wait_status != 0
		       ? devel_hint_for_sanitizer(&facts->arena, plan, "a program")
		       : NULL;
}
