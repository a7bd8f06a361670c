/* What a command can write to a git directory: with FUSE file by file, and without as a tree. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/config.h"
#include "feature/git/disarm.h"
#include "feature/git/index.h"
#include "feature/git/private/private.h"
#include "feature/git/survey.h"
#include "fuzz/tree.h"

#define CHECKOUT TREES "/checkout"
#define PLAIN_SETTINGS "[core]\nbare = false\n"

/* By the list of programs that fortify protects, which is not the list that is under test. */
static bool runs_a_program(const struct gitconfig_entry *entry)
{
	if (gitconfig_matches(entry, "filter.lfs.*"))
		return survey_is_command(entry) && !text_after(entry->value, "git-lfs ");
	if (gitconfig_matches(entry, "submodule.*.update"))
		return *entry->value == '!';
	if (gitconfig_matches(entry, "core.fsmonitor"))
		return !text_equal(entry->value, "false");
	return survey_is_command(entry) || gitconfig_matches(entry, "include*.path") ||
	       gitconfig_matches(entry, "core.hooksPath");
}

static size_t count_programs(struct arena *arena, const char *settings)
{
	const gitconfig_list entries =
		gitconfig_check(arena, settings ? settings : "", &(const char *){NULL});
	size_t count = 0;

	LIST_EACH(entry, entries)
		count += runs_a_program(entry);
	return count;
}

static bool has_command(struct arena *arena, const char *rebase_list)
{
	const text_list lines = text_split(arena, rebase_list ? rebase_list : "", "\n");

	LIST_EACH(line, lines)
		if (fnmatch("@(exec|x)[ \t]*", *line + strspn(*line, " \t"), FNM_EXTMATCH) == 0)
			return true;
	return false;
}

/* The input is a file's name, each kind of contents, and the record of a private copy. */
void fuzz_git_list(const struct input *input)
{
	struct arena *arena = input->arena;
	const text_list words = text_split_nuls(arena, input->bytes, input->size);
	const struct git_guard guard = guard_from_words(arena, &words);
	struct git_change change = {.path = "/top/modules/a/worktrees/b/config",
				    .wanted = {.start = input->bytes, .size = input->size},
				    .base = PLAIN_SETTINGS,
				    .present = PLAIN_SETTINGS "[user]\nname = \\",
				    .gitlinks = &(text_list){0}};

	list_find_directory(arena, input->bytes);
	if (list_find_file(arena, input->bytes).kind > GIT_HOOK &&
	    fnmatch("?(modules/[!/]/)hooks/pre-commit", input->bytes,
		    FNM_EXTMATCH | FNM_CASEFOLD) == 0)
		abort();
	guard_has_rule_beneath(&guard, input->bytes);
	LIST_ADD(arena, change.guarded, "/top");
	LIST_ADD(arena, change.tops, "/top");
	for (change.content = CONTENT_ANY; change.content <= CONTENT_GITFILE; change.content++) {
		const char *stored = list_judge(arena, &change).stored.start;

		if ((change.content == CONTENT_TODO && has_command(arena, stored)) ||
		    (change.content == CONTENT_SETTINGS && count_programs(arena, stored) > 0))
			abort();
	}
}

/* The words are what the command wants, what it has started from, and what the host has now. */
void fuzz_git_settings(const struct input *input)
{
	struct arena *arena = input->arena;
	char *const *words = input_words(input);
	const char *mistake = NULL;

	if (!words[0] || !words[1] || !words[2])
		return;
	/* Git works with no other file of the host's. */
	gitconfig_check(arena, words[2], &mistake);

	struct git_change change = {.path = "config",
				    .content = CONTENT_SETTINGS,
				    .wanted = {.start = words[0], .size = strlen(words[0])},
				    .is_new = words[3],
				    .base = words[1],
				    .present = words[2]};

	LIST_ADD(arena, change.tops, "/top");

	const char *stored = list_judge(arena, &change).stored.start;

	if (mistake)
		return;
	gitconfig_check(arena, stored, &mistake);
	if (mistake || count_programs(arena, stored) > count_programs(arena, change.present))
		abort();
}

