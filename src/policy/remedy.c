#include "policy/remedy.h"

#include <stdio.h>

#include "policy/policy.h"

struct remedy remedy_adding(enum option_id id, const char *value)
{
	struct remedy remedy = {0};

	snprintf(remedy.option, sizeof(remedy.option), "%s", option_table[id].name);
	snprintf(remedy.text, sizeof(remedy.text), "%s", value ? value : "");
	return remedy;
}

const struct option *remedy_option(const struct remedy *remedy)
{
	return option_find(remedy->option);
}

const char *remedy_value(const struct remedy *remedy)
{
	return remedy_option(remedy)->shape == SHAPE_SWITCH ? NULL : remedy->text;
}

const char *remedy_flag(struct arena *arena, const struct remedy *remedy)
{
	return policy_describe(arena, &(struct setting){.option = remedy_option(remedy),
							.text = remedy_value(remedy)});
}

const char *remedy_describe(struct arena *arena, const struct remedy *remedy)
{
	return remedy_option(remedy) ? arena_format(arena, "add %s", remedy_flag(arena, remedy))
				     : arena_text(arena, remedy->text);
}
