/* fortify stage diff, for a person or for `git apply`. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/stage_parts.h"
#include "feature/stage/patch.h"

enum {
	SAMPLE = 8000,
	MOST_NAMED = 5,
};

/* Reads git's output. At the end, SIZE is -1. */
struct lines {
	FILE *file;
	char *text;
	size_t capacity;
	ssize_t size;
};

#define AUTO_LINES __attribute__((cleanup(lines_close)))

static void lines_close(struct lines *lines)
{
	if (lines->file)
		fclose(lines->file);
	free(lines->text);
}

static int lines_next(struct lines *lines, struct error *err)
{
	lines->size = getline(&lines->text, &lines->capacity, lines->file);
	if (lines->size < 0 && !feof(lines->file))
		return error_errno(err, "cannot read git's output");
	if (lines->size > 0 && lines->text[lines->size - 1] == '\n')
		lines->text[--lines->size] = '\0';
	return 0;
}

static int lines_open(int fd, struct lines *lines, struct error *err)
{
	lseek(fd, 0, SEEK_SET);
	lines->size = -1;
	lines->file = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
	return lines->file ? lines_next(lines, err) : error_errno(err, "cannot read git's output");
}

/* Git starts each line of a file or of a message with a character of its own. */
static void show_line(const struct screen *screen, const struct lines *lines)
{
	const char first = lines->text[0];

	screen_bytes(screen,
		     first == '+'   ? COLOUR_GREEN
		     : first == '-' ? COLOUR_RED
		     : first == '@' ? COLOUR_CYAN
		     : first == ' ' ? COLOUR_NONE
				    : COLOUR_BOLD,
		     lines->text, (size_t)lines->size);
}

/* A NUL is not enough, since a shell runs such a script: a third of its start must be unreadable.
 */
static bool looks_binary(int top, const char *path, const struct version *side)
{
	if (!S_ISREG(side->mode))
		return !S_ISLNK(side->mode);

	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int file = beneath_open(top, path, O_RDONLY);
	char start[SAMPLE + 1] = "";
	const ssize_t size = read(file, start, SAMPLE);

	if (size <= 0 || text_after(start, "#!") || !memchr(start, '\0', (size_t)size))
		return size == 0;
	for (ssize_t i = 0; i < size; i++)
		start[i] = (char)(!start[i] ? '\1' : strchr("\t\r\n", start[i]) ? ' ' : start[i]);
	return strlen(text_printable(&arena, start)) >= 2 * (size_t)size;
}

/* NULL if its contents are shown. */
static const char *why_unshown(struct arena *arena, const struct stage_choice *choice,
			       const struct review_entry *entry)
{
	const struct change *change = entry->change;
	const int64_t size = patch_size(change);

	if (size > PATCH_LARGEST_TEXT)
		return arena_format(arena, "Not shown: it has %s, and the limit is %d MiB.",
				    print_format_size(arena, size), PATCH_LARGEST_TEXT >> 20);
	if (size == 0 || text_find(&choice->paths, change->path) ||
	    (entry->risk > RISK_EXECUTABLE && entry->risk != RISK_GIT_HISTORY) ||
	    !looks_binary(choice->changes.upper, change->path, &change->staged) ||
	    !looks_binary(changes_lower(&choice->changes, change), change->path, &change->host))
		return NULL;
	return arena_format(arena, "Binary, %s; %s shows its bytes", print_format_size(arena, size),
			    stage_command_for(arena, &choice->stage, change->path));
}

/* Those of the file with this INDEX, if it is the next. Git's heading names only that number. */
static int show_hunks(const struct screen *screen, struct lines *lines, int index,
		      struct error *err)
{
	static const char heading[] = "diff --git a/";
	const char *number = lines->size < 0 ? NULL : text_after(lines->text, heading);

	if (!number || strtol(number, NULL, 10) != index)
		return 0;
	for (bool is_in_hunk = false;;) {
		TRY(lines_next(lines, err));
		if (lines->size < 0 || text_after(lines->text, heading))
			return 0;
		is_in_hunk |= lines->text[0] == '@';
		if (is_in_hunk)
			show_line(screen, lines);
	}
}

static int show_commits(const struct screen *screen, int patches, struct error *err)
{
	AUTO_LINES struct lines lines = {0};

	TRY(lines_open(patches, &lines, err));
	screen_gap(screen);
	screen_line(screen, COLOUR_BOLD, "What the commits hold, which may differ from the files:");
	while (lines.size >= 0 && !ferror(screen->out)) {
		show_line(screen, &lines);
		TRY(lines_next(&lines, err));
	}
	return 0;
}

