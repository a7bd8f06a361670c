/* The requests that make, move and remove names. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

static int make_directory(struct spot *spot, mode_t mode)
{
	const struct git_entry entry = spot_entry(spot, true);

	if (spot->status.stx_mode)
		return -EEXIST;
	if (passing_adds(spot, S_IFDIR | 0755))
		return 0;
	/* Within a git directory, a new one would be a way around the list. */
	if (entry.kind <= GIT_HOOK || entry.is_foreign ||
	    (entry.kind == GIT_REPOSITORY && beneath_type(spot->directory, "HEAD")))
		return refuse(spot, &entry);
	if (mkdirat(spot->directory, spot->name, (mode & ACCESSPERMS) | S_IRWXU) < 0)
		return -errno;
	TRY(spot_look(spot));
	if (entry.kind == GIT_REPOSITORY && S_ISDIR(spot->status.stx_mode)) {
		node_set_own(spot->volume, spot_hold(spot), true);
		node_release(spot->volume, spot->node, 1);
	}
	return 0;
}

void serve_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
	AUTO_SPOT struct spot spot = {0};
	const int result =
		spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	umask(fuse_req_ctx(request)->umask & ~(mode_t)S_IRWXU);
	reply_entry(request, &spot, result < 0 ? result : make_directory(&spot, mode), NULL);
}

/* By such a draft, git finds out whether the file system has links. */
static int make_link(struct spot *spot, const char *text)
{
	const struct git_entry entry = spot_entry(spot, false);
	const bool is_trial =
		entry.kind == GIT_DRAFT && entry.is_new && fnmatch("t??????", spot->name, 0) == 0;

	if (!entry.is_free && !is_trial)
		return entry.kind == GIT_DRAFT ? -EPERM : refuse(spot, &entry);
	if (symlinkat(text, spot->directory, spot->name) < 0)
		return -errno;
	TRY(spot_look(spot));
	if (is_trial && S_ISLNK(spot->status.stx_mode)) {
		node_set_own(spot->volume, spot_hold(spot), true);
		node_release(spot->volume, spot->node, 1);
	}
	return 0;
}

void serve_symlink(fuse_req_t request, const char *text, fuse_ino_t parent, const char *name)
{
	AUTO_SPOT struct spot spot = {0};
	const int result =
		spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	reply_entry(request, &spot, result < 0 ? result : make_link(&spot, text), NULL);
}

static bool holds_lock_of(struct spot *spot, const char *path)
{
	AUTO_SPOT struct spot lock = {0};
	struct node *node = node_at(spot->volume, arena_format(&spot->arena, "%s.lock", path));

	return node && node->is_own && spot_open_node(&lock, spot->volume, node) == 0;
}

/* A log is also locked by its ref. */
static bool holds_lock(struct spot *spot, const struct git_entry *entry)
{
	const char *ref = text_after(beneath_rest(spot->path, entry->owner), "logs/");

	return holds_lock_of(spot, spot->path) ||
	       (ref && holds_lock_of(spot, beneath_join(&spot->arena, entry->owner, ref)));
}

static bool is_listed_table(struct spot *spot)
{
	const char *list =
		beneath_read(&spot->arena, spot->directory, "tables.list", LARGEST_GIT_FILE, NULL);

	return !list || strstr(list, spot->name);
}

static int unlink_spot(struct spot *spot, int flags)
{
	if (unlinkat(spot->directory, spot->name, flags) < 0)
		return -errno;
	if (spot->node)
		node_move(spot->volume, spot->node, NULL, NULL);
	return 0;
}

static int remove_file(struct spot *spot)
{
	const struct git_entry entry = spot_entry(spot, false);

	if (!spot->status.stx_mode)
		return -ENOENT;
	if (spot->node && spot->node->is_own)
		return unlink_spot(spot, 0);
	if (entry.is_new && entry.kind > GIT_HOOK)
		return unlink_spot(spot, 0);
	if (entry.is_foreign)
		return refuse_removal(spot);
	switch (entry.kind) {
	case GIT_NOTE:
		return unlink_spot(spot, 0);
	case GIT_VALUE:
	case GIT_LOG:
		return (entry.content == CONTENT_ANY || entry.content == CONTENT_REF) &&
				       holds_lock(spot, &entry)
			       ? unlink_spot(spot, 0)
			       : refuse_removal(spot);
	case GIT_TABLE:
		return is_listed_table(spot) ? 0 : unlink_spot(spot, 0);
	case GIT_DRAFT:
		return fnmatch("*.lock", spot->name, 0) == 0 ? refuse(spot, &entry) : 0;
	case GIT_KEPT:
	case GIT_OBJECT:
	case GIT_DROPPED:
		return 0;
	default:
		return refuse_removal(spot);
	}
}

