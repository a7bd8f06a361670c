/* The command's environment. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "plan/planner.h"
#include "plan/tree.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

/* ENTRY is NAME=VALUE. */
static struct variable variable_of(struct arena *arena, const char *entry, const char *origin,
				   bool is_passed)
{
	const size_t length = strcspn(entry, "=");

	return (struct variable){.name = arena_copy(arena, entry, length),
				 .value = entry + length + (entry[length] == '='),
				 .origin = origin,
				 .is_passed = is_passed};
}

int plan_environment(struct planner *planner)
{
	static const char *const passed[] = {"PATH",
					     "TERM",
					     "COLORTERM",
					     "NO_COLOR",
					     "LANG",
					     "LANGUAGE",
					     "TZ",
					     "TERM_PROGRAM",
					     "TERM_PROGRAM_VERSION",
					     "VTE_VERSION",
					     "COLORFGBG",
					     "COLUMNS",
					     "LINES",
					     "LS_COLORS",
					     "CLICOLOR",
					     "CLICOLOR_FORCE",
					     "FORCE_COLOR"};
	const struct facts *facts = planner->facts;

	planner_variable(planner, "PATH", DEFAULT_PATH, ORIGIN_DEFAULT);
	planner_variable(planner, "HOME", facts->caller.home, ORIGIN_DEFAULT);
	planner_variable(planner, "USER", planner->plan->ids.inside_name, ORIGIN_DEFAULT);
	planner_variable(planner, "LOGNAME", planner->plan->ids.inside_name, ORIGIN_DEFAULT);
	planner_variable(planner, "SHELL", facts->caller.shell, ORIGIN_DEFAULT);
	planner_variable(planner, "XDG_RUNTIME_DIR", planner->runtime_directory, ORIGIN_DEFAULT);
	planner_variable(planner, "FORTIFY_SANDBOX", facts->sandbox_id, ORIGIN_DEFAULT);
	for (size_t i = 0; i < COUNT_OF(passed); i++)
		planner_pass_variable(planner, passed[i], ORIGIN_DEFAULT);
	for (char *const *entry = facts->caller.environment; entry && *entry; entry++)
		if (text_after(*entry, "LC_"))
			LIST_ADD(planner->arena, planner->plan->variables,
				 variable_of(planner->arena, *entry, ORIGIN_DEFAULT, true));
	return 0;
}

/* mktemp must work even where the user has shared /tmp read-only. */
static void keep_a_temporary_directory(struct planner *planner)
{
	const struct mount_op *holder = tree_holder(&planner->plan->spec.mounts, "/tmp");

	if (holder && holder->read_only)
		planner_variable(planner, "TMPDIR", planner->runtime_directory, holder->origin);
}

static int compare_indexes(const void *left, const void *right, void *variables)
{
	size_t first = *(const size_t *)left;
	size_t second = *(const size_t *)right;
	int order = strcmp(((struct variable *)variables)[first].name,
			   ((struct variable *)variables)[second].name);

	return order ? order : (first > second) - (first < second);
}

static void sort_and_keep_last(struct plan *plan)
{
	struct variable *all = plan->variables.items;
	size_t count = plan->variables.count;
	size_t *order = arena_alloc(&plan->arena, count * sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_indexes, all);
	memset(&plan->variables, 0, sizeof(plan->variables));
	for (size_t i = 0; i < count; i++)
		if (all[order[i]].value &&
		    (i + 1 == count || !text_equal(all[order[i]].name, all[order[i + 1]].name)))
			LIST_ADD(&plan->arena, plan->variables, all[order[i]]);
}

static bool is_pattern(const struct setting *setting)
{
	return !strchr(setting->text, '=') && strpbrk(setting->text, "*?[");
}

typedef LIST(const struct setting *) pattern_list;

static const struct setting *last_match(const pattern_list *patterns, const char *name)
{
	for (size_t i = patterns->count; i-- > 0;)
		if (fnmatch(patterns->items[i]->text, name, 0) == 0)
			return patterns->items[i];
	return NULL;
}

static void mark_asked(struct plan *plan, size_t first)
{
	for (size_t i = first; i < plan->variables.count; i++)
		plan->variables.items[i].is_asked = true;
}

/* What fortify has set describes the sandbox, so no pattern puts the caller's value in its place.
 */
static void apply_patterns(struct planner *planner, const pattern_list *patterns)
{
	struct plan *plan = planner->plan;
	const __auto_type own = plan->variables;

	memset(&plan->variables, 0, sizeof(plan->variables));
	for (char *const *entry = planner->facts->caller.environment; entry && *entry; entry++) {
		const size_t length = strcspn(*entry, "=");
		const struct setting *setting =
			last_match(patterns, arena_copy(planner->arena, *entry, length));

		if (length > 0 && setting && !setting->unsets)
			LIST_ADD(planner->arena, plan->variables,
				 variable_of(planner->arena, *entry,
					     policy_describe(planner->arena, setting), true));
	}
	mark_asked(plan, 0);
	LIST_EACH(variable, own) {
		const struct setting *setting = last_match(patterns, variable->name);

		if (!setting || !setting->unsets)
			LIST_ADD(planner->arena, plan->variables, *variable);
	}
}