int stage_show_diff(const struct screen *screen, const struct stage_choice *choice,
		    const struct review *review, const entry_list *entries, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct change **compared = arena_alloc(&arena, entries->count * sizeof(void *));
	const char **reasons = arena_alloc(&arena, entries->count * sizeof(*reasons));
	size_t count = 0;

	for (; count < entries->count && entries->items[count]->kind < ENTRY_SUMMARY; count++) {
		reasons[count] = why_unshown(&arena, choice, entries->items[count]);
		compared[count] = reasons[count] ? NULL : entries->items[count]->change;
	}
	for (size_t done = 0; done < count && fflush(screen->out) == 0 && !ferror(screen->out);) {
		AUTO_CLOSE int patch = -1;
		AUTO_LINES struct lines lines = {0};
		const int taken = patch_make(&choice->changes, compared + done, count - done,
					     PATCH_TO_READ, &patch, err);

		TRY(taken);
		TRY(lines_open(patch, &lines, err));
		for (int i = 0; i < taken; i++, done++) {
			screen_gap(screen);
			stage_show_entry(screen, review, entries->items[done]);
			if (reasons[done])
				screen_line(screen, COLOUR_BOLD, "%s", reasons[done]);
			TRY(show_hunks(screen, &lines, i, err));
		}
	}
	return entries->items[entries->count - 1]->kind == ENTRY_COMMITS
		       ? show_commits(screen, review->commits.patches, err)
		       : 0;
}

enum omission {
	OMISSION_NONE,
	OMISSION_TOO_LARGE,
	OMISSION_GIT,
	OMISSION_NOT_A_FILE,
	OMISSION_MODE,
	OMISSION_COUNT,
};

static enum omission omission_of(const struct change *change)
{
	if (patch_refuses(change))
		return OMISSION_GIT;
	if (!patch_holds(&change->staged) && !patch_holds(&change->host))
		return OMISSION_NOT_A_FILE;
	if (patch_size(change) > PATCH_LARGEST_FILE)
		return OMISSION_TOO_LARGE;
	if (change->staged.mode && !patch_holds(&change->staged) && !S_ISDIR(change->staged.mode))
		return OMISSION_NOT_A_FILE;

	const mode_t changed = (change->staged.mode ^ change->host.mode) & ALLPERMS;

	return change->letter == 'M' && changed &&
			       (!(changed & S_IXUSR) ||
				changed & ~(mode_t)(S_IXUSR | S_IXGRP | S_IXOTH))
		       ? OMISSION_MODE
		       : OMISSION_NONE;
}

static void say_omitted(struct arena *arena, enum omission omission, text_list paths)
{
	static const char *const words[] = {
		[OMISSION_TOO_LARGE] = "files of over 64 MiB",
		[OMISSION_GIT] = "git's own files, which git apply refuses",
		[OMISSION_NOT_A_FILE] = "directories as such, FIFOs and sockets",
		[OMISSION_MODE] = "modes, apart from whether a file is executable",
	};
	const size_t more = paths.count > MOST_NAMED ? paths.count - MOST_NAMED : 0;

	paths.count -= more;
	if (paths.count > 0)
		print_line(arena_format(arena, "the patch leaves out %s: %s%s", words[omission],
					text_quote_all(arena, &paths),
					more ? arena_format(arena, " and %zu more", more) : ""));
}

int stage_print_patch(struct stage_choice *choice, const bool *shown, struct error *err)
{
	struct arena *arena = &choice->arena;
	LIST(const struct change *) compared = {0};
	text_list omitted[OMISSION_COUNT] = {0};

	LIST_EACH(change, choice->changes.all) {
		if (!shown[change - choice->changes.all.items])
			continue;

		const enum omission omission = omission_of(change);

		if (omission)
			LIST_ADD(arena, omitted[omission], change->path);
		if (omission != OMISSION_GIT && omission != OMISSION_TOO_LARGE)
			LIST_ADD(arena, compared, change);
		if (change->is_conflict)
			print_line(arena_format(
				arena, "%s: conflict: the patch would undo your own change too",
				change->path));
	}
	for (enum omission omission = OMISSION_NONE + 1; omission < OMISSION_COUNT; omission++)
		say_omitted(arena, omission, omitted[omission]);
	for (size_t done = 0; done < compared.count;) {
		AUTO_CLOSE int patch = -1;
		const int taken = patch_make(&choice->changes, compared.items + done,
					     compared.count - done, PATCH_TO_APPLY, &patch, err);

		TRY(taken);
		if (fd_copy(patch, STDOUT_FILENO) < 0)
			return error_errno(err, "cannot write to standard output");
		done += (size_t)taken;
	}
	return omitted[OMISSION_TOO_LARGE].count > 0;
}
