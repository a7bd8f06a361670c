/* Holding what the command has changed in its copy to the list. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/index.h"
#include "feature/git/private/private.h"
#include "repo/layout.h"

static bool is_made(const void *context, const char *owner)
{
	const struct private_run *run = context;

	for (const char *above = owner; *above; above = beneath_parent(run->arena, above)) {
		const char *parent = beneath_parent(run->arena, above);

		/* Within a git directory, a new one would be a way around the list. */
		if (beneath_type(run->base, parent))
			return !beneath_type(run->base, above) &&
			       (list_find_directory(run->arena, above).kind != GIT_REPOSITORY ||
				!beneath_type(run->base, beneath_join(run->arena, parent, "HEAD")));
	}
	return false;
}

struct git_entry private_find(const struct private_run *run, const char *path, bool is_directory)
{
	return guard_find(run->arena, &run->guard, path, is_directory, is_made, run);
}

bool private_files_agree(int left, int right, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const unsigned int type = beneath_type(left, path);
	struct bytes bytes[2] = {0};

	if (type != beneath_type(right, path))
		return false;
	if (!S_ISREG(type))
		return !S_ISLNK(type) || text_equal(beneath_read_link(&arena, left, path),
						    beneath_read_link(&arena, right, path));
	bytes[0].start = beneath_read(&arena, left, path, LARGEST_INDEX, &bytes[0].size);
	bytes[1].start = beneath_read(&arena, right, path, bytes[0].size, &bytes[1].size);
	return bytes[0].start && bytes[1].start && bytes[0].size == bytes[1].size &&
	       memcmp(bytes[0].start, bytes[1].start, bytes[0].size) == 0;
}

int private_keep(const struct private_run *run, const char *path, const char *what,
		 struct error *err)
{
	const char *above = beneath_parent(run->arena, path);

	mkdir(run->kept_path, 0700);

	AUTO_CLOSE int kept = fd_open_exact(run->kept_path, O_PATH);
	AUTO_CLOSE int from = beneath_open(run->own, above, O_PATH);
	AUTO_CLOSE int to = beneath_copy_directory(run->own, kept, above) < 0
				    ? -1
				    : beneath_open(kept, above, O_PATH);

	if (renameat(from, beneath_name(path), to, beneath_name(path)) < 0)
		return error_errno(err, "cannot keep %s", path);
	LIST_ADD(run->arena, *run->lines,
		 arena_format(run->arena, "refused %s (--protect-git); it is kept as %s", what,
			      text_quote(run->arena, path_join(run->arena, run->kept_path, path))));
	return 0;
}

static int remove_file(const struct private_run *run, const char *path)
{
	AUTO_CLOSE int parent = beneath_open(run->own, beneath_parent(run->arena, path), O_PATH);

	return unlinkat(parent, beneath_name(path), 0);
}

static int restore(const struct private_run *run, const char *path, struct error *err)
{
	return S_ISREG(beneath_type(run->base, path)) &&
			       beneath_copy_file(run->base, run->own, path) < 0
		       ? error_errno(err, "cannot restore %s", path)
		       : 0;
}

static int refuse(const struct private_run *run, const char *path, const char *what,
		  struct error *err)
{
	TRY(private_keep(run, path, what, err));
	return restore(run, path, err);
}

/* The settings of a git directory that the host has are merged with the host's later. */
static int judge(const struct private_run *run, const char *path, const struct git_entry *entry,
		 const char **objection, struct error *err)
{
	struct bytes wanted = {0};
	struct git_verdict verdict;

	if (entry->content == CONTENT_ANY ||
	    (!entry->is_new &&
	     (entry->content == CONTENT_SETTINGS || entry->content == CONTENT_INDEX)))
		return 0;
	wanted.start = beneath_read(
		run->arena, run->own, path,
		entry->content == CONTENT_INDEX ? LARGEST_INDEX : LARGEST_GIT_FILE, &wanted.size);
	if (!wanted.start)
		return error_errno(err, "cannot read %s", path);

	struct git_change change = guard_change(run->arena, &run->guard, path, entry, wanted);

	if (entry->content == CONTENT_TODO && S_ISREG(beneath_type(run->base, path)))
		change.present = beneath_read(run->arena, run->base, path, LARGEST_GIT_FILE, NULL);
	if (!change.present)
		return error_errno(err, "cannot read %s", path);
	change.uses_sha256 = entry->content == CONTENT_INDEX &&
			     guard_uses_sha256(run->arena, run->own, entry->owner);
	TRY(list_judge_confined(run->arena, &change, &verdict, err));
	if (verdict.objection && entry->content != CONTENT_SETTINGS) {
		*objection = verdict.objection;
		return 0;
	}
	if (verdict.stored.size == wanted.size &&
	    memcmp(verdict.stored.start, wanted.start, wanted.size) == 0)
		return 0;
	if (verdict.objection)
		TRY(private_keep(run, path, verdict.objection, err));
	else
		remove_file(run, path);
	return beneath_write(run->own, path, verdict.stored.start, verdict.stored.size) < 0
		       ? error_errno(err, "cannot write %s", path)
		       : 0;
}

