/* fortify stage */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/stage_parts.h"

enum {
	FLAG_NAME,
	FLAG_JSON,
	FLAG_FORCE,
	FLAG_INTERACTIVE,
	FLAG_COUNT,
};

static const struct flag flags[] = {
	[FLAG_NAME] = {.name = "stage-name",
		       .placeholder = "NAME",
		       .help = "another stage of the directory"},
	[FLAG_JSON] = {.name = "json", .help = "for list and status: print JSON"},
	[FLAG_FORCE] = {.name = "force",
			.help = "for apply: take the stage's version in a conflict"},
	[FLAG_INTERACTIVE] = {.name = "interactive",
			      .letter = 'i',
			      .help = "for apply: ask about each file"},
	{0},
};

/* A flag of another verb would otherwise be ignored. */
static int check_flags(const struct invocation *invocation, unsigned int taken, struct error *err)
{
	for (int i = 0; i < FLAG_COUNT; i++)
		if (invocation->flags[i].given && !(taken & 1U << i))
			return error_set(err, EINVAL, "stage %s takes no --%s",
					 invocation->policy->command.items[0], flags[i].name);
	return 0;
}

static const char *format_age(struct arena *arena, int64_t seconds)
{
	if (seconds < 3600)
		return arena_format(arena, "%" PRId64 "m", seconds < 0 ? 0 : seconds / 60);
	return seconds < 48 * 3600 ? arena_format(arena, "%" PRId64 "h", seconds / 3600)
				   : arena_format(arena, "%" PRId64 "d", seconds / 86400);
}

static const char *describe_directory(struct arena *arena, const struct stage_listing *found)
{
	return found->is_astray
		       ? arena_format(arena, "%s, which was moved or deleted; the stage is %s",
				      found->stage.directory, found->stage.path)
		       : found->stage.directory;
}

static int list(const struct invocation *invocation, const char *operand, struct error *err)
{
	static const char row[] = "%-12s %-6s %-5s %-6s %s\n";
	struct arena *arena = &invocation->policy->arena;
	stage_listings stages = {0};

	TRY(check_flags(invocation, 1 << FLAG_JSON, err));
	TRY(stages_list(arena, &stages, err));

	cJSON *array = invocation->flags[FLAG_JSON].given ? cJSON_CreateArray() : NULL;

	if (!array)
		printf(row, "NAME", "SIZE", "AGE", "IN USE", "DIRECTORY");
	LIST_EACH(found, stages) {
		const struct stage *stage = &found->stage;
		const int64_t age = time(NULL) - stage->created;

		if (!array) {
			printf(row, text_printable(arena, stage->name),
			       print_format_size(arena, found->bytes), format_age(arena, age),
			       found->is_in_use ? "yes" : "no",
			       text_printable(arena, describe_directory(arena, found)));
			continue;
		}

		cJSON *object = json_append_object(array);

		json_add_text(object, "directory", stage->directory);
		json_add_text(object, "name", stage->name);
		json_add_amount(object, "size", found->bytes);
		json_add_amount(object, "age", age);
		cJSON_AddBoolToObject(object, "in_use", found->is_in_use);
	}
	return array ? print_json(array, err) : 0;
}

/* Returns whether there is one. To have none is no error, since apply removes an empty stage. */
static int choose(const struct invocation *invocation, unsigned int taken,
		  struct stage_choice *choice, struct error *err)
{
	const text_list *words = &invocation->policy->command;
	const text_list paths = {.items = words->items + 1, .count = words->count - 1};
	struct stat status;

	TRY(stages_choose(invocation->flags[FLAG_NAME].given, &paths, choice, err));
	TRY(check_flags(invocation, taken | 1 << FLAG_NAME, err));
	LIST_EACH(path, paths)
		if (!choice->stage.path && (stat(*path, &status) < 0 || !S_ISDIR(status.st_mode)))
			return error_set(err, ENOENT, "nothing is staged at %s",
					 text_quote(&choice->arena, *path));
	if (!choice->stage.path && !invocation->quiet)
		print_line("nothing is staged here; fortify stage list shows your stages");
	return choice->stage.path != NULL;
}

