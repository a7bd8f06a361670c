/* Making the copy of a git directory, and its base. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/private/private.h"
#include "plan/tree.h"
#include "repo/layout.h"

struct copying {
	const struct private_run *run;
	const char *target;
	const mount_list *ops;
};

static bool is_never_made(const void *context, const char *owner)
{
	return false;
}

static int make_directory(int top, const char *path)
{
	return mkdirat(top, path, 0777) < 0 ? -1 : beneath_give_away(top, path);
}

static int write_text(int top, const char *path, const char *text)
{
	return beneath_write(top, path, text, strlen(text));
}

static int link_both(const struct private_run *run, const char *text, const char *path)
{
	return !text || symlinkat(text, run->own, path) < 0 ? -1 : symlinkat(text, run->base, path);
}

static const char *lent(const struct copying *job, const char *path)
{
	return arena_format(job->run->arena, "%s/" GUARD_LOAN "/%s", job->target, path);
}

/* Git LFS also looks for its files beside these. */
static int borrow_objects(const struct copying *job, const char *path)
{
	const struct private_run *run = job->run;
	struct arena *arena = run->arena;
	const char *place = lent(job, path);

	if (make_directory(run->own, beneath_join(arena, path, "pack")) < 0 ||
	    make_directory(run->own, beneath_join(arena, path, "info")) < 0)
		return -1;
	return write_text(
		run->own, beneath_join(arena, path, "info/alternates"),
		strchr(place, '\n')
			? arena_format(arena, "\"%s\"\n", text_escape(arena, place, "\"\\", "\\"))
			: arena_format(arena, "%s\n", place));
}

/* A hard link would change the file's ctime, by which a snapshot knows that it has it already. */
static int copy_file(const struct private_run *run, const char *path)
{
	return beneath_copy_file(run->host, run->base, path) < 0
		       ? -1
		       : beneath_copy_file(run->base, run->own, path);
}

static int copy_directory(const struct copying *job, const char *path);

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int copy_entry(const struct copying *job, const char *path)
{
	const struct private_run *run = job->run;
	struct arena *arena = run->arena;
	const unsigned int type = beneath_type(run->host, path);
	const bool is_opened =
		guard_find(arena, &run->guard, path, false, is_never_made, NULL).is_free;
	const struct git_entry entry =
		S_ISDIR(type) ? list_find_directory(arena, path) : list_find_file(arena, path);
	const char *place = path_join(arena, job->target, path);
	const char *rest = beneath_rest(path, entry.owner);

	if (S_ISLNK(type))
		return link_both(run, beneath_read_link(arena, run->host, path), path);
	if (entry.kind == GIT_UNKNOWN && !is_opened && !tree_first_beneath(job->ops, place))
		return link_both(run, lent(job, path), path);
	if (!S_ISDIR(type))
		return S_ISREG(type) && entry.kind != GIT_DRAFT && entry.kind != GIT_BUSY &&
				       entry.kind != GIT_DROPPED
			       ? copy_file(run, path)
			       : 0;
	if (beneath_copy_directory(run->host, run->own, path) < 0 ||
	    beneath_copy_directory(run->host, run->base, path) < 0)
		return -1;
	if (text_equal(rest, "objects"))
		return borrow_objects(job, path);
	return text_equal(rest, "lfs") || tree_at(job->ops, place) ? 0 : copy_directory(job, path);
}

/* Git prunes a worktree that it cannot see, unless that is locked. */
static int lock_if_foreign(const struct private_run *run, const char *path)
{
	const char *lock = beneath_join(run->arena, path, "locked");

	if (!text_equal(beneath_name(beneath_parent(run->arena, path)), "worktrees") ||
	    beneath_type(run->own, lock) ||
	    !guard_find(run->arena, &run->guard, lock, false, is_never_made, NULL).is_foreign)
		return 0;
	return write_text(run->own, lock, GUARD_LOCK_NOTE) < 0
		       ? -1
		       : write_text(run->base, lock, GUARD_LOCK_NOTE);
}

/* Git packs a ref before it removes the loose one, so the packed ones are copied last. */
/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int copy_directory(const struct copying *job, const char *path)
{
	const struct private_run *run = job->run;
	text_list names = beneath_list(run->arena, run->host, path);

	if (errno)
		return -1;
	text_sort(&names);
	for (size_t i = names.count; i-- > 0;) {
		const char *inner = beneath_join(run->arena, path, names.items[i]);

		if (!text_equal(inner, GIT_OWN_FOLDER) && copy_entry(job, inner) < 0 &&
		    errno != ENOENT)
			return -1;
	}
	return lock_if_foreign(run, path);
}

int private_copy(const struct private_run *run, const char *target, const mount_list *ops,
		 struct error *err)
{
	if (run->guard.is_work_tree)
		return 0;

	const text_list links = repo_list_links(run->arena, run->host);

	if (links.count > 0)
		return error_set(err, ENOTSUP, "%s in %s is a symbolic link", links.items[0],
				 run->guard.source);
	if (copy_directory(&(struct copying){.run = run, .target = target, .ops = ops}, "") < 0 ||
	    make_directory(run->own, GIT_OWN_FOLDER) < 0 ||
	    make_directory(run->own, GUARD_LOAN) < 0)
		return error_errno(err, "cannot copy %s", run->guard.source);
	return 0;
}
