/* fortify undo */
#include "tool/undo/undo.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"

enum {
	FLAG_DRY_RUN,
	FLAG_RUN,
	FLAG_LIST,
	FLAG_JSON,
};

static int list(struct arena *arena, bool as_json, struct error *err)
{
	static const char row[] = "%-12s %-16s %5s %-6s %.100s\n";
	snapshot_list snapshots = {0};

	TRY(undo_list(arena, &snapshots, err));

	cJSON *array = as_json ? cJSON_CreateArray() : NULL;

	if (!array)
		printf(row, "ID", "ENDED", "PATHS", "UNDONE", "COMMAND");
	LIST_EACH(snapshot, snapshots) {
		const time_t ended = snapshot->ended / CLOCK_SECOND;
		char date[32];

		if (!array) {
			strftime(date, sizeof(date), "%F %R", localtime(&ended));
			printf(row, snapshot->id, date,
			       arena_format(arena, "%zu", snapshot->changes.count),
			       snapshot->is_undone ? "yes" : "no",
			       text_printable(arena, snapshot->command));
			continue;
		}

		cJSON *object = json_append_object(array);

		json_add_text(object, "id", snapshot->id);
		json_add_amount(object, "ended", ended);
		json_add_text(object, "command", snapshot->command);
		json_add_amount(object, "paths", (int64_t)snapshot->changes.count);
		json_add_texts(object, "left_out", &snapshot->left_out);
		cJSON_AddBoolToObject(object, "undone", snapshot->is_undone);
		json_add_text(object, "undoes", snapshot->undoes);
	}
	return array ? print_json(array, err) : 0;
}

static void print_change(const char *line)
{
	AUTO_ARENA struct arena arena = {0};

	puts(text_printable(&arena, line));
}

static void say(const char *line)
{
	fflush(stdout);
	print_line(line);
}

static int run(const struct invocation *invocation, struct error *err)
{
	const struct flag *flags = invocation->flags;
	const struct undo_request request = {.id = flags[FLAG_RUN].given,
					     .paths = invocation->policy->command,
					     .is_dry = flags[FLAG_DRY_RUN].given,
					     .show = print_change,
					     .say = say};

	if (flags[FLAG_LIST].given ? request.id || request.is_dry || request.paths.count > 0
				   : flags[FLAG_JSON].given != NULL) {
		error_set(err, EINVAL, "undo: --json goes with --list, and nothing else does");
		return error_remedy(err, "write fortify undo %s", command_undo.usage);
	}
	print_rescued();
	return flags[FLAG_LIST].given
		       ? list(&invocation->policy->arena, flags[FLAG_JSON].given, err)
		       : undo(&request, err);
}

const struct command command_undo = {
	.name = "undo",
	.usage = "[--dry-run] [--run ID] [PATH...] | --list [--json]",
	.summary = "Put the checkout back as it was before its last run.",
	.takes_operands = true,
	.mixes_operands = true,
	.flags =
		(const struct flag[]){
			[FLAG_DRY_RUN] = {.name = "dry-run", .help = "only show what would change"},
			[FLAG_RUN] = {.name = "run",
				      .placeholder = "ID",
				      .help = "take back this run"},
			[FLAG_LIST] = {.name = "list",
				       .help = "list the snapshots of this checkout"},
			[FLAG_JSON] = {.name = "json", .help = "print that list as JSON"},
			{0}},
	.run = run,
};
