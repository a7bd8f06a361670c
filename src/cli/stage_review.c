/* The list of a stage's changes, as a person reads it. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/stage_parts.h"
#include "policy/builtin.h"

/* The built-in profile, whatever the user has put in its place. */
static text_list find_tool_settings(struct arena *arena)
{
	text_list patterns = {0};
	struct error ignored;

	for (const struct builtin_profile *profile = builtin_profiles; profile->name; profile++) {
		AUTO_JSON cJSON *object = NULL;

		if (text_equal(profile->name, "dev") &&
		    json_parse(profile->text, strlen(profile->text), &object, &ignored) == 0)
			json_get_texts(arena, object, "protect-existing", &patterns, &ignored);
	}
	return patterns;
}

struct review stage_review(struct stage_choice *choice, const bool *shown, bool with_patches)
{
	const struct review_request request = {.shown = shown,
					       .tool_settings = find_tool_settings(&choice->arena),
					       .is_in_full = !changes_choose(&choice->paths, ""),
					       .with_patches = with_patches};

	return review_make(&choice->changes, &request);
}

const char *stage_command_for(struct arena *arena, const struct stage *stage, const char *path)
{
	char here[PATH_MAX];
	const char *word = !text_equal(getcwd(here, sizeof(here)), stage->directory)
				   ? path_join(arena, stage->directory, path)
			   : strchr("-~", *path) ? path_join(arena, ".", path)
						 : path;

	return arena_format(arena, "fortify stage diff%s %s", stage_name_flag(arena, stage),
			    text_quote(arena, word));
}

static const char *name_type(mode_t mode)
{
	return S_ISREG(mode)	? "file"
	       : S_ISDIR(mode)	? "directory"
	       : S_ISLNK(mode)	? "link"
	       : S_ISFIFO(mode) ? "FIFO"
	       : S_ISSOCK(mode) ? "socket"
				: "device";
}

/* What the letter and a diff of the contents do not tell. */
static void note_attributes(struct arena *arena, const struct change *change, text_list *notes)
{
	const struct version *staged = &change->staged;
	const struct version *host = &change->host;
	const mode_t mode = staged->mode & ALLPERMS;

	if (change->letter == 'T')
		LIST_ADD(arena, *notes,
			 arena_format(arena, "was a %s, now a %s", name_type(host->mode),
				      name_type(staged->mode)));
	if (!staged->mode || S_ISLNK(staged->mode))
		return;
	if (!S_ISREG(staged->mode) && !S_ISDIR(staged->mode))
		LIST_ADD(arena, *notes,
			 arena_format(arena, "a %s, which apply leaves out",
				      name_type(staged->mode)));
	else if (change->letter == 'M' && staged->mode != host->mode)
		LIST_ADD(arena, *notes,
			 arena_format(arena, "mode %03o, was %03o", mode, host->mode & ALLPERMS));
	else if (change->letter != 'M' && (mode & (S_IWOTH | S_ISUID) || !(mode & S_IRUSR)))
		LIST_ADD(arena, *notes, arena_format(arena, "mode %03o", mode));
	if (change->letter == 'M' && geteuid() == 0 &&
	    (staged->owner != host->owner || staged->group != host->group))
		LIST_ADD(arena, *notes,
			 arena_format(arena, "owner %u:%u, was %u:%u", staged->owner, staged->group,
				      host->owner, host->group));
}

static void show_change(const struct screen *screen, const struct changes *changes,
			const struct review_entry *entry)
{
	static const char *const risks[] = {
		[RISK_EXECUTABLE] = "executable",
		[RISK_BUILD] = "a build runs it",
		[RISK_CI] = "CI runs it",
		[RISK_TOOL_SETTINGS] = "a tool obeys it",
		[RISK_GIT_HISTORY] = "it can change git's history",
		[RISK_GIT_SETTINGS] = "git runs or obeys it",
	};
	AUTO_ARENA struct arena arena = {0};
	const struct change *change = entry->change;
	const mode_t mode = change->staged.mode ? change->staged.mode : change->host.mode;
	const char *target = S_ISLNK(change->staged.mode)
				     ? beneath_read_link(&arena, changes->upper, change->path)
				     : NULL;
	text_list notes = {0};

	if (change->is_unsynced)
		LIST_ADD(&arena, notes, "a power cut may have damaged it");
	else if (change->is_conflict)
		LIST_ADD(&arena, notes, "conflict: you have changed it too");
	if (change->merged)
		LIST_ADD(&arena, notes, "merged with your changes");
	if (entry->risk)
		LIST_ADD(&arena, notes, risks[entry->risk]);
	note_attributes(&arena, change, &notes);
	if (target)
		LIST_ADD(&arena, notes,
			 arena_format(&arena, "link to %s", text_quote(&arena, target)));
	/* The quotes keep a name from passing for a note. */
	screen_line(screen,
		    change->letter == 'A'   ? COLOUR_GREEN
		    : change->letter == 'D' ? COLOUR_RED
					    : COLOUR_YELLOW,
		    "%c %s%s%s", change->letter, text_quote(&arena, change->path),
		    S_ISDIR(mode) ? "/" : "",
		    notes.count ? arena_format(&arena, "  (%s)", text_join(&arena, &notes, "; "))
				: "");
}