static void check_paths(struct arena *arena, const text_list *paths)
{
	LIST_EACH(path, *paths) {
		const char *whole = arena_format(arena, "/%s/", *path);

		if (**path == '/' || strstr(whole, "/../") || strcasestr(whole, "/.git/"))
			abort();
	}
}

void fuzz_git_index(const struct input *input)
{
	const text_list wanted = text_split(input->arena, "a dir", " ");

	for (int uses_sha256 = 0; uses_sha256 < 2; uses_sha256++) {
		const struct git_change change = {
			.content = CONTENT_INDEX,
			.wanted = {.start = input->bytes, .size = input->size},
			.uses_sha256 = uses_sha256,
			.gitlinks = &(text_list){0}};
		const struct git_index index =
			index_read(input->arena, change.wanted, uses_sha256, &wanted);

		if (!index.flaw) {
			check_paths(input->arena, &index.gitlinks);
			check_paths(input->arena, &index.picked);
		}
		if ((index.flaw || index.gitlinks.count > 0 || index.is_sparse) &&
		    !list_judge(input->arena, &change).objection)
			abort();
	}
}

/* Unlike fortify, git follows links. */
static const char *read_as_git(struct arena *arena, const char *directory, const char *path)
{
	const char *whole = path_join(arena, directory, path);
	struct stat status;

	return stat(whole, &status) == 0 && S_ISREG(status.st_mode)
		       ? fd_read_file(arena, whole, LARGEST_GIT_FILE, NULL)
		       : NULL;
}

static void check_git_directory(struct arena *arena, const char *path, bool has_own_settings)
{
	if (faccessat(AT_FDCWD, path_join(arena, path, "hooks/pre-commit"), X_OK, 0) == 0 &&
	    read_as_git(arena, path, "hooks/pre-commit"))
		abort();
	if (has_command(arena, read_as_git(arena, path, "rebase-merge/git-rebase-todo")) ||
	    (has_own_settings && count_programs(arena, read_as_git(arena, path, "config")) > 0))
		abort();
}

/* A private copy. Its top's settings are not for the host, which gets them merged into its own. */
void fuzz_git_copy(const struct input *input)
{
	static const char first[] = "fHEAD\0ref: refs/heads/main\n\0fconfig\0" PLAIN_SETTINGS
				    "\0dobjects\0\0drefs\0\0dhooks\0";
	const struct input start = {.arena = input->arena, .bytes = first, .size = sizeof(first)};
	AUTO_CLOSE int base = tree_make(&start, TREES "/base");
	AUTO_CLOSE int own = tree_make(input, TREES "/own");
	struct private_run run = {.arena = input->arena,
				  .guard.source = CHECKOUT "/.git",
				  .kept_path = TREES "/kept",
				  .base = base,
				  .own = own,
				  .lines = &(text_list){0}};
	struct error err;

	LIST_ADD(input->arena, run.guard.own, "");
	if (private_sift(&run, &(text_list){0}, &err) == 0) {
		check_git_directory(input->arena, TREES "/own", false);
		check_git_directory(input->arena, TREES "/own/modules/a", true);
	}
	trees_remove();
}

/* A repository that the command has made in the checkout. */
void fuzz_git_nested(const struct input *input)
{
	AUTO_CLOSE int git_directory = tree_make(input, CHECKOUT "/.git");
	struct disarming job = {.arena = input->arena};

	disarm_place(&job, CHECKOUT "/.git");
	if (job.failed.count == 0) {
		check_git_directory(input->arena, CHECKOUT "/.git", true);
		check_git_directory(input->arena, CHECKOUT "/.git/modules/a", true);
	}
	disarm_tell(&job, CHECKOUT, &(text_list){0});
	trees_remove();
}
