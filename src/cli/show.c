/* fortify show */
#include <stdio.h>
#include <sys/param.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"

enum {
	DEEPEST_INDENT = 32
};

static void print_setting(struct arena *arena, const char *key, const cJSON *value)
{
	const cJSON *part = NULL;

	printf("  --%s%s", cJSON_IsFalse(value) ? "no-" : "", key);
	if (cJSON_IsString(value))
		printf(" %s", text_quote(arena, value->valuestring));
	else if (cJSON_IsObject(value))
		printf(" %s", text_printable(arena, json_compact(arena, value)));
	else
		cJSON_ArrayForEach(part, value)
			printf(" %s", text_quote(arena, part->valuestring));
	putchar('\n');
}

static void print_details(struct arena *arena, const cJSON *details)
{
	const cJSON *value = NULL;
	const cJSON *item = NULL;

	puts("\nPolicy:");
	cJSON_ArrayForEach(value, cJSON_GetObjectItem(details, "policy")) {
		if (text_equal(value->string, "command"))
			continue;
		if (!cJSON_IsArray(value))
			print_setting(arena, value->string, value);
		else
			cJSON_ArrayForEach(item, value)
				print_setting(arena, value->string, item);
	}
	puts("\nLeases:");
	cJSON_ArrayForEach(item, cJSON_GetObjectItem(details, "leases"))
		printf("  %-16s %s\n", json_peek_text(item, "kind"),
		       text_printable(arena, json_peek_text(item, "path")));
}

static void print_description(struct arena *arena, const struct description *description)
{
	const struct listing_row row = listing_row(arena, &description->listing, SIZE_MAX);
	const char *own = NULL;

	for (size_t i = 0; i < LISTING_COLUMNS; i++)
		printf("%-8s %s\n", listing_titles.cells[i], row.cells[i]);
	if (description->listing.log)
		printf("%-8s %s\n", "LOG", text_printable(arena, description->listing.log));
	if (description->details)
		print_details(arena, description->details);
	puts("\nProcesses:");
	LIST_EACH(process, description->processes) {
		const char *command = text_quote_all(arena, &process->command);

		own = own ? own : command;
		printf("  %7d %c %*s%s\n", process->pid, process->state,
		       2 * MIN(process->depth, DEEPEST_INDENT), "",
		       text_equal(command, own) ? "(fortify)" : command);
	}
}

static int run(const struct invocation *invocation, struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	struct description description;

	TRY(remote_describe(arena, invocation->sandbox, &description, err));

	AUTO_JSON cJSON *details = description.details;

	if (!details)
		print_line("its fortify is stopped, and cannot tell its policy and leases");
	if (!invocation->flags[0].given) {
		print_description(arena, &description);
		return 0;
	}

	cJSON *root = cJSON_CreateObject();

	listing_add_to_json(root, &description.listing);
	cJSON_AddItemToObject(root, "policy",
			      details ? cJSON_DetachItemFromObject(details, "policy")
				      : cJSON_CreateNull());
	cJSON_AddItemToObject(root, "leases",
			      details ? cJSON_DetachItemFromObject(details, "leases")
				      : cJSON_CreateNull());

	cJSON *processes = cJSON_AddArrayToObject(root, "processes");

	LIST_EACH(process, description.processes) {
		cJSON *object = json_append_object(processes);

		json_add_amount(object, "pid", process->pid);
		json_add_amount(object, "parent", process->parent);
		json_add_texts(object, "command", &process->command);
	}
	return print_json(root, err);
}

const struct command command_show = {
	.name = "show",
	.usage = "NAME [--json]",
	.summary = "Print a running sandbox's options, changes to the host and processes.",
	.takes_sandbox = true,
	.flags = command_json_flag,
	.run = run,
};
