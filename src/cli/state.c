/* fortify state */
#include "feature/state/use.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"

static text_list name_kept(struct arena *arena, const struct state_listing *state)
{
	text_list paths = {0};

	LIST_EACH(rest, state->kept)
		LIST_ADD(arena, paths, path_join(arena, "~", *rest));
	return paths;
}

static int list(const struct invocation *invocation, const char *operand, struct error *err)
{
	static const char row[] = "%-*s %-6s %-6s %s\n";
	struct arena *arena = &invocation->policy->arena;
	cJSON *array = invocation->flags[0].given ? cJSON_CreateArray() : NULL;
	state_list states = {0};
	int width = 20;

	print_rescued();
	TRY(states_list(arena, &states, err));
	LIST_EACH(state, states)
		if ((int)strlen(state->name) > width)
			width = (int)strlen(state->name);
	if (!array)
		printf(row, width, "NAME", "SIZE", "IN USE", "KEEPS");
	LIST_EACH(state, states) {
		const text_list kept = name_kept(arena, state);

		if (!array) {
			const char *keeps = text_join(arena, &kept, " ");

			if (state->checkout)
				keeps = arena_format(arena, "for %s: %s", state->checkout, keeps);
			printf(row, width, state->name, print_format_size(arena, state->bytes),
			       state->is_in_use ? "yes" : "no", text_printable(arena, keeps));
			continue;
		}

		cJSON *object = json_append_object(array);

		json_add_text(object, "name", state->name);
		json_add_text(object, "path", state->trees.count ? state->trees.items[0] : NULL);
		json_add_texts(object, "trees", &state->trees);
		json_add_texts(object, "keeps", &kept);
		if (state->checkout)
			json_add_text(object, "checkout", state->checkout);
		json_add_amount(object, "size", state->bytes);
		cJSON_AddBoolToObject(object, "in_use", state->is_in_use);
	}
	return array ? print_json(array, err) : 0;
}

static int path(const struct invocation *invocation, const char *name, struct error *err)
{
	struct state_listing state;

	TRY(states_find_here(&invocation->policy->arena, name, &state, err));
	if (state.trees.count == 0)
		return error_set(err, ENOENT, "the state %s holds nothing yet", name);
	puts(state.trees.items[0]);
	return 0;
}

static int remove_state(const struct invocation *invocation, const char *name, struct error *err)
{
	return states_remove(name, err);
}

const struct command command_state = {
	.name = "state",
	.usage = "list [--json] | path NAME | remove NAME",
	.summary = "List, find or remove what --persist and --rescue keep.",
	.flags = command_json_flag,
	.verbs =
		(const struct verb[]){
			{.name = "list", .run = list},
			{.name = "path", .takes_operand = true, .run = path},
			{.name = "remove", .takes_operand = true, .run = remove_state},
			{0}},
};