static void show_summary(const struct screen *screen, const struct stage *stage,
			 const struct review_entry *entry)
{
	AUTO_ARENA struct arena arena = {0};
	const struct change *directory = entry->change;
	const size_t counts[] = {entry->added, entry->modified, entry->deleted, entry->risky};
	static const char *const words[] = {"added", "modified", "deleted", "that tools would run"};
	text_list parts = {0};

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (counts[i])
			LIST_ADD(&arena, parts,
				 arena_format(&arena, "%zu %s", counts[i], words[i]));
	if (entry->bytes)
		LIST_ADD(&arena, parts, print_format_size(&arena, entry->bytes));
	screen_line(screen, COLOUR_CYAN, "%c %s/  (%s)",
		    directory->is_implied ? directory->letter : 'M',
		    text_quote(&arena, directory->path), text_join(&arena, &parts, ", "));
	screen_line(screen, COLOUR_NONE, "  %s shows them",
		    stage_command_for(&arena, stage, directory->path));
}

static const char *describe_branch(const struct branch *branch)
{
	if (branch->is_contested)
		return ", which you have moved too";
	if (branch->is_deleted)
		return ", which is deleted";
	return branch->is_made && branch->gained.count == 0 ? ", which is new" : "";
}

static void show_commits(const struct screen *screen, const struct review *review,
			 const struct review_entry *entry)
{
	AUTO_ARENA struct arena arena = {0};

	LIST_EACH(branch, review->commits.branches) {
		screen_line(screen, COLOUR_CYAN, "On %s%s:", branch->name, describe_branch(branch));
		LIST_EACH(line, branch->gained)
			screen_line(screen, COLOUR_GREEN, "  new %s", *line);
		LIST_EACH(line, branch->lost)
			screen_line(screen, COLOUR_RED, "  dropped %s", *line);
	}
	screen_line(screen, COLOUR_NONE, "These stand for %zu files; %s shows them",
		    entry->added + entry->modified,
		    stage_command_for(&arena, review->changes->stage, ".git"));
}

void stage_show_entry(const struct screen *screen, const struct review *review,
		      const struct review_entry *entry)
{
	if (entry->kind == ENTRY_COMMITS)
		show_commits(screen, review, entry);
	else if (entry->kind == ENTRY_SUMMARY)
		show_summary(screen, review->changes->stage, entry);
	else
		show_change(screen, review->changes, entry);
}

static void show_list(const struct screen *screen, const struct review *review,
		      const entry_list *entries)
{
	static const char *const headings[] = {
		[ENTRY_RISKY] = "Read these first, since tools on the host would run or obey them:",
		[ENTRY_PLAIN] = "Changes:",
		[ENTRY_SUMMARY] = "Large directories:",
		[ENTRY_COMMITS] = "Commits:",
	};

	LIST_EACH(entry, *entries) {
		const bool is_first = entry == entries->items;

		if (is_first || entry[-1]->kind != (*entry)->kind) {
			if (!is_first)
				screen_gap(screen);
			screen_line(screen, COLOUR_BOLD, "%s", headings[(*entry)->kind]);
		}
		stage_show_entry(screen, review, *entry);
	}
	if (review->commits.trouble) {
		screen_gap(screen);
		screen_line(screen, COLOUR_BOLD, "The commits cannot be shown: %s",
			    review->commits.trouble);
	}
}

int stage_show(const struct stage_choice *choice, const struct review *review,
	       const entry_list *entries, bool with_diff, struct error *err)
{
	if (entries->count == 0)
		return 0;

	struct screen screen = screen_open();

	show_list(&screen, review, entries);

	const int result = with_diff ? stage_show_diff(&screen, choice, review, entries, err) : 0;

	/* In a pager, the error itself shows only afterwards. */
	if (result < 0)
		screen_line(&screen, COLOUR_BOLD, "The diff is not complete.");
	TRY(screen_close(&screen, err));
	return result;
}
