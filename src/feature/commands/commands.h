/* Command rules and --monitor, which the guard serves. */
#pragma once

#include "plan/planner.h"
#include "proxy/guard/guard.h"

/* The program of a command rule, wherever the sandbox has it. */
struct program_facts {
	text_list paths; /* On the host, with their hard links. */
	identity_list files;
	text_list
		sharers; /* If essential commands share a file: all its other names, those first. */
};

struct commands_facts {
	LIST(struct program_facts) denied, fatal; /* One for each --deny-exec and --kill-on-exec. */
};

DECLARE_PART(facts, commands_facts);
DECLARE_PART(plan, guard_plan);

int probe_programs(const struct policy *policy, const struct plan *plan, struct facts *facts,
		   struct error *err);
int plan_commands(struct planner *planner);
int plan_guard(struct planner *planner);

struct command_rule planner_read_rule(struct planner *planner, const struct setting *setting,
				      enum command_action action);
/* Warns of a rule that is written for a shell, or pasted from a web page: it would match nothing.
 */
void planner_check_spelling(struct planner *planner, const struct command_rule *rule,
			    const char *text);

/* Takes a GUARD_PATH over from whoever monitors. */
void commands_hear_path(struct launcher *launcher, const struct message *message);
