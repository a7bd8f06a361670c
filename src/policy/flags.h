/* Reads a command line into a policy. */
#pragma once

#include "policy/policy.h"

/* A flag that belongs to one command rather than to the policy, such as --json. */
struct flag {
	const char *name;
	char letter;
	const char *placeholder; /* NULL if it takes no value. */
	const char *optional;	 /* Without a placeholder: the one value that may follow "=". */
	const char *help;
	const char *given; /* Filled in: its value, "" if it takes none, NULL if it was absent. */
};

/*
 * Reads ARGUMENTS up to "--" or the first that is no option; the rest become the command. FLAGS
 * ends with a zeroed entry. Unless WITH_OPTIONS is set, only FLAGS are known.
 */
int flags_parse(char *const *arguments, struct flag *flags, bool with_options,
		struct policy *policy, struct error *err);

/*
 * After a failure of flags_parse(): gives POLICY the --status-fd among ARGUMENTS, if there is one.
 * OPERAND_COUNT other words may stand among the options.
 */
void flags_salvage_status(char *const *arguments, struct flag *flags, size_t operand_count,
			  struct policy *policy);

/* What a state or a profile is called that is named after the program COMMAND. */
const char *flags_name_of_command(struct arena *arena, const char *command);

struct cJSON;

/* Adds a profile to what has been read. A state is named after the first one that it extends. */
int flags_add_profile(struct policy *policy, const struct cJSON *object, struct error *err);
