/* Git gets copies of the stage's objects, so that no link, FIFO or alternate there can lead it. */
#include "stage/commits.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "stage/scratch_git.h"

#define HEX_DIGITS "0123456789abcdef"
#define LOOSE_OBJECT ".git/objects/[0-9a-f][0-9a-f]/[0-9a-f]*"

enum {
	SHA1_DIGITS = 40,
	SHA256_DIGITS = 64,
	MOST_BRANCHES = 100,
	MOST_COPIED = 256 << 20,
	LONGEST_LOG = 16 << 20,
};

/* A NUL makes no file binary; only these names do. */
static const char attributes[] = "* diff\n"
				 "*.png -diff\n*.jpg -diff\n*.jpeg -diff\n*.gif -diff\n"
				 "*.webp -diff\n*.ico -diff\n*.pdf -diff\n*.woff -diff\n"
				 "*.woff2 -diff\n*.ttf -diff\n*.zip -diff\n*.gz -diff\n";

struct tip {
	const struct change *change;
	const char *id;
	bool has_moved;
};

struct reader {
	struct arena *arena;
	const struct changes *changes;
	struct scratch_git *git;
	struct commits *commits;
	LIST(struct tip) tips;
	const struct change *index;
	bool index_is_committed;
	struct error err;
};

static bool is_file_like(const struct change *change, const char *pattern)
{
	return (change->letter == 'A' || change->letter == 'M') && S_ISREG(change->staged.mode) &&
	       text_after(change->path, ".git/") &&
	       fnmatch(pattern, change->path, FNM_EXTMATCH) == 0;
}

/* The object's ID that is all that FD holds, or NULL. */
static const char *read_id(struct arena *arena, int fd)
{
	char text[SHA256_DIGITS + 3] = "";
	const ssize_t size = pread(fd, text, sizeof(text) - 1, 0);
	const size_t digits = strspn(text, HEX_DIGITS);

	return (digits == SHA1_DIGITS || digits == SHA256_DIGITS) && size == (ssize_t)digits + 1 &&
			       text[digits] == '\n'
		       ? arena_copy(arena, text, digits)
		       : NULL;
}

static void find_tips(struct reader *reader)
{
	LIST_EACH(change, reader->changes->all) {
		if (reader->tips.count == MOST_BRANCHES ||
		    !is_file_like(change, ".git/@(HEAD|refs/heads/*)"))
			continue;

		AUTO_CLOSE int file = beneath_open(reader->changes->upper, change->path, O_RDONLY);
		const char *id = read_id(reader->arena, file);

		if (id)
			LIST_ADD(reader->arena, reader->tips, (struct tip){change, id});
	}
}

/* Lends it the host's objects and refs, of which a new repository has none. */
static int borrow_from_host(struct reader *reader)
{
	static const char *const names[] = {"refs", "packed-refs", "shallow"};
	struct scratch_git *git = reader->git;
	AUTO_CLOSE int refs = beneath_open(reader->changes->host, ".git/refs", O_PATH);
	AUTO_CLOSE int rules = scratch_git_create(git, "info/attributes");

	TRY(fd_write_all(rules, attributes, strlen(attributes)));
	if (refs < 0)
		return 0;

	AUTO_CLOSE int alternates = scratch_git_create(git, "objects/info/alternates");

	TRY(symlinkat(arena_format(reader->arena, "%s/.git", reader->changes->stage->directory),
		      git->directory, "host"));
	TRY(unlinkat(git->directory, "refs", AT_REMOVEDIR));
	for (size_t i = 0; i < COUNT_OF(names); i++)
		TRY(symlinkat(arena_format(reader->arena, "host/%s", names[i]), git->directory,
			      names[i]));
	return dprintf(alternates, "../host/objects\n");
}

static int copy_from_stage(struct reader *reader)
{
	int64_t room = MOST_COPIED;

	LIST_EACH(change, reader->changes->all) {
		if (is_file_like(change, ".git/index"))
			reader->index = change;
		else if (change->letter != 'A' ||
			 !is_file_like(change,
				       "@(" LOOSE_OBJECT "|.git/objects/pack/*.@(pack|idx))"))
			continue;
		room -= change->staged.size;
		if (room < 0)
			return error_set(&reader->err, EFBIG, "the new objects are over %d MiB",
					 MOST_COPIED >> 20);

		AUTO_CLOSE int from = beneath_open(reader->changes->upper, change->path, O_RDONLY);
		AUTO_CLOSE int to =
			scratch_git_create(reader->git, text_after(change->path, ".git/"));

		if (from < 0 || to < 0 || sendfile(to, from, NULL, (size_t)change->staged.size) < 0)
			return error_errno(&reader->err, "cannot copy %s", change->path);
	}
	return 0;
}

