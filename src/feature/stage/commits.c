#include "feature/stage/commits.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/stage/views.h"

#define ROOT ".git"

enum {
	MOST_BRANCHES = 100
};

/* A NUL makes no file binary; only these names do. */
static const char attributes[] = "* diff\n"
				 "*.png -diff\n*.jpg -diff\n*.jpeg -diff\n*.gif -diff\n"
				 "*.webp -diff\n*.ico -diff\n*.pdf -diff\n*.woff -diff\n"
				 "*.woff2 -diff\n*.ttf -diff\n*.zip -diff\n*.gz -diff\n";

struct reader {
	struct arena *arena;
	struct views *views;
	struct commits *commits;
	struct repo_state host; /* Empty if it cannot be read. */
	text_list known;	/* "^ID" for each ref of the base. */
	text_list shown;	/* The names of the refs. */
	bool index_is_committed;
	struct error err;
};

/* Those of TIP that OTHER lacks, or without one the whole base. */
static struct git_talk log_of(struct reader *reader, const char *tip, const char *other)
{
	struct git_talk talk = {0};

	LIST_ADD(reader->arena, talk.input, tip);
	if (repo_value_is_id(other))
		LIST_ADD(reader->arena, talk.input, arena_format(reader->arena, "^%s", other));
	else
		LIST_EACH(id, reader->known)
			LIST_ADD(reader->arena, talk.input, *id);
	return talk;
}

static int list_commits(struct reader *reader, const char *tip, const char *other, text_list *lines)
{
	text_list said = {0};

	if (!repo_value_is_id(tip))
		return 0;

	struct git_talk talk = log_of(reader, tip, other);

	talk.words = GIT_WORDS("log", "--format=%h %s", "--stdin");
	TRY(git_talk(&reader->views->staged.repo, talk, &said, &reader->err));
	LIST_EACH(line, said)
		LIST_ADD(reader->arena, *lines, arena_text(reader->arena, *line));
	return 0;
}

/* Without -m, what a merge itself changes would not show. */
static int add_patches(struct reader *reader, const char *tip, const char *other)
{
	const struct git_talk talk = log_of(reader, tip, other);
	const char *lines = text_join(reader->arena, &talk.input, "\n");
	AUTO_CLOSE int input = fd_from_bytes(lines, strlen(lines));

	return git_run(
		&reader->views->staged.repo,
		GIT_WORDS("log", "--patch", "-m", "--root", "--reverse", "--no-renames", "--stdin"),
		input, reader->commits->patches, &reader->err);
}

static int read_branch(struct reader *reader, const char *name, const char *old, const char *new)
{
	struct branch branch = {
		.name = arena_text(reader->arena, name), .is_made = !old, .is_deleted = !new};

	if (reader->commits->branches.count == MOST_BRANCHES)
		return error_set(&reader->err, E2BIG, "over %d refs have changed", MOST_BRANCHES);
	TRY(list_commits(reader, new, old, &branch.gained));
	if (repo_value_is_id(new))
		TRY(list_commits(reader, old, new, &branch.lost));
	LIST_ADD(reader->arena, reader->commits->branches, branch);
	return reader->commits->patches >= 0 && branch.gained.count ? add_patches(reader, new, old)
								    : 0;
}

static int read_checkout(struct reader *reader)
{
	const struct repo_state *staged = &reader->views->staged;
	const struct checkout *checkout = repo_checkout_of(staged, "");
	const struct checkout_value old = repo_checkout_parse(
		reader->arena,
		repo_value_of(&reader->views->base.values, repo_checkout_key(reader->arena, "")));

	if (!checkout)
		return 0;
	reader->index_is_committed = repo_checkout_is_clean(staged, checkout, &reader->err) == 1;
	if (!text_equal(checkout->value.branch, "-") ||
	    text_equal(checkout->value.commit, old.commit))
		return 0;
	LIST_ADD(reader->arena, reader->shown, "HEAD");
	return read_branch(reader, "a detached HEAD",
			   text_equal(old.branch, "-") ? old.commit : "-", checkout->value.commit);
}