static int set_paths(struct planner *planner)
{
	POLICY_EACH(setting, planner->policy, OPTION_ENV_PATH) {
		const char *origin = policy_describe(planner->arena, setting);
		const char *path = NULL;

		TRY(planner_inside_path(planner, setting->second, origin, &path));
		LIST_ADD(planner->arena, planner->plan->variables,
			 (struct variable){.name = setting->text,
					   .value = path,
					   .origin = origin,
					   .is_path = true});
	}
	return 0;
}

static void add_asked(struct planner *planner)
{
	struct plan *plan = planner->plan;
	pattern_list patterns = {0};

	POLICY_EACH(setting, planner->policy, OPTION_ENV)
		if (is_pattern(setting))
			LIST_ADD(planner->arena, patterns, setting);
	if (patterns.count > 0)
		apply_patterns(planner, &patterns);

	const size_t first_named = plan->variables.count;

	POLICY_EACH(setting, planner->policy, OPTION_ENV) {
		if (is_pattern(setting))
			continue;

		const char *origin = policy_describe(planner->arena, setting);

		if (setting->unsets)
			LIST_ADD(planner->arena, plan->variables,
				 (struct variable){.name = setting->text});
		else if (strchr(setting->text, '='))
			LIST_ADD(planner->arena, plan->variables,
				 variable_of(planner->arena, setting->text, origin, false));
		else
			planner_pass_variable(planner, setting->text, origin);
	}
	mark_asked(plan, first_named);
	sort_and_keep_last(plan);
}

static bool is_left_to_fortify(const struct planner *planner, const char *name)
{
	POLICY_EACH(setting, planner->policy, OPTION_ENV)
		if (setting->unsets && fnmatch(setting->text, name, 0) == 0)
			return false;
	return !plan_variable(planner->plan, name);
}

static bool has_writable_share(const struct plan *plan)
{
	LIST_EACH(op, plan->spec.mounts)
		if (op->kind == MOUNT_BIND && op->is_directory && !op->read_only)
			return true;
	return false;
}

/*
 * After a commit or a fetch, git would tidy the repository in a process that outlives it. The end
 * of the sandbox would kill that, and git never tidies again while its lock file is left.
 */
static void keep_git_in_the_foreground(struct planner *planner)
{
	static const struct variable variables[] = {
		{.name = "GIT_CONFIG_PARAMETERS",
		 .value = "'gc.autoDetach=false' 'maintenance.autoDetach=false'"},
		/* Git withholds those settings from the receiving side of a push to a directory. */
		{.name = "GIT_TEST_MAINT_AUTO_DETACH", .value = "false"},
	};

	if (!has_writable_share(planner->plan))
		return;
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (is_left_to_fortify(planner, variables[i].name))
			planner_variable(planner, variables[i].name, variables[i].value,
					 ORIGIN_DEFAULT);
	sort_and_keep_last(planner->plan);
}

void planner_git_setting(struct planner *planner, const char *setting, const char *origin)
{
	static const char name[] = "GIT_CONFIG_PARAMETERS";
	const char *quoted = arena_format(planner->arena, "'%s'", setting);

	LIST_EACH(variable, planner->plan->variables)
		if (text_equal(variable->name, name))
			variable->value = arena_format(planner->arena, "%s%s%s", variable->value,
						       *variable->value ? " " : "", quoted);
	if (is_left_to_fortify(planner, name))
		planner_variable(planner, name, quoted, origin);
}

int plan_asked_variables(struct planner *planner)
{
	keep_a_temporary_directory(planner);
	TRY(set_paths(planner));
	add_asked(planner);
	keep_git_in_the_foreground(planner);
	return 0;
}

text_list plan_entered_variables(struct arena *arena, const struct policy *policy,
				 const struct facts *facts, const text_list *own)
{
	AUTO_PLAN struct plan plan = {0};
	struct planner planner = {
		.policy = policy, .facts = facts, .plan = &plan, .arena = &plan.arena};
	text_list entries = {0};

	LIST_EACH(name, *own)
		planner_variable(&planner, *name, "", ORIGIN_DEFAULT);
	add_asked(&planner);
	LIST_EACH(variable, plan.variables)
		if (variable->is_asked)
			LIST_ADD(arena, entries,
				 arena_format(arena, "%s=%s", variable->name, variable->value));
	return entries;
}

const char *plan_variable(const struct plan *plan, const char *name)
{
	LIST_EACH(variable, plan->variables)
		if (text_equal(variable->name, name))
			return variable->value;
	return NULL;
}