void serve_unlink(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	AUTO_SPOT struct spot spot = {0};
	int result = spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	if (result == 0)
		result = remove_file(&spot);
	if (result == -EPERM && passing_begins(&spot, fuse_req_ctx(request)->pid))
		result = 0;
	fuse_reply_err(request, -result);
}

/* Git tries to remove directories that it does not know to be empty, so this says nothing. */
void serve_rmdir(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	AUTO_SPOT struct spot spot = {0};
	int result = spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	if (result == 0) {
		const enum git_kind kind = spot_entry(&spot, true).kind;

		result = kind >= GIT_FOLDER ? unlink_spot(&spot, AT_REMOVEDIR) : -ENOTEMPTY;
	}
	fuse_reply_err(request, -result);
}

static void follow_move(struct spot *from, struct spot *to, const struct git_entry *entry)
{
	if (to->node)
		node_move(to->volume, to->node, NULL, NULL);
	node_move(to->volume, from->node, to->parent, to->name);
	node_set_own(to->volume, from->node, entry->kind == GIT_DRAFT);
}

static int move(struct spot *from, struct spot *to, const struct git_entry *entry,
		unsigned int flags)
{
	if (renameat2(from->directory, from->name, to->directory, to->name, flags) < 0)
		return -errno;
	follow_move(from, to, entry);
	return 0;
}