static bool is_shown(const struct stage_choice *choice, const struct change *change)
{
	return change_is_listed(change) && changes_choose(&choice->paths, change->path);
}

static int print_status_as_json(const struct stage_choice *choice, struct error *err)
{
	cJSON *array = cJSON_CreateArray();

	LIST_EACH(change, choice->changes.all) {
		if (!is_shown(choice, change))
			continue;

		cJSON *object = json_append_object(array);

		json_add_text(object, "status", (char[]){change->letter, 0});
		json_add_text(object, "path", change->path);
		cJSON_AddBoolToObject(
			object, "directory",
			S_ISDIR(change->staged.mode ? change->staged.mode : change->host.mode));
		cJSON_AddBoolToObject(object, "conflict", change->is_conflict);
	}
	return print_json(array, err);
}

static const bool *find_shown(struct stage_choice *choice)
{
	bool *shown = arena_alloc(&choice->arena, choice->changes.all.count + 1);

	for (size_t i = 0; i < choice->changes.all.count; i++)
		shown[i] = is_shown(choice, &choice->changes.all.items[i]);
	return shown;
}

static int show_on_terminal(struct stage_choice *choice, bool with_diff, struct error *err)
{
	AUTO_REVIEW struct review review = stage_review(choice, find_shown(choice), with_diff);

	return stage_show(choice, &review, &review.entries, with_diff, err);
}

static int status(const struct invocation *invocation, const char *operand, struct error *err)
{
	AUTO_STAGE_CHOICE struct stage_choice choice;
	const int is_there = choose(invocation, 1 << FLAG_JSON, &choice, err);

	TRY(is_there);
	if (is_there)
		TRY(stages_look(&choice, err));
	if (invocation->flags[FLAG_JSON].given)
		return print_status_as_json(&choice, err);
	if (isatty(STDOUT_FILENO))
		return show_on_terminal(&choice, false, err);
	LIST_EACH(change, choice.changes.all)
		if (is_shown(&choice, change))
			printf("%c %s\n", change->letter,
			       text_printable(&choice.arena, change->path));
	return 0;
}

static int diff(const struct invocation *invocation, const char *operand, struct error *err)
{
	AUTO_STAGE_CHOICE struct stage_choice choice;
	const int is_there = choose(invocation, 0, &choice, err);

	if (is_there <= 0)
		return is_there;
	TRY(stages_look(&choice, err));
	return isatty(STDOUT_FILENO) ? show_on_terminal(&choice, true, err)
				     : stage_print_patch(&choice, find_shown(&choice), err);
}

struct applying {
	struct arena *arena;
	size_t conflicts;
	struct change_count done;
	struct progress progress;
};

static void say_remark(void *listener, enum apply_remark remark, const struct change *change)
{
	static const char *const words[] = {
		[APPLY_CONFLICT] = "conflict: you have changed it too, so both versions stay",
		[APPLY_UNSYNCED] =
			"not applied: the machine stopped during its run, so it may be damaged",
		[APPLY_MERGED] = "merged with your changes",
		[APPLY_NOT_A_FILE] = "left out, since it is a FIFO or a socket",
		[APPLY_NOT_SETUID] = "applied without its setuid or setgid bit",
		[APPLY_CUT_ACL] = "applied without its ACL's entries for other users and groups",
	};
	struct applying *applying = listener;

	applying->conflicts += remark == APPLY_CONFLICT || remark == APPLY_UNSYNCED;
	print_line(arena_format(applying->arena, "%s: %s%s", change->path, words[remark],
				remark == APPLY_MERGED && !change->base.digest
					? ", each taken against what git's index had"
					: ""));
}

