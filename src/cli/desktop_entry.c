/* fortify launcher */
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "tool/menu/menu.h"

enum {
	FLAG_FORCE,
	FLAG_JSON
};

static void say(const struct invocation *invocation, const text_list *remarks)
{
	LIST_EACH(remark, *remarks)
		if (!invocation->quiet)
			print_line(*remark);
}

static int add(const struct invocation *invocation, const char *profile, struct error *err)
{
	text_list remarks = {0};

	TRY(menu_add(&invocation->policy->arena, profile, invocation->flags[FLAG_FORCE].given,
		     &remarks, err));
	say(invocation, &remarks);
	return 0;
}

static int remove_launcher(const struct invocation *invocation, const char *profile,
			   struct error *err)
{
	text_list remarks = {0};

	TRY(menu_remove(&invocation->policy->arena, profile, &remarks, err));
	say(invocation, &remarks);
	return 0;
}

static text_list paths_of(struct arena *arena, const stamped_list *files, const char *profile,
			  bool only_edited)
{
	text_list paths = {0};

	LIST_EACH(file, *files)
		if (text_equal(file->profile, profile) && (file->is_edited || !only_edited))
			LIST_ADD(arena, paths, file->path);
	return paths;
}

static int list(const struct invocation *invocation, const char *operand, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	const stamped_list files = menu_list(arena);
	cJSON *array = invocation->flags[FLAG_JSON].given ? cJSON_CreateArray() : NULL;
	text_list listed = {0};

	LIST_EACH(first, files) {
		if (text_find(&listed, first->profile))
			continue;
		LIST_ADD(arena, listed, first->profile);

		const text_list paths = paths_of(arena, &files, first->profile, false);
		const text_list edited = paths_of(arena, &files, first->profile, true);

		if (!array) {
			printf("%-16s %s%s\n", text_printable(arena, first->profile),
			       text_printable(arena, first->path), edited.count ? " (edited)" : "");
			continue;
		}

		cJSON *object = json_append_object(array);

		json_add_text(object, "profile", first->profile);
		json_add_texts(object, "files", &paths);
		json_add_texts(object, "edited", &edited);
	}
	return array ? print_json(array, err) : 0;
}

const struct command command_launcher = {
	.name = "launcher",
	.usage = "add [--force] APP | remove APP | list [--json]",
	.summary = "Make an application's command and menu entry start it in a sandbox.",
	.flags =
		(const struct flag[]){
			[FLAG_FORCE] = {.name = "force",
					.help = "overwrite a launcher that has been edited"},
			[FLAG_JSON] = {.name = "json", .help = "list them as JSON"},
			{0}},
	.verbs =
		(const struct verb[]){
			{.name = "add", .takes_operand = true, .run = add},
			{.name = "remove", .takes_operand = true, .run = remove_launcher},
			{.name = "list", .run = list},
			{0}},
};