/* What the host has for this ref, or NULL. */
static const char *find_old_id(struct reader *reader, const char *ref)
{
	if (text_equal(ref, "HEAD")) {
		AUTO_CLOSE int head = beneath_open(reader->changes->host, ".git/HEAD", O_RDONLY);

		return read_id(reader->arena, head);
	}

	AUTO_CLOSE int said = fd_from_bytes("", 0);

	scratch_git_run(reader->git, (const char *[]){"show-ref", "--verify", "--hash", ref, NULL},
			-1, said, &reader->err);
	return read_id(reader->arena, said);
}

static int list_commits(struct reader *reader, const char *tip, const char *but, text_list *lines)
{
	AUTO_CLOSE int said = fd_from_bytes("", 0);

	TRY(scratch_git_run(
		reader->git,
		(const char *[]){"log", "--format=%h %s", tip, "--not", but, "--", NULL}, -1, said,
		&reader->err));
	lseek(said, 0, SEEK_SET);

	size_t size = 0;
	char *text = fd_read_all(reader->arena, said, LONGEST_LOG, &size);

	if (!text)
		return error_errno(&reader->err, "cannot read git's log");
	if (strlen(text) != size)
		return error_set(&reader->err, EINVAL, "a commit's message has a NUL");
	*lines = text_split(reader->arena, text, "\n");
	return 0;
}

static int read_branch(struct reader *reader, struct tip *tip)
{
	const char *ref = text_after(tip->change->path, ".git/");
	const char *old = find_old_id(reader, ref);
	const char *known = old ? old : "--all";
	const char *short_name = text_after(ref, "refs/heads/");
	struct branch branch = {short_name ? short_name : "a detached HEAD"};
	struct commits *commits = reader->commits;

	TRY(list_commits(reader, tip->id, known, &branch.gained));
	if (old)
		TRY(list_commits(reader, old, tip->id, &branch.lost));
	if (branch.gained.count + branch.lost.count == 0)
		return 0;
	tip->has_moved = true;
	LIST_ADD(reader->arena, commits->branches, branch);
	if (reader->index && !reader->index_is_committed)
		reader->index_is_committed =
			scratch_git_run(reader->git,
					(const char *[]){"diff-index", "--cached", "--quiet",
							 tip->id, "--", NULL},
					-1, -1, &reader->err) == 0;
	if (commits->patches < 0)
		return 0;
	/* Without -m, what a merge itself changes would not show. */
	return scratch_git_run(reader->git,
			       (const char *[]){"log", "--patch", "-m", "--root", "--reverse",
						"--no-renames", tip->id, "--not", known, "--",
						NULL},
			       -1, commits->patches, &reader->err);
}

static int read_branches(struct reader *reader, bool with_patches)
{
	TRY(scratch_git_make(reader->changes->stage,
			     strlen(reader->tips.items[0].id) == SHA256_DIGITS, reader->git,
			     &reader->err));
	if (with_patches)
		reader->commits->patches = scratch_git_create(reader->git, "patches");
	if ((with_patches && reader->commits->patches < 0) || borrow_from_host(reader) < 0)
		return error_errno(&reader->err, "cannot write to %s", reader->git->path);
	TRY(copy_from_stage(reader));
	LIST_EACH(tip, reader->tips)
		TRY(read_branch(reader, tip));
	return 0;
}

static bool comes_with_a_commit(const struct reader *reader, const struct change *change)
{
	return (change == reader->index && reader->index_is_committed) ||
	       (change->letter == 'A' && is_file_like(change, LOOSE_OBJECT)) ||
	       is_file_like(change, ".git/@(COMMIT_EDITMSG|ORIG_HEAD)") ||
	       (is_file_like(change, ".git/logs/@(HEAD|refs/heads/*)") &&
		change->staged.size > change->host.size);
}

void commits_find(struct arena *arena, const struct changes *changes, bool with_patches,
		  struct commits *commits, bool *explained)
{
	AUTO_SCRATCH_GIT struct scratch_git git = {0};
	struct reader reader = {arena, changes, &git, commits};

	*commits = (struct commits){.patches = -1};
	find_tips(&reader);
	if (reader.tips.count > 0 && read_branches(&reader, with_patches) < 0) {
		fd_close(&commits->patches);
		*commits = (struct commits){.patches = -1,
					    .trouble = arena_text(arena, reader.err.text)};
	}
	if (commits->branches.count == 0)
		return;
	LIST_EACH(change, changes->all)
		explained[change - changes->all.items] = comes_with_a_commit(&reader, change);
	LIST_EACH(tip, reader.tips)
		explained[tip->change - changes->all.items] = tip->has_moved;
}
