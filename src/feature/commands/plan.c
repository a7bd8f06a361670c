/* Command rules. A whole program is refused by hiding its file; the rest is left to the guard. */
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/commands/commands.h"
#include "feature/network/network.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
	NAMES_SHOWN = 3
};

struct command_rule planner_read_rule(struct planner *planner, const struct setting *setting,
				      enum command_action action)
{
	text_list words = text_split(planner->arena, setting->text, " \t");

	return (struct command_rule){.action = action,
				     .program = path_name(words.items[0]),
				     .words = {.items = words.items + 1, .count = words.count - 1},
				     .origin = policy_describe(planner->arena, setting)};
}

static text_list programs_of(struct planner *planner, enum option_id id)
{
	text_list names = {0};

	POLICY_EACH(setting, planner->policy, id)
		LIST_ADD(planner->arena, names,
			 planner_read_rule(planner, setting, COMMAND_DENY).program);
	text_sort(&names);
	return names;
}

static void warn_of_sharers(struct planner *planner, const struct command_rule *rule,
			    const text_list *sharers)
{
	struct arena *arena = planner->arena;
	text_list shown = {.items = sharers->items,
			   .count = sharers->count < NAMES_SHOWN ? sharers->count : NAMES_SHOWN};
	size_t more = sharers->count - shown.count;

	planner_warn(
		planner,
		arena_format(
			arena,
			"%s also blocks %s%s, since they are one file; --accept-shared-binary %s blocks only that name",
			rule->origin, text_join(arena, &shown, ", "),
			more ? arena_format(arena, " and %zu more (-v lists all)", more) : "",
			text_quote(arena, rule->program)));
	if (more)
		LIST_ADD(arena, planner->plan->notes,
			 arena_format(arena, "%s also blocks %s", rule->origin,
				      text_join(arena, sharers, ", ")));
}

static void hide_program(struct planner *planner, const struct command_rule *rule,
			 const struct program_facts *program)
{
	LIST_EACH(path, program->paths)
		LIST_ADD(planner->arena, planner->covers,
			 (struct cover){.kind = COVER_HIDE,
					.path = *path,
					.origin = rule->origin,
					.mode = S_IFREG,
					.is_program = true});
	if (program->sharers.count > 0)
		warn_of_sharers(planner, rule, &program->sharers);
	if (program->paths.count == 0)
		LIST_ADD(planner->arena, planner->plan->notes,
			 arena_format(planner->arena,
				      "%s: the sandbox has no such program, so nothing is covered",
				      rule->origin));
}

void planner_check_spelling(struct planner *planner, const struct command_rule *rule,
			    const char *text)
{
	const char *problem = NULL;

	LIST_EACH(word, rule->words)
		if (strchr("'\"|", **word) || text_equal(*word, "&&"))
			problem =
				"quotes, | and && are matched as they are; a rule is one program's words, with ? for a space within one";
	if (strstr(text, NO_BREAK_SPACE))
		problem = "a no-break space does not part words; type a plain one";
	if (problem)
		planner_warn(planner,
			     arena_format(planner->arena, "%s: %s", rule->origin, problem));
}

static void add_refusals(struct planner *planner, enum option_id id, enum command_action action)
{
	text_list accepted = programs_of(planner, OPTION_ACCEPT_SHARED_BINARY);
	text_list excepted = programs_of(planner, OPTION_ALLOW_EXEC);
	const struct commands_facts *facts = commands_facts(planner->facts);
	const struct program_facts *program =
		id == OPTION_DENY_EXEC ? facts->denied.items : facts->fatal.items;

	POLICY_EACH(setting, planner->policy, id) {
		struct command_rule rule = planner_read_rule(planner, setting, action);
		bool is_shared = program->sharers.count > 0;

		planner_check_spelling(planner, &rule, setting->text);
		rule.files = is_shared ? (identity_list){0} : program->files;
		/* An image can get the program later. */
		if (action == COMMAND_KILL || rule.words.count > 0 ||
		    planner->plan->ids.is_system || text_search(&excepted, rule.program) ||
		    (is_shared && text_search(&accepted, rule.program)))
			LIST_ADD(planner->arena, guard_plan_to_fill(planner->plan)->rules, rule);
		else
			hide_program(planner, &rule, program);
		program++;
	}
}

int plan_commands(struct planner *planner)
{
	const struct guard_plan *guard = guard_plan_to_fill(planner->plan);
	text_list denied = programs_of(planner, OPTION_DENY_EXEC);
	text_list fatal = programs_of(planner, OPTION_KILL_ON_EXEC);

	add_refusals(planner, OPTION_KILL_ON_EXEC, COMMAND_KILL);
	add_refusals(planner, OPTION_DENY_EXEC, COMMAND_DENY);
	POLICY_EACH(setting, planner->policy, OPTION_ALLOW_EXEC) {
		struct command_rule rule = planner_read_rule(planner, setting, COMMAND_ALLOW);

		if (text_search(&denied, rule.program) || text_search(&fatal, rule.program))
			LIST_ADD(planner->arena, guard_plan_to_fill(planner->plan)->rules, rule);
		else
			planner_warn(
				planner,
				arena_format(
					planner->arena,
					"%s only makes an exception, and no rule refuses %s; other programs still run",
					rule.origin, rule.program));
	}

	/* The bus proxy reports its own refusals. */
	if (guard->rules.count > 0)
		planner->plan->spec.guard_origin = guard->rules.items[0].origin;
	else if (planner->plan->monitored & ~(1U << REFUSAL_DBUS))
		planner->plan->spec.guard_origin = "--monitor";
	return 0;
}

int plan_guard(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct spec *spec = &plan->spec;
	struct guard_plan *guard = guard_plan_to_fill(plan);

	if (!spec->guard_origin)
		return 0;
	guard->monitored = plan->monitored;
	guard->records = planner->policy->is_for_learning;
	guard->sees_addresses =
		relay_plan_to_fill(plan)->is_used && relay_plan_to_fill(plan)->only_observes;
	spec->announces_commands = guard->rules.count > 0;
	spec->watch = (struct filter_watch){
		.paths = plan_monitors(plan, REFUSAL_FILE),
		.connections = plan_monitors(plan, REFUSAL_FILE) || guard->sees_addresses,
		.refusals = plan_monitors(plan, REFUSAL_SYSCALL),
		.may_trace = !plan_may_trace(spec),
	};
	if (!spec->watch.may_trace)
		LIST_ADD(
			&plan->arena, plan->notes,
			"the command may use ptrace (--devel), so command rules and --monitor cannot: a signal can make a call that they watch fail with EINTR");
	return 0;
}