/* Another sandbox may have a note open, and would write to it after it was judged. */
static int move_as_copy(struct spot *from, struct spot *to, const struct git_entry *entry,
			unsigned int flags)
{
	AUTO_CLOSE int fd = openat(from->directory, from->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct bytes bytes;

	TRY(read_whole(&to->arena, fd, entry->content, &bytes));
	TRY(judge(to, entry, &bytes));
	TRY(replace(to, from->node, from->status.stx_mode & DEFFILEMODE, bytes, flags));
	unlinkat(from->directory, from->name, 0);
	follow_move(from, to, entry);
	return 0;
}

static size_t depth_of(const char *path)
{
	size_t depth = 0;

	for (; *path; path++)
		depth += *path == '/';
	return depth;
}

/* At another depth, a ".git" file in it would lead elsewhere. On EXDEV, programs copy instead. */
static int move_directory(struct spot *from, struct spot *to, unsigned int flags)
{
	const struct git_guard *guard = from->volume->guard;
	const struct git_entry entry = spot_entry(to, true);

	if (!entry.is_free || !spot_entry(from, true).is_free ||
	    depth_of(from->path) != depth_of(to->path) ||
	    guard_has_rule_beneath(guard, from->path) || guard_has_rule_beneath(guard, to->path))
		return -EXDEV;
	return move(from, to, &entry, flags);
}

/* Nothing is served between this and the rename, after which the file's new name rules writes. */
static int judge_draft(struct spot *from, struct spot *to, const struct git_entry *entry)
{
	if (entry->content == CONTENT_ANY)
		return 0;

	AUTO_CLOSE int fd = openat(from->directory, from->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct bytes written;

	TRY(read_whole(&to->arena, fd, entry->content, &written));

	struct bytes stored = written;

	TRY(judge(to, entry, &stored));
	if (stored.start == written.start)
		return 0;
	fd_replace(&fd, openat(from->directory, from->name,
			       O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC));
	return fd < 0 || fd_write_all(fd, stored.start, stored.size) < 0 ? -errno : 0;
}

/* An editor takes no lock, so one is taken for it. */
static int replace_value(struct spot *from, struct spot *to, const struct git_entry *entry,
			 unsigned int flags)
{
	const char *name = arena_format(&to->arena, "%s.lock", to->name);
	const bool takes_lock = entry->kind == GIT_VALUE && !holds_lock(to, entry);
	AUTO_CLOSE int lock = takes_lock ? openat(to->directory, name,
						  O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
					 : -1;

	if (takes_lock && lock < 0)
		return -EBUSY;

	int result = spot_look(to);

	if (result == 0)
		result = judge_draft(from, to, entry);
	if (result == 0)
		result = move(from, to, entry, flags);
	if (takes_lock)
		unlinkat(to->directory, name, 0);
	return result;
}

static int add_object(struct spot *from, struct spot *to, const struct git_entry *entry)
{
	TRY(judge_draft(from, to, entry));
	if (packs_is_index(to) && !to->status.stx_mode) {
		TRY(packs_have_indexed(to));
		TRY(spot_look(to));
	}

	const int is_held = to->status.stx_mode ? true : loose_is_packed(to);

	TRY(is_held);

	int result = is_held ? -EEXIST : move(from, to, entry, RENAME_NOREPLACE);

	/* NFS has no such flag. */
	if (result == -EINVAL)
		result = move(from, to, entry, 0);
	return result == -EEXIST ? unlink_spot(from, 0) : result;
}

static bool may_move(const struct spot *from, const struct git_entry *old,
		     const struct git_entry *new)
{
	if (old->is_free && new->is_free)
		return true;
	if (!S_ISREG(from->status.stx_mode) || (old->is_free && from->status.stx_mode & 0111))
		return false;
	if (from->node->is_own)
		return true;
	return !old->is_foreign &&
	       (old->kind == GIT_LOG ? new->kind == GIT_LOG
				     : old->kind == GIT_NOTE &&new->kind != GIT_VALUE);
}

static int move_file(struct spot *from, struct spot *to, unsigned int flags)
{
	const struct git_entry old = spot_entry(from, false);
	const struct git_entry new = spot_entry(to, false);

	if (new.kind <= GIT_BUSY)
		return refuse(to, &new);
	if (!may_move(from, &old, &new))
		return old.kind == GIT_NOTE ? refuse(to, &new) : refuse(from, &old);
	/* `git gc` expires the logs of all worktrees, and takes the commits of the unseen for lost.
	 */
	if (new.kind == GIT_DROPPED || (new.is_foreign &&new.kind == GIT_LOG && from->node->is_own))
		return unlink_spot(from, 0);
	if (new.kind == GIT_DRAFT)
		TRY(may_write(to, &new));
	else if (new.is_foreign)
		return refuse(to, &new);
	if (new.kind == GIT_DRAFT ? !to->status.stx_mode : new.kind == GIT_OBJECT)
		flags |= RENAME_NOREPLACE;
	if (!from->node->is_own && (new.kind == GIT_DRAFT || new.content != CONTENT_ANY))
		return move_as_copy(from, to, &new, flags);
	if (new.kind == GIT_OBJECT || new.kind == GIT_TABLE)
		return add_object(from, to, &new);
	return replace_value(from, to, &new, flags);
}

void serve_rename(fuse_req_t request, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
		  const char *new_name, unsigned int flags)
{
	struct volume *volume = fuse_req_userdata(request);
	AUTO_SPOT struct spot from = {0};
	AUTO_SPOT struct spot to = {0};
	int result = flags & ~(unsigned int)RENAME_NOREPLACE
			     ? -EINVAL
			     : spot_open(&from, volume, node_of(request, parent), name);

	if (result == 0)
		result = spot_open(&to, volume, node_of(request, new_parent), new_name);
	if (result == 0 && !from.node)
		result = -ESTALE;
	if (result == 0 && from.node != to.node)
		result = S_ISDIR(from.status.stx_mode) ? move_directory(&from, &to, flags)
						       : move_file(&from, &to, flags);
	fuse_reply_err(request, -result);
}

struct draft_search {
	struct arena arena;
	LIST(struct node *) drafts;
};

static void add_if_draft(const void *slot, VISIT visit, void *context)
{
	struct node *node = *(struct node *const *)slot;
	struct draft_search *search = context;

	if ((visit == postorder || visit == leaf) && node->is_own && !S_ISDIR(node->type)) {
		node->uses++;
		LIST_ADD(&search->arena, search->drafts, node);
	}
}

/* A lock that a killed git has left would stop the user's. */
void remove_drafts(struct volume *volume)
{
	struct draft_search search = {0};

	twalk_r(volume->nodes, add_if_draft, &search);
	LIST_EACH(node, search.drafts) {
		AUTO_SPOT struct spot spot = {0};

		if (spot_open_node(&spot, volume, *node) == 0)
			unlink_spot(&spot, 0);
	}
	arena_free(&search.arena);
}
