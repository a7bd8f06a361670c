/* What the files on the list may hold. */
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/index.h"
#include "feature/git/list.h"
#include "run/parser.h"

/* Without a HEAD that git takes, it would look for a repository in the work tree itself. */
static const char *judge_head(const char *text)
{
	const size_t digits = strspn(text, "0123456789abcdef");

	return text_after(text, "ref: refs/") ||
			       ((digits == 40 || digits == 64) && text_equal(text + digits, "\n"))
		       ? NULL
		       : "a ref that git could not read";
}

/* Your git enters a submodule whenever it looks at the work tree, and obeys its settings. */
static const char *judge_index(struct arena *arena, const struct git_change *change)
{
	const struct git_index index = index_read(arena, change->wanted, change->uses_sha256, NULL);

	if (index.flaw)
		return arena_format(arena, "an index, since %s", index.flaw);
	if (!change->gitlinks)
		return NULL;
	LIST_EACH(path, index.gitlinks)
		if (!**path || !text_search(change->gitlinks, *path))
			return arena_format(arena, "the new submodule %s",
					    text_quote(arena, *path));
	return index.is_sparse && !text_search(change->gitlinks, "") ? "a sparse index" : NULL;
}

static bool has_line(const char *text, const char *line)
{
	const size_t length = strcspn(line, "\n");

	for (; text && (text = memmem(text, strlen(text), line, length)); text++)
		if (text[-1] == '\n' && text[length] == '\n')
			return true;
	return false;
}

/*
 * A line that runs a command is stored as a comment of the same length, unless the host has it
 * among the TRUSTED lines. Those are NULL for the way back.
 */
static void swap_todo_words(char *text, size_t size, const char *trusted)
{
	static const char *const words[][2] = {{"exec", "#xec"}, {"x ", "#!"}, {"x\t", "#!"}};
	const bool disarms = trusted;

	for (char *line = text; line < text + size; line++) {
		line += strspn(line, " \t");
		for (size_t i = 0; i < COUNT_OF(words); i++)
			if (text_after(line, words[i][!disarms]) &&
			    !(disarms && has_line(trusted + 1, line)))
				memcpy(line, words[i][disarms], strlen(words[i][disarms]));
		line = memchr(line, '\n', (size_t)(text + size - line));
		if (!line)
			return;
	}
}

void list_restore_todo(char *text, size_t size)
{
	swap_todo_words(text, size, NULL);
}

static const char *judge_strategy(struct arena *arena, const char *text)
{
	const text_list lines = text_split(arena, text, "\n");

	LIST_EACH(line, lines)
		if (strchr(*line, '/') &&
		    (!text_after(*line, "\tstrategy-option = ") || strchr(text, '\\')))
			return "a merge strategy that is a path";
	return NULL;
}

/* Others can write a file outside the work tree. */
static const char *judge_apply_options(struct arena *arena, const char *text)
{
	static const char *const known[] = {
		"'-C",	       "'-p",	      "'--whitespace=", "'--ignore-",
		"'--exclude=", "'--include=", "'--directory=",	"'--reject'"};
	const text_list words = text_split(arena, text, " \t\r\n");

	LIST_EACH(word, words) {
		bool is_known = false;

		for (size_t i = 0; i < COUNT_OF(known); i++)
			is_known |= text_after(*word, known[i]) != NULL;
		if (!is_known)
			return arena_format(arena, "the option %s of git am",
					    text_quote(arena, *word));
	}
	return NULL;
}

/* It must lead there by its text alone, whatever links are made later. */
static const char *judge_gitfile(struct arena *arena, const struct git_change *change)
{
	const char *text = text_after(change->wanted.start, "gitdir: ");
	const char *line = text ? text_trim(arena, text, strlen(text), "\n") : "..";
	const char *rest = line;

	while (text_after(rest, "../"))
		rest += strlen("../");

	const char *end = path_clean(
		arena,
		*line == '/' ? line : path_join(arena, path_parent(arena, change->path), line));

	LIST_EACH(directory, change->guarded) {
		const char *within = path_beneath(end, *directory);

		if (within && !strstr(rest, "..") && !strpbrk(rest, "\r\n") &&
		    list_find_directory(arena, within).kind == GIT_REPOSITORY)
			return NULL;
	}
	return "a repository in the place of a submodule";
}

static const char *object_to(struct arena *arena, const struct git_change *change)
{
	const char *text = change->wanted.start;

	if (change->content == CONTENT_INDEX)
		return judge_index(arena, change);
	if (change->content != CONTENT_ANY && strlen(text) != change->wanted.size)
		return arena_format(arena, "a NUL in %s", text_quote(arena, change->path));
	switch (change->content) {
	case CONTENT_HEAD:
	case CONTENT_REF:
		return judge_head(text);
	case CONTENT_STRATEGY:
		return judge_strategy(arena, text);
	case CONTENT_APPLY_OPTIONS:
		return judge_apply_options(arena, text);
	case CONTENT_COMMONDIR:
		return (!*text || text_equal(text, "../..\n")) &&
				       text_equal(
					       beneath_name(beneath_parent(
						       arena, beneath_parent(arena, change->path))),
					       "worktrees")
			       ? NULL
			       : "a commondir that leads to another repository";
	case CONTENT_GITFILE:
		return judge_gitfile(arena, change);
	default:
		return NULL;
	}
}

struct git_verdict list_judge(struct arena *arena, const struct git_change *change)
{
	struct git_verdict verdict = {.objection = object_to(arena, change),
				      .stored = change->wanted};

	if (change->content == CONTENT_SETTINGS) {
		const char *objection = verdict.objection;

		verdict = list_judge_settings(arena, change);
		verdict.objection = objection ? objection : verdict.objection;
	} else if (change->content == CONTENT_TODO) {
		char *text = arena_copy(arena, change->wanted.start, change->wanted.size);

		swap_todo_words(text, change->wanted.size,
				arena_format(arena, "\n%s", change->present));
		verdict.stored.start = text;
	}
	return verdict;
}

static int parse(struct arena *arena, const void *change, void *verdict, struct error *err)
{
	*(struct git_verdict *)verdict = list_judge(arena, change);
	return 0;
}

static void code_verdict(struct codec *codec, void *value)
{
	struct git_verdict *verdict = value;

	codec_text(codec, &verdict->objection);
	codec_blob(codec, &verdict->stored.start, &verdict->stored.size);
	parser_code_texts(codec, &verdict->remotes);
}

int list_judge_confined(struct arena *arena, const struct git_change *change,
			struct git_verdict *verdict, struct error *err)
{
	static const struct parser parser = {.parse = parse, .layout = code_verdict};

	*verdict = (struct git_verdict){.stored = change->wanted};
	if (change->content == CONTENT_ANY)
		return 0;
	/* These are only compared, and there may be thousands. */
	if (change->content == CONTENT_HEAD || change->content == CONTENT_REF)
		return parse(arena, change, verdict, err);
	*verdict = (struct git_verdict){0};
	return parser_run(arena, &parser, NULL, change, verdict, err);
}