static void say_line(void *listener, const char *line)
{
	print_line(line);
}

static void note_progress(void *listener, const struct change *change)
{
	struct applying *applying = listener;

	applying->progress.done++;
	change_count_add(&applying->done, change);
}

/* Returns how many a rule forbids. Of a directory's, only the first is named. */
static size_t choose_allowed(struct stage_choice *choice, const char **rules, bool *chosen)
{
	const change_list *all = &choice->changes.all;
	size_t refused = 0;

	for (size_t i = 0; i < all->count; i++) {
		const struct change *change = &all->items[i];
		const bool is_asked = changes_choose(&choice->paths, change->path);

		chosen[i] = is_asked && !rules[i];
		if (!rules[i])
			continue;
		for (size_t j = i; j < change->end; j++) {
			if (!all->items[j].letter ||
			    !changes_choose(&choice->paths, all->items[j].path))
				continue;
			refused++;
			print_line(arena_format(
				&choice->arena,
				"%s: not applied, since a run on this stage had a rule for it (%s)",
				change->path, rules[i]));
			break;
		}
		/* What the stage deletes beside a protected path may still go. */
		if (change->staged.mode)
			i = change->end - 1;
	}
	return refused;
}

static int apply(const struct invocation *invocation, const char *operand, struct error *err)
{
	AUTO_STAGE_CHOICE struct stage_choice choice;
	const int is_there =
		choose(invocation, 1 << FLAG_FORCE | 1 << FLAG_INTERACTIVE, &choice, err);
	const char **rules = NULL;

	if (is_there <= 0)
		return is_there;
	TRY(stages_prepare(&choice, &rules, err));

	bool *chosen = arena_alloc(&choice.arena, choice.changes.all.count + 1);
	const size_t refused = choose_allowed(&choice, rules, chosen);

	if (invocation->flags[FLAG_INTERACTIVE].given)
		stage_ask(&choice, chosen);

	struct applying applying = {.arena = &choice.arena, .progress.verb = "applied"};
	const struct apply_request request = {.chosen = chosen,
					      .forces = invocation->flags[FLAG_FORCE].given,
					      .listener = &applying,
					      .remark = say_remark,
					      .tell = say_line,
					      .progress = note_progress};

	LIST_EACH(change, choice.changes.all)
		applying.progress.total +=
			chosen[change - choice.changes.all.items] && change_is_listed(change);
	if (!invocation->quiet)
		progress_start(&applying.progress);

	const int result = stages_apply(&choice, &request, err);

	progress_stop(&applying.progress);
	TRY(result);
	if (!invocation->quiet)
		print_line(arena_format(&choice.arena, "applied %s to %s",
					change_count_describe(&choice.arena, &applying.done),
					choice.stage.directory));
	if (applying.conflicts > 0)
		print_line(
			"fortify stage apply --force PATH takes the stage's version, and fortify stage discard PATH keeps yours");
	return applying.conflicts > 0 || refused > 0 || result > 0;
}

static int discard(const struct invocation *invocation, const char *operand, struct error *err)
{
	AUTO_STAGE_CHOICE struct stage_choice choice;
	const int is_there = choose(invocation, 0, &choice, err);

	return is_there <= 0 ? is_there : stages_discard(&choice, err);
}

const struct command command_stage = {
	.name = "stage",
	.usage = "list | status [PATH...] | diff [PATH...] | apply [PATH...] | discard [PATH...]",
	.summary = "See, apply or discard the writes that --stage has kept aside.",
	.flags = flags,
	.verbs = (const struct verb[]){{.name = "list", .run = list},
				       {.name = "status", .run = status, .takes_paths = true},
				       {.name = "diff", .run = diff, .takes_paths = true},
				       {.name = "apply", .run = apply, .takes_paths = true},
				       {.name = "discard", .run = discard, .takes_paths = true},
				       {0}},
};