static int sift_file(const struct private_run *run, const char *path, text_list *changed,
		     struct error *err)
{
	const struct git_entry entry = private_find(run, path, false);
	const unsigned int type = beneath_type(run->own, path);
	const char *shown = text_quote(run->arena, path_join(run->arena, run->guard.source, path));
	const char *objection = NULL;

	if (!type && (entry.is_foreign || entry.kind == GIT_REFUSED))
		return restore(run, path, err);
	if (type &&
	    (entry.kind == GIT_DRAFT || entry.kind == GIT_BUSY || entry.kind == GIT_DROPPED ||
	     (entry.is_foreign && (entry.kind == GIT_LOG || entry.kind == GIT_TABLE)))) {
		remove_file(run, path);
		return restore(run, path, err);
	}
	if (type &&
	    (entry.kind <= GIT_HOOK || entry.is_foreign || (!S_ISREG(type) && !entry.is_free)))
		objection = arena_format(run->arena,
					 entry.kind == GIT_HOOK ? "installing the hook %s"
								: "a change to %s",
					 shown);
	else if (type)
		TRY(judge(run, path, &entry, &objection, err));
	if (objection)
		return refuse(run, path, objection, err);
	LIST_ADD(run->arena, *changed, path);
	return 0;
}

/* The command may have closed it to its owner. */
static void open_up(const struct private_run *run, const char *path, mode_t needed, mode_t unwanted)
{
	AUTO_CLOSE int place = beneath_open(run->own, path, O_PATH);
	struct stat status;

	if (fstat(place, &status) == 0 &&
	    ((status.st_mode & needed) != needed || status.st_mode & unwanted))
		chmod(fd_link(place).path, ((status.st_mode & ALLPERMS) | needed) & ~unwanted);
}

/* Git alone reads the objects, and checks each. A new submodule's are moved as they are. */
static bool is_for_git(const struct private_run *run, const char *path)
{
	const struct git_entry entry = private_find(run, path, true);

	return !entry.is_new && text_equal(beneath_rest(path, entry.owner), "objects");
}

static void note_objects(const struct private_run *run, const char *path, text_list *changed)
{
	AUTO_CLOSE int owner = beneath_open(run->own, beneath_parent(run->arena, path), O_PATH);

	if (repo_list_objects(run->arena, owner).count > 0)
		LIST_ADD(run->arena, *changed, path);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int sift(const struct private_run *run, const char *path, text_list *changed,
		struct error *err)
{
	const unsigned int type = beneath_type(run->own, path);
	const unsigned int was = beneath_type(run->base, path);

	if (strlen(path) >= PATH_MAX / 2)
		return error_set(err, ENAMETOOLONG, "a path in it is too long");
	if (S_ISREG(type))
		open_up(run, path, S_IRUSR,
			private_find(run, path, false).is_free || was ? 0 : 07111);
	if (!S_ISDIR(type) && (type || !S_ISDIR(was)) &&
	    !private_files_agree(run->own, run->base, path))
		TRY(sift_file(run, path, changed, err));
	if (S_ISDIR(type))
		open_up(run, path, S_IRWXU, 0);
	if ((!S_ISDIR(type) && !S_ISDIR(was)) || text_equal(path, GIT_OWN_FOLDER))
		return 0;
	if (is_for_git(run, path)) {
		note_objects(run, path, changed);
		return 0;
	}
	if (!was && private_find(run, path, true).kind <= GIT_HOOK)
		return private_keep(
			run, path,
			arena_format(run->arena, "the directory %s",
				     text_quote(run->arena,
						path_join(run->arena, run->guard.source, path))),
			err);

	text_list names = beneath_list(run->arena, run->own, path);

	if (errno && S_ISDIR(type))
		return error_errno(err, "cannot list %s", path);

	const text_list old = beneath_list(run->arena, run->base, path);

	LIST_EACH(name, old)
		LIST_ADD(run->arena, names, *name);
	text_sort(&names);
	LIST_EACH(name, names)
		if (name == names.items || !text_equal(*name, name[-1]))
			TRY(sift(run, beneath_join(run->arena, path, *name), changed, err));
	return 0;
}

int private_sift(const struct private_run *run, text_list *changed, struct error *err)
{
	return sift(run, "", changed, err);
}