/* What a fetch has brought is not the command's work. */
static int read_refs(struct reader *reader)
{
	const repo_values *staged = &reader->views->staged.values;
	const repo_values *base = &reader->views->base.values;
	const text_list keys = repo_keys_of(reader->arena, staged, base);

	LIST_EACH(each, *base)
		if (repo_value_is_id(each->value))
			LIST_ADD(reader->arena, reader->known,
				 arena_format(reader->arena, "^%s", each->value));
	LIST_EACH(key, keys) {
		const char *old = repo_value_of(base, *key);
		const char *new = repo_value_of(staged, *key);
		const char *branch = text_after(*key, "refs/heads/");

		if (!text_after(*key, "refs/") || text_after(*key, "refs/remotes/") ||
		    repo_values_agree(old, new))
			continue;
		if (branch)
			LIST_ADD(reader->arena, reader->shown, arena_text(reader->arena, *key));
		TRY(read_branch(reader, branch ? branch : *key, old, new));

		const char *yours = repo_value_of(&reader->host.values, *key);

		reader->commits->branches.items[reader->commits->branches.count - 1].is_contested =
			yours && !text_equal(yours, old) && !text_equal(yours, new) &&
			!text_equal(old, VALUE_UNKNOWN);
	}
	return read_checkout(reader);
}

static int read_commits(struct reader *reader, const struct changes *changes, bool with_patches)
{
	struct repo_copy *copy = &reader->views->staged_copy;

	TRY(views_open(changes->stage, ROOT, baselines_find(&changes->baselines, ROOT), NULL,
		       reader->views, &reader->err));

	AUTO_CLOSE int rules = repo_copy_create(copy, "info/attributes");

	if (with_patches)
		reader->commits->patches = repo_copy_create(copy, "patches");
	if ((with_patches && reader->commits->patches < 0) ||
	    fd_write_all(rules, attributes, strlen(attributes)) < 0)
		return error_errno(&reader->err, "cannot write to %s", copy->repo.path);
	views_read_host(reader->arena, changes->stage, ROOT, &reader->host, &reader->err);
	return read_refs(reader);
}

static bool is_like(const char *path, const char *pattern)
{
	return fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

static bool comes_with_a_commit(const struct reader *reader, const struct change *change)
{
	const char *path = text_after(change->path, ROOT "/");

	if (!path || !change->letter || (change->staged.mode && !S_ISREG(change->staged.mode)))
		return false;
	if (is_like(path, "reftable/*.ref") || text_find(&reader->shown, path))
		return true;
	return change->staged.mode &&
	       ((text_equal(path, "index") && reader->index_is_committed) ||
		(change->letter == 'A' && is_like(path, "objects/[0-9a-f][0-9a-f]/[0-9a-f]*")) ||
		is_like(path, "@(COMMIT_EDITMSG|ORIG_HEAD|AUTO_MERGE|reftable/tables.list)") ||
		is_like(path, "logs/@(HEAD|refs/heads/*)"));
}

static bool has_changed_refs(const struct changes *changes)
{
	LIST_EACH(change, changes->all)
		if (change->letter && change->part == PART_REFS &&
		    !change->repository->is_deleted && text_equal(change->repository->root, ROOT))
			return true;
	return false;
}

void commits_find(struct arena *arena, const struct changes *changes, bool with_patches,
		  struct commits *commits, bool *explained)
{
	AUTO_VIEWS struct views views = {0};
	struct reader reader = {.arena = arena, .views = &views, .commits = commits};

	*commits = (struct commits){.patches = -1};
	if (has_changed_refs(changes) && read_commits(&reader, changes, with_patches) < 0) {
		fd_close(&commits->patches);
		*commits = (struct commits){.patches = -1,
					    .trouble = arena_text(arena, reader.err.text)};
	}
	for (size_t i = 0; commits->branches.count > 0 && i < changes->all.count; i++)
		explained[i] = comes_with_a_commit(&reader, &changes->all.items[i]);
}
