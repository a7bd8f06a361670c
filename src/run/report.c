#include "run/report.h"

#include <string.h>

#include "base/text.h"

static void tell(struct report *report, const struct plan *plan, struct refusal refusal,
		 bool is_said)
{
	AUTO_ARENA struct arena arena = {0};

	if (!refusal_is_new(&report->seen, &refusal))
		return;
	events_denied(&report->events, &refusal);
	if (refusal.kind == REFUSAL_NOTICE)
		run_say(report->request, plan->monitored ? RUN_ASKED : RUN_HINT, refusal.subject);
	else if (!is_said)
		run_say(report->request, plan_monitors(plan, refusal.kind) ? RUN_ASKED : RUN_HINT,
			arena_format(&arena, "refused %s (%s)%s%s", refusal.subject, refusal.rule,
				     *refusal.remedy ? "; " : "", refusal.remedy));
}

/* Without --monitor, each one is said, since the command may take it for a file's mode. */
static void tell_denial(struct report *report, const struct plan *plan, int number)
{
	const command_rule_list *rules = &plan->command_rules;
	const struct command_rule *rule =
		number >= 0 && (size_t)number < rules->count ? &rules->items[number] : NULL;
	AUTO_ARENA struct arena arena = {0};

	if (!rule) {
		tell(report, plan,
		     refusal_of(REFUSAL_EXEC,
				"an exec whose arguments the command rules cannot read",
				"the command rules", ""),
		     true);
		run_say(report->request, RUN_ASKED,
			"refused an exec whose arguments the command rules cannot read");
		return;
	}

	const char *command =
		arena_format(&arena, "%s%s%s", rule->program, rule->words.count ? " " : "",
			     text_join(&arena, &rule->words, " "));
	bool is_said = !plan_monitors(plan, REFUSAL_EXEC) || rule->action == COMMAND_KILL;

	if (is_said)
		run_say(report->request, RUN_ASKED,
			arena_format(&arena, "%s refused by %s%s", rule->program, rule->origin,
				     rule->action == COMMAND_KILL ? "; the sandbox is killed"
								  : ""));
	tell(report, plan,
	     refusal_of(REFUSAL_EXEC, command, rule->origin,
			arena_format(&arena, "add --allow-exec %s", text_quote(&arena, command))),
	     is_said);
}

bool report_message(struct report *report, const struct plan *plan, const struct message *message)
{
	struct refusal refusal;

	if (message->type == MESSAGE_DENIED)
		tell_denial(report, plan, message->value);
	else if (message->type == MESSAGE_REFUSAL)
		tell(report, plan, refusal_from(message), false);
	else if (message->type != MESSAGE_PATH)
		return false;
	else if (message->data[0] == '/' && memchr(message->data, '\0', sizeof(message->data)) &&
		 report_blame_path(plan, message->data, (enum path_intent)message->value,
				   &refusal) &&
		 plan_monitors(plan, refusal.kind))
		tell(report, plan, refusal, false);
	return true;
}
