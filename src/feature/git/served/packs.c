/*
 * Git believes a pack's index, and looks in the newest pack first. So a false one would put the
 * command's object in the place of the user's. The host gets only an index that our git has made.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/served/served.h"
#include "feature/git/served/volume.h"
#include "repo/git.h"

#define INDEX_SUFFIX ".idx"
#define DRAFT_MARK "~"

bool packs_is_index(const struct spot *spot)
{
	return text_equal(spot->parent->name, "pack") &&
	       fnmatch("*" INDEX_SUFFIX, spot->name, 0) == 0;
}

/* The host's git would obey an index of any name, also the draft that `git repack` makes. */
void packs_divert_draft(struct spot *spot)
{
	if (!packs_is_index(spot) || spot_entry(spot, false).kind != GIT_DRAFT ||
	    beneath_type(spot->directory, spot->name))
		return;
	spot->name = arena_format(&spot->arena, "%s" DRAFT_MARK, spot->name);
	spot->path = arena_format(&spot->arena, "%s" DRAFT_MARK, spot->path);
}

const char *packs_shown_name(struct arena *arena, const struct node *parent, const char *name)
{
	return text_equal(parent->name, "pack") &&
			       fnmatch("*" INDEX_SUFFIX DRAFT_MARK, name, 0) == 0
		       ? arena_copy(arena, name, strlen(name) - strlen(DRAFT_MARK))
		       : name;
}

/* Nothing is served meanwhile, as with any other judgement. */
int packs_have_indexed(struct spot *index)
{
	const int launcher = index->volume->launcher->socket;
	const char *path = path_join(&index->arena, index->volume->guard->source, index->path);
	struct error err;

	if (message_give_fd(launcher, SERVER_NEW_PACK, 0,
			    fd_from_bytes(path, strlen(path) - strlen(INDEX_SUFFIX))) < 0)
		return -errno;
	if (message_expect(launcher, SERVER_PACK_INDEXED, NULL, &err) == 0)
		return 0;
	refusal_send(index->volume->launcher,
		     refusal_of(REFUSAL_FILE, arena_format(&index->arena, "a pack: %s", err.text),
				index->volume->origin, ""));
	return -EIO;
}

int packs_index(void *file, int launcher, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *stem = fd_read_all(&arena, *(int *)file, PATH_MAX, NULL);

	if (!stem || *stem != '/')
		return error_set(err, EPROTO, "its name cannot be read");
	TRY(git_prepare_helper(err));

	const char *folder = path_parent(&arena, stem);
	const char *draft = arena_format(&arena, "tmp_idx_fortify_%d", getpid());
	struct repo repo = repo_at(&arena, path_parent(&arena, path_parent(&arena, folder)));
	AUTO_CLOSE int directory = fd_open_exact(folder, O_PATH | O_DIRECTORY);
	int result = git_run(&repo,
			     GIT_WORDS("index-pack", "--no-rev-index", "-o",
				       path_join(&arena, folder, draft),
				       arena_format(&arena, "%s.pack", stem)),
			     -1, -1, err);

	if (result == 0 && renameat(directory, draft, directory,
				    arena_format(&arena, "%s" INDEX_SUFFIX, path_name(stem))) < 0)
		result = error_errno(err, "cannot store its index");
	unlinkat(directory, draft, 0);
	TRY(result);
	message_send(launcher, SERVER_PACK_INDEXED, 0);
	return 0;
}
