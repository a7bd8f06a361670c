/*
 * Files that are both tracked and protected. When git cannot replace one, it goes on as if it had,
 * and then takes the old text for a change of the user's, which the next `commit -a` would record.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/stall.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/git/index.h"
#include "plan/tree.h"
#include "repo/git.h"

/*
 * A file that cannot be written counts as unchanged if it holds what git has stored before, or is
 * a stand-in of served/passing.c.
 */
#define CLEAN_FILTER                                                                                      \
	"test ! -w %f && (git cat-file -e $(git hash-object --no-filters -- %f) || grep -qx '" GUARD_NOTE \
	"' <%f) && "                                                                                      \
	"git cat-file blob :0:%f 2>/dev/null || cat"

text_list tracked_list_protected(struct arena *arena, const struct facts *facts, bool only_present)
{
	const char *top = git_facts(facts)->top;
	text_list paths = {0};

	LIST_EACH(cover, facts->covers) {
		const char *rest = top && !cover->is_inside ? path_beneath(cover->path, top) : NULL;

		if (rest && *rest && cover->kind == COVER_PROTECT && !beneath_rest(rest, ".git") &&
		    (cover->mode || !only_present))
			LIST_ADD(arena, paths, rest);
	}
	return paths;
}

bool tracked_is_beneath(const struct facts *facts, const char *directory)
{
	const struct git_facts *git = git_facts(facts);
	const char *rest = git->top ? path_beneath(directory, git->top) : NULL;

	LIST_EACH(entry, git->index.picked)
		if (rest && strchr(*entry, ' ') && beneath_rest(strchr(*entry, ' ') + 1, rest))
			return true;
	return false;
}

/* What would end a pattern, or be special in it, becomes a wildcard. */
static const char *pattern_for(struct arena *arena, const char *path)
{
	char *pattern = arena_text(arena, path);

	for (char *special = pattern; (special = strpbrk(special, " \t\r\n*[\\'="));)
		*special = '?';
	return pattern;
}

/* What git would find in it inside. */
static const char *shown_text(struct planner *planner, const struct git_users_file *file)
{
	const mount_list *ops = &planner->plan->spec.mounts;
	const char *inside = file->path ? tree_inside_path(planner->arena, ops, file->path) : NULL;

	LIST_EACH(op, *ops)
		if (op->kind == MOUNT_FILE && text_equal(op->file.original, file->path))
			return arena_copy(planner->arena, op->file.bytes, op->file.size);
	return inside && mount_shown_path(tree_holder(ops, inside)) ? file->text : "";
}

static const char *write_attributes(struct planner *planner, const text_list *paths)
{
	struct arena *arena = planner->arena;
	text_list lines = {0};

	LIST_EACH(path, *paths)
		LIST_ADD(arena, lines,
			 arena_format(arena, "/%1$s filter=fortify\n/%1$s/** filter=fortify\n",
				      pattern_for(arena, *path)));
	LIST_ADD(arena, lines, shown_text(planner, &git_facts(planner->facts)->attributes));
	return text_join(arena, &lines, "");
}

/* One that git cannot remove is not added again, and is not in the way when git comes back. */
static const char *write_excludes(struct planner *planner)
{
	const struct git_facts *git = git_facts(planner->facts);
	struct arena *arena = planner->arena;
	text_list lines = {0};

	LIST_ADD(arena, lines, shown_text(planner, &git->excludes));
	LIST_EACH(entry, git->index.picked)
		if (strchr(*entry, ' '))
			LIST_ADD(arena, lines,
				 arena_format(arena, "/%s",
					      pattern_for(arena, strchr(*entry, ' ') + 1)));
	return text_join(arena, &lines, "\n");
}

/* Where the command's git finds the checkout's own git directory, or NULL. */
static const char *find_inside(struct planner *planner)
{
	const struct git_plan *git = git_plan(planner->plan);
	const char *directory = git_facts(planner->facts)->index.directory;

	if (!directory)
		return NULL;
	for (size_t i = 0; i < git->guards.count; i++) {
		const char *rest = path_beneath(directory, git->guards.items[i].source);

		if (rest)
			return path_join(planner->arena, git->ops.items[i].target, rest);
	}
	return tree_inside_path(planner->arena, &planner->plan->spec.mounts, directory);
}

