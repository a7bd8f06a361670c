/* fortify explain */
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/steps.h"
#include "run/run.h"
#include "tool/explain/verdict.h"

enum {
	FLAG_JSON,
	FLAG_PATH,
};

static const struct flag flags[] = {
	[FLAG_JSON] = {.name = "json", .help = "print JSON"},
	[FLAG_PATH] = {.name = "path",
		       .placeholder = "PATH",
		       .help = "say only what becomes of this path, and by which rule"},
	{0},
};

static int print_plan(struct arena *arena, const struct plan *plan)
{
	step_list steps = steps_of(arena, plan);

	LIST_EACH(step, steps)
		puts(steps_format(arena, step));
	LIST_EACH(note, plan->notes)
		printf("note: %s\n", text_printable(arena, *note));
	LIST_EACH(warning, plan->warnings)
		printf("warning: %s\n", text_printable(arena, *warning));
	return 0;
}

static int print_plan_as_json(struct arena *arena, const struct plan *plan, struct error *err)
{
	step_list steps = steps_of(arena, plan);
	cJSON *root = cJSON_CreateObject();

	json_add_texts(root, "command", &plan->spec.command.words);

	cJSON *array = cJSON_AddArrayToObject(root, "steps");

	LIST_EACH(step, steps) {
		cJSON *object = json_append_object(array);

		json_add_text(object, "action", step->action);
		json_add_text(object, "subject", step->subject);
		json_add_text(object, "detail", step->detail);
		json_add_text(object, "origin", step->origin);
	}
	json_add_texts(root, "notes", &plan->notes);
	json_add_texts(root, "warnings", &plan->warnings);
	return print_json(root, err);
}

static int print_verdict(struct arena *arena, const struct verdict *verdict, bool as_json,
			 struct error *err)
{
	if (!as_json) {
		printf("%s %s [%s]%s\n", verdict->access, text_printable(arena, verdict->path),
		       text_printable(arena, verdict->rule),
		       verdict->is_missing ? " (does not exist yet)" : "");
		return 0;
	}

	cJSON *root = cJSON_CreateObject();

	json_add_text(root, "path", verdict->path);
	json_add_text(root, "access", verdict->access);
	json_add_text(root, "rule", verdict->rule);
	return print_json(root, err);
}

static int run(const struct invocation *invocation, struct error *err)
{
	const char *path = invocation->flags[FLAG_PATH].given;
	bool as_json = invocation->flags[FLAG_JSON].given;
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};
	struct verdict verdict;

	TRY(run_foresee(invocation->policy, &facts, &plan, err));
	if (!path)
		return as_json ? print_plan_as_json(&plan.arena, &plan, err)
			       : print_plan(&plan.arena, &plan);
	TRY(verdict_on_path(&facts, &plan, path, &verdict, err));
	return print_verdict(&plan.arena, &verdict, as_json, err);
}

const struct command command_explain = {
	.name = "explain",
	.usage = "[OPTIONS] [--json] [--path PATH] [--] [COMMAND...]",
	.summary = "Print what exec would do, and the option behind each step.",
	.takes_policy = true,
	.takes_operands = true,
	.flags = flags,
	.run = run,
};
