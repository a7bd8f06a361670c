#include "feature/stage/patch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "repo/copy.h"

enum {
	/* fast-import's time grows with the square of the number of names in a directory. */
	MOST_FILES = 2000,
};

bool patch_holds(const struct version *side)
{
	return S_ISREG(side->mode) || S_ISLNK(side->mode);
}

int64_t patch_size(const struct change *change)
{
	return MAX(patch_holds(&change->host) ? change->host.size : 0,
		   patch_holds(&change->staged) ? change->staged.size : 0);
}

/* Git also refuses what Windows would take for these names. */
bool patch_refuses(const struct change *change)
{
	AUTO_ARENA struct arena arena = {0};
	const bool is_link = S_ISLNK(change->staged.mode) || S_ISLNK(change->host.mode);
	const int flags = FNM_EXTMATCH | FNM_CASEFOLD;
	const text_list names = text_split(&arena, change->path, "/\\");

	LIST_EACH(name, names) {
		char *stem = arena_copy(&arena, *name, strcspn(*name, ":"));

		for (size_t end = strlen(stem); end > 0 && strchr(". ", stem[end - 1]);)
			stem[--end] = '\0';
		if (fnmatch("@(.git|git~1)", stem, flags) == 0 ||
		    (is_link &&
		     fnmatch("@(.gitmodules|gitmod~[1-4]|gi7eba~[1-9])", stem, flags) == 0))
			return true;
	}
	return false;
}

static const char *quote(struct arena *arena, const char *path)
{
	char *quoted = arena_alloc(arena, 4 * strlen(path) + 1);

	for (char *end = quoted; *path; path++)
		end += snprintf(end, sizeof("\\000"), strchr("\"\\\n", *path) ? "\\%03o" : "%c",
				*path);
	return quoted;
}

/* A running sandbox may have changed the file. Its bytes must never be read as commands. */
static int write_contents(int stream, const struct changes *changes, const struct change *change,
			  bool is_staged)
{
	AUTO_ARENA struct arena arena = {0};
	const struct version *side = is_staged ? &change->staged : &change->host;
	const int top = is_staged ? changes->upper : changes_lower(changes, change);
	const char *path = change->path;

	if (S_ISLNK(side->mode)) {
		const char *target = beneath_read_link(&arena, top, path);

		return target ? dprintf(stream, "data %zu\n%s\n", strlen(target), target) : -1;
	}

	AUTO_CLOSE int file = is_staged && change->merged
				      ? fd_from_bytes(change->merged, (size_t)side->size)
				      : beneath_open(top, path, O_RDONLY);

	if (file < 0 || dprintf(stream, "data %" PRId64 "\n", side->size) < 0)
		return -1;
	for (ssize_t left = side->size, sent; left > 0; left -= sent) {
		errno = EAGAIN;
		sent = sendfile(stream, file, NULL, (size_t)left);
		if (sent <= 0)
			return -1;
	}
	return dprintf(stream, "\n");
}

/* The stream is that of git-fast-import(1). */
static int write_side(int stream, const struct changes *changes, bool is_staged,
		      const struct change *const *chosen, size_t count, enum patch_form form,
		      struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (dprintf(stream, "commit refs/%s\ncommitter <> 0 +0000\ndata 0\n",
		    is_staged ? "staged" : "host") < 0)
		return error_errno(err, "cannot write to %s", changes->stage->path);
	for (size_t i = 0; i < count; i++) {
		const struct change *change = chosen[i];

		if (!change)
			continue;

		const struct version *side = is_staged ? &change->staged : &change->host;
		const char *mode = form == PATCH_TO_READ  ? "100644"
				   : S_ISLNK(side->mode)  ? "120000"
				   : side->mode & S_IXUSR ? "100755"
							  : "100644";
		const char *name = form == PATCH_TO_READ ? arena_format(&arena, "%06zu", i)
							 : quote(&arena, change->path);

		if (patch_holds(side) && (dprintf(stream, "M %s inline \"%s\"\n", mode, name) < 0 ||
					  write_contents(stream, changes, change, is_staged) < 0))
			return errno == EAGAIN
				       ? error_set(err, EAGAIN,
						   "%s changed while it was read; try again",
						   change->path)
				       : error_errno(err, "cannot compare %s", change->path);
	}
	return 0;
}

static bool is_big(const struct change *change)
{
	return change && patch_size(change) > PATCH_LARGEST_TEXT;
}

static int treat_all_as_binary(struct repo_copy *git, struct error *err)
{
	AUTO_CLOSE int attributes = repo_copy_create(git, "info/attributes");

	return attributes < 0 || dprintf(attributes, "* binary\n") < 0
		       ? error_errno(err, "cannot write to %s", git->repo.path)
		       : 0;
}

int patch_make(const struct changes *changes, const struct change *const *chosen, size_t count,
	       enum patch_form form, int *patch, struct error *err)
{
	AUTO_REPO_COPY struct repo_copy git = {0};
	size_t taken = 0;

	for (int64_t bytes = 0; taken < MIN(count, MOST_FILES) && bytes < PATCH_LARGEST_FILE &&
				is_big(chosen[taken]) == is_big(chosen[0]);
	     taken++)
		bytes += chosen[taken] ? patch_size(chosen[taken]) : 0;
	TRY(repo_copy_make(&git, changes->stage->path, false, err));
	if (is_big(chosen[0]))
		TRY(treat_all_as_binary(&git, err));

	AUTO_CLOSE int stream = repo_copy_create(&git, "stream");

	fd_replace(patch, repo_copy_create(&git, "patch"));
	if (stream < 0 || *patch < 0)
		return error_errno(err, "cannot write to %s", git.repo.path);
	TRY(write_side(stream, changes, false, chosen, taken, form, err));
	TRY(write_side(stream, changes, true, chosen, taken, form, err));
	lseek(stream, 0, SEEK_SET);
	TRY(git_run(&git.repo, GIT_WORDS("fast-import", "--quiet", "--depth=0"), stream, -1, err));
	TRY(git_run(&git.repo,
		    GIT_WORDS("diff-tree", "--patch", "--no-renames",
			      form == PATCH_TO_READ ? "--text" : "--binary", "refs/host",
			      "refs/staged"),
		    -1, *patch, err));
	lseek(*patch, 0, SEEK_SET);
	return (int)taken;
}
