#include "repo/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "repo/layout.h"
#include "store/prune.h"

#define TABLES "reftable/tables.list"

enum {
	LARGEST_LIST = 1 << 20
};

static const char settings[] = "[core]\n"
			       "repositoryFormatVersion = %d\n"
			       "logAllRefUpdates = true\n"
			       "commitGraph = false\n"
			       "multiPackIndex = false\n"
			       "fsync = none\n"
			       "[pack]\n"
			       "useBitmaps = false\n"
			       "compression = 1\n"
			       "[fastimport]\n"
			       "unpackLimit = 0\n"
			       "[extensions]\n"
			       "%s%s";

int repo_copy_create(struct repo_copy *copy, const char *path)
{
	mkdirat(copy->directory, beneath_parent(&copy->arena, path), 0755);
	unlinkat(copy->directory, path, 0);
	return openat(copy->directory, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
}

static int write_file(struct repo_copy *copy, const char *path, const char *text, struct error *err)
{
	AUTO_CLOSE int file = repo_copy_create(copy, path);

	return file < 0 || dprintf(file, "%s", text) < 0
		       ? error_errno(err, "cannot write to %s", copy->repo.path)
		       : 0;
}

static int make_directory(struct repo_copy *copy, const char *parent, struct error *err)
{
	copy->repo =
		(struct repo){.arena = &copy->arena,
			      .path = mkdtemp(arena_format(&copy->arena, "%s/git-XXXXXX", parent)),
			      .is_copy = true};
	if (!copy->repo.path)
		return error_errno(err, "cannot make a directory in %s", parent);
	copy->directory = open(copy->repo.path, O_RDONLY | O_CLOEXEC);
	if (copy->directory < 0 || mkdirat(copy->directory, "objects", 0755) < 0)
		return error_errno(err, "cannot write to %s", copy->repo.path);
	return 0;
}

static int configure(struct repo_copy *copy, const char *place, bool uses_sha256, struct error *err)
{
	struct arena *arena = &copy->arena;
	const bool has_tables = beneath_type(copy->directory, beneath_join(arena, place, TABLES));

	mkdirat(copy->directory, beneath_join(arena, place, "refs"), 0755);
	return write_file(copy, beneath_join(arena, place, "config"),
			  arena_format(arena, settings, uses_sha256 || has_tables,
				       uses_sha256 ? "objectFormat = sha256\n" : "",
				       has_tables ? "refStorage = reftable\n" : ""),
			  err);
}

static int initialise(struct repo_copy *copy, const char *place, bool uses_sha256,
		      struct error *err)
{
	TRY(write_file(copy, beneath_join(&copy->arena, place, "HEAD"), "ref: refs/unborn\n", err));
	return configure(copy, place, uses_sha256, err);
}

int repo_copy_make(struct repo_copy *copy, const char *parent, bool uses_sha256, struct error *err)
{
	TRY(make_directory(copy, parent, err));
	copy->repo.is_bounded = true;
	return initialise(copy, "", uses_sha256, err);
}

void repo_copy_remove(struct repo_copy *copy)
{
	struct error ignored;

	if (copy->repo.path) {
		fd_close(&copy->directory);
		prune_remove(copy->repo.path, &ignored);
	}
	arena_free(&copy->arena);
	copy->repo.path = NULL;
}

/* Git would follow a path in their list. */
static int list_tables(struct repo_copy *copy, const char *checkout, bool may_lack_some,
		       struct error *err)
{
	struct arena *arena = &copy->arena;
	const char *path = beneath_join(arena, checkout, TABLES);
	const char *text = beneath_read(arena, copy->directory, path, LARGEST_LIST, NULL);
	const text_list names = text_split(arena, text ? text : "", "\n");
	const text_list present = beneath_list(arena, copy->directory, beneath_parent(arena, path));
	const char *kept = "";

	LIST_EACH(name, names)
		if (text_find(&present, *name))
			kept = arena_format(arena, "%s%s\n", kept, *name);
		else if (!may_lack_some)
			return error_set(err, EINVAL, "its reftable %s is missing", *name);
	return text ? write_file(copy, path, kept, err) : 0;
}

static int link_objects(struct repo_copy *copy, int from, struct error *err)
{
	const text_list objects = repo_list_objects(&copy->arena, from);

	mkdirat(copy->directory, COPY_OWN, 0755);

	AUTO_CLOSE int own = beneath_open(copy->directory, COPY_OWN, O_PATH);

	/* A running sandbox may replace one, so its type is looked at in the copy. */
	LIST_EACH(path, objects) {
		if (!S_ISREG(beneath_type(from, *path)))
			continue;
		if (beneath_link_file(from, own, *path) < 0 &&
		    beneath_copy_file(from, own, *path) < 0 && errno != ENOENT)
			return error_errno(err, "cannot copy %s", *path);
		if (!S_ISREG(beneath_type(own, *path)))
			unlinkat(own, *path, 0);
	}
	mkdirat(own, "objects", 0755);
	return 0;
}

static int lend_objects(struct repo_copy *copy, const struct repo_source *source, struct error *err)
{
	struct arena *arena = &copy->arena;
	const char *lines = "";

	LIST_EACH(lender, source->lenders) {
		if (access(*lender, F_OK) < 0)
			continue;
		repo_borrow(&copy->repo, *lender);
		lines = arena_format(arena, "%s\"%s\"\n", lines,
				     text_escape(arena, *lender, "\"\\", "\\"));
	}
	TRY(link_objects(copy, source->objects_from, err));
	TRY(initialise(copy, COPY_OWN, source->uses_sha256, err));
	return write_file(copy, "objects/info/alternates",
			  arena_format(arena, "%s../" COPY_OWN "/objects\n", lines), err);
}

/* Of the links, only a symbolic ref gets there, in its usual form. */
static int copy_file(struct repo_copy *copy, const struct repo_file *file, struct error *err)
{
	struct arena *arena = &copy->arena;

	if (beneath_copy_file(file->from, copy->directory, file->path) == 0 || errno == ENOENT)
		return 0;
	if (errno != ELOOP || beneath_copy_directory(file->from, copy->directory,
						     beneath_parent(arena, file->path)) < 0)
		return error_errno(err, "cannot copy %s", file->path);

	const char *ref = repo_linked_ref(arena, file->from, file->path);

	return ref ? write_file(copy, file->path, arena_format(arena, "ref: %s\n", ref), err) : 0;
}

int repo_copy_fill(struct repo_copy *copy, const char *parent, const struct repo_source *source,
		   struct error *err)
{
	struct stat status;

	TRY(make_directory(copy, parent, err));
	/* Git runs as the owner. */
	if (geteuid() == 0 && source->files.count > 0 &&
	    (fstat(source->files.items[0].from, &status) < 0 ||
	     fchown(copy->directory, status.st_uid, status.st_gid) < 0))
		return error_errno(err, "cannot write to %s", copy->repo.path);
	LIST_EACH(file, source->files)
		TRY(copy_file(copy, file, err));

	const text_list checkouts = repo_list_checkouts(&copy->arena, copy->directory);

	LIST_EACH(checkout, checkouts) {
		TRY(list_tables(copy, *checkout, source->may_lack_tables, err));
		if (**checkout)
			TRY(write_file(copy, beneath_join(&copy->arena, *checkout, "commondir"),
				       "../..\n", err));
	}
	TRY(lend_objects(copy, source, err));
	return configure(copy, "", source->uses_sha256, err);
}
