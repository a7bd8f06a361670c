/* Asking the list about a file's contents, and telling the user what was refused. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/index.h"
#include "feature/git/served/volume.h"
#include "policy/remedy.h"

static const char *on_host(struct spot *spot, const char *path)
{
	return path_join(&spot->arena, spot->volume->guard->source, path);
}

/* Those that the same OPENING would allow get one line. */
static int tell(struct spot *spot, const char *what, const char *opening)
{
	refusal_send(spot->volume->launcher,
		     refusal_with(REFUSAL_FILE, what, spot->volume->origin,
				  remedy_adding(OPTION_UNPROTECT, on_host(spot, opening))));
	return -EPERM;
}

int refuse(struct spot *spot, const struct git_entry *entry)
{
	struct arena *arena = &spot->arena;
	const char *path = text_quote(arena, on_host(spot, spot->path));

	if (entry->kind == GIT_HOOK)
		return tell(spot, arena_format(arena, "installing the hook %s", path),
			    beneath_join(arena, entry->owner, "hooks"));
	if (entry->is_foreign && entry->kind != GIT_UNKNOWN)
		return tell(spot, arena_format(arena, "a change to another worktree's %s", path),
			    entry->owner);
	return tell(spot, arena_format(arena, "a change to %s", path), spot->path);
}

int refuse_removal(struct spot *spot)
{
	if (guard_is_protected(spot->volume->guard))
		return refuse(spot, &(struct git_entry){.kind = GIT_REFUSED});
	return tell(spot,
		    arena_format(&spot->arena, "removing files of %s",
				 text_quote(&spot->arena, on_host(spot, ""))),
		    "");
}

int read_whole(struct arena *arena, int fd, enum git_content content, struct bytes *bytes)
{
	const size_t limit = content == CONTENT_INDEX ? LARGEST_INDEX : LARGEST_GIT_FILE;
	char *text =
		lseek(fd, 0, SEEK_SET) < 0 ? NULL : fd_read_all(arena, fd, limit, &bytes->size);

	if (!text)
		return -errno;
	if (content == CONTENT_TODO)
		list_restore_todo(text, bytes->size);
	bytes->start = text;
	return 0;
}

/* Adds those of the host's present index, with the part that it shares. */
static void learn_gitlinks(struct spot *spot, const char *owner, bool uses_sha256, text_list *known)
{
	struct volume *volume = spot->volume;
	struct arena *arena = &spot->arena;
	const char *name = "index";

	for (int part = 0; part < 2 && name; part++) {
		struct bytes bytes = {0};

		bytes.start = beneath_read(arena, volume->top, beneath_join(arena, owner, name),
					   LARGEST_INDEX, &bytes.size);

		struct git_index index = index_read(arena, bytes, uses_sha256, NULL);

		if (index.is_sparse)
			LIST_ADD(arena, index.gitlinks, "");
		LIST_EACH(path, index.gitlinks)
			if ((**path || index.is_sparse) && !text_find(known, *path))
				LIST_ADD(&volume->arena, *known, arena_text(&volume->arena, *path));
		name = index.shared;
	}
	text_sort(known);
}

/* The first look is before the command's first change, so that it can go back to a submodule. */
static text_list *known_gitlinks(struct spot *spot, const char *owner, bool uses_sha256)
{
	struct volume *volume = spot->volume;
	struct known_gitlinks first = {0};

	LIST_EACH(known, volume->gitlinks)
		if (text_equal(known->owner, owner))
			return &known->paths;
	first.owner = arena_text(&volume->arena, owner);
	learn_gitlinks(spot, owner, uses_sha256, &first.paths);
	LIST_ADD(&volume->arena, volume->gitlinks, first);
	return &volume->gitlinks.items[volume->gitlinks.count - 1].paths;
}

static struct git_verdict judge_index(struct spot *spot, const struct git_entry *entry,
				      struct git_change *change)
{
	change->uses_sha256 = guard_uses_sha256(&spot->arena, spot->volume->top, entry->owner);

	text_list *known =
		entry->is_new ? NULL : known_gitlinks(spot, entry->owner, change->uses_sha256);

	change->gitlinks = known;

	const struct git_verdict verdict = list_judge(&spot->arena, change);

	if (!verdict.objection || !known)
		return verdict;
	learn_gitlinks(spot, entry->owner, change->uses_sha256, known);
	return list_judge(&spot->arena, change);
}

static void note_remotes(struct spot *spot, const struct git_entry *entry, const text_list *remotes)
{
	struct volume *volume = spot->volume;

	LIST_EACH(name, *remotes) {
		if (entry->is_new || text_find(&volume->remotes, *name))
			continue;
		LIST_ADD(&volume->arena, volume->remotes, arena_text(&volume->arena, *name));
		refusal_send(volume->launcher,
			     refusal_of(REFUSAL_NOTICE,
					arena_format(&spot->arena, GUARD_NEW_REMOTE,
						     text_quote(&spot->arena, *name)),
					volume->origin, ""));
	}
}

int judge(struct spot *spot, const struct git_entry *entry, struct bytes *bytes)
{
	struct arena *arena = &spot->arena;
	struct git_change change =
		guard_change(arena, spot->volume->guard, spot->path, entry, *bytes);

	if ((entry->content == CONTENT_SETTINGS || entry->content == CONTENT_TODO) &&
	    spot->status.stx_mode) {
		change.present =
			beneath_read(arena, spot->directory, spot->name, LARGEST_GIT_FILE, NULL);
		change.base = change.present;
		if (!change.present)
			return -errno;
	}
	change.remotes = spot->volume->remotes;

	const struct git_verdict verdict = entry->content == CONTENT_INDEX
						   ? judge_index(spot, entry, &change)
						   : list_judge(arena, &change);

	if (verdict.objection)
		return tell(spot, verdict.objection, spot->path);
	note_remotes(spot, entry, &verdict.remotes);
	*bytes = verdict.stored;
	return 0;
}
