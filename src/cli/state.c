/* fortify state */
#include "feature/state/use.h"

#include <errno.h>
#include <stdio.h>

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
	static const char row[] = "%-20s %-6s %-6s %s\n";
	struct arena *arena = &invocation->policy->arena;
	cJSON *array = invocation->flags[0].given ? cJSON_CreateArray() : NULL;
	state_list states = {0};

	print_rescued();
	TRY(states_list(arena, &states, err));
	if (!array)
		printf(row, "NAME", "SIZE", "IN USE", "KEEPS");
	LIST_EACH(state, states) {
		const text_list kept = name_kept(arena, state);

		if (!array) {
			printf(row, state->name, print_format_size(arena, state->bytes),
			       state->is_in_use ? "yes" : "no",
			       text_printable(arena, text_join(arena, &kept, " ")));
			continue;
		}

		cJSON *object = json_append_object(array);

		json_add_text(object, "name", state->name);
		json_add_text(object, "path", state->trees.count ? state->trees.items[0] : NULL);
		json_add_texts(object, "trees", &state->trees);
		json_add_texts(object, "keeps", &kept);
		json_add_amount(object, "size", state->bytes);
		cJSON_AddBoolToObject(object, "in_use", state->is_in_use);
	}
	return array ? print_json(array, err) : 0;
}

static int path(const struct invocation *invocation, const char *name, struct error *err)
{
	struct state_listing state;

	TRY(states_find(&invocation->policy->arena, name, &state, err));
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
	.flags =
		(const struct flag[]){
			{.name = "json", .letter = 0, .placeholder = NULL, .help = "print JSON"},
			{0}},
	.verbs =
		(const struct verb[]){
			{.name = "list", .takes_operand = false, .run = list},
			{.name = "path", .takes_operand = true, .run = path},
			{.name = "remove", .takes_operand = true, .run = remove_state},
			{0}},
};