void tracked_plan(struct planner *planner, const char *origin)
{
	struct arena *arena = planner->arena;
	mount_list *ops = &planner->plan->spec.mounts;
	const char *inside = find_inside(planner);
	const text_list paths = tracked_list_protected(arena, planner->facts, true);
	/* The runtime directory is private even where /run is shared. */
	const char *stem = path_join(arena, planner->plan->runtime_directory, "fortify-git");
	const struct mount_op *holder = tree_holder(ops, stem);

	if (paths.count == 0 || !inside || strpbrk(stem, "'\"\\\n") ||
	    (holder && holder->kind != MOUNT_TMPFS))
		return;

	const char *attributes = write_attributes(planner, &paths);
	const char *excludes = write_excludes(planner);

	planner_file(planner, arena_format(arena, "%sattributes", stem), attributes, origin);
	planner_file(planner, arena_format(arena, "%signore", stem), excludes, origin);
	planner_file(
		planner, arena_format(arena, "%sconfig", stem),
		arena_format(
			arena,
			"[core]\nattributesFile = \"%1$sattributes\"\nexcludesFile = \"%1$signore\"\n"
			"[filter \"fortify\"]\nclean = %2$s\n",
			stem, CLEAN_FILTER),
		origin);
	tree_sort(ops);
	planner_git_setting(planner,
			    arena_format(arena, "includeIf.gitdir:%s.path=%sconfig",
					 pattern_for(arena, inside), stem),
			    origin);
}

/* ENTRY is "ID PATH". */
static bool is_left_behind(const struct repo *repo, int top, const char *entry)
{
	AUTO_CLOSE int file = beneath_open(top, strchr(entry, ' ') + 1, O_RDONLY);
	struct error ignored;

	if (file < 0)
		return errno == ENOENT;

	AUTO_CLOSE int output = fd_from_bytes("", 0);

	if (git_run(repo, GIT_WORDS("hash-object", "--stdin"), file, output, &ignored) < 0 ||
	    lseek(output, 0, SEEK_SET) < 0)
		return false;

	const char *line = fd_read_all(repo->arena, output, 128, NULL);
	const char *id = line ? git_leading_id(repo->arena, line) : NULL;

	return id && !text_after(entry, id) &&
	       git_test(repo, GIT_WORDS("cat-file", "-e", id), &ignored) > 0;
}

/* The entries are as above. */
static void mention_untracked(struct arena *arena, int top, const text_list *before,
			      const text_list *now, text_list *lines)
{
	text_list tracked = {0};
	text_list left = {0};

	LIST_EACH(entry, *now)
		if (strchr(*entry, ' '))
			LIST_ADD(arena, tracked, strchr(*entry, ' ') + 1);
	text_sort(&tracked);
	LIST_EACH(entry, *before) {
		const char *path = strchr(*entry, ' ') ? strchr(*entry, ' ') + 1 : NULL;

		if (path && !text_search(&tracked, path) && beneath_type(top, path))
			LIST_ADD(arena, left, path);
	}
	if (left.count > 0)
		LIST_ADD(
			arena, *lines,
			arena_format(
				arena,
				"git no longer tracks the protected %1$s, and could not remove that; "
				"if it should go, remove it at the checkout's top with: rm -- %1$s",
				text_quote_all(arena, &left)));
}

void tracked_conclude(struct facts *facts, text_list *lines)
{
	struct arena *arena = &facts->arena;
	const struct git_index_facts *before = &git_facts(facts)->index;
	const text_list wanted = tracked_list_protected(arena, facts, false);
	struct git_index now = {0};
	struct stat status;
	struct error err;

	if (!before->directory || wanted.count == 0 || !stall_is_absent(before->directory) ||
	    stat(path_join(arena, before->directory, "index"), &status) < 0 ||
	    memcmp(&status.st_ctim, &before->changed, sizeof(status.st_ctim)) == 0 ||
	    index_read_confined(arena, before->directory, before->uses_sha256, &wanted, &now,
				&err) < 0)
		return;

	AUTO_CLOSE int top = fd_open_exact(git_facts(facts)->top, O_PATH);
	struct repo repo = repo_at(arena, git_common_directory(arena, git_facts(facts)));
	struct git_talk talk = {
		.words = GIT_WORDS("update-index", "--assume-unchanged", "-z", "--stdin"),
		.has_nuls = true};

	mention_untracked(arena, top, &before->picked, &now.picked, lines);
	repo.checkout = path_beneath(before->directory, repo.path);
	LIST_EACH(entry, now.picked)
		if (repo.checkout && strchr(*entry, ' ') && !text_search(&before->picked, *entry) &&
		    is_left_behind(&repo, top, *entry))
			LIST_ADD(arena, talk.input, strchr(*entry, ' ') + 1);
	if (talk.input.count == 0)
		return;

	const char *names = text_quote_all(arena, &talk.input);
	const bool is_marked = git_talk(&repo, talk, NULL, &err) == 0;

	/* The index may have the old file's times, and then git would restore nothing. */
	LIST_ADD(
		arena, *lines,
		arena_format(
			arena,
			"git could not update the protected %s%s; read the change, and take it at the checkout's top with: git update-index --no-assume-unchanged -- %s && rm -f -- %s && git restore -- %s",
			names, is_marked ? ", and now passes that over" : "", names, names, names));
}
