/*
 * --protect-git without namespaces, where nothing in a writable share can be covered. The launcher
 * holds a copy of what the covers would lie on, and puts it back once every process is gone. The
 * rest of each git directory is held to the list, as far as it has changed. Nothing is removed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "feature/git/disarm.h"
#include "plan/tree.h"
#include "run/launcher.h"

enum {
	LARGEST_COPY = 256 << 20
};

struct copy {
	const char *path;   /* Beneath the share. */
	struct stat status; /* Its mode is 0 if nothing is there. */
	const char *bytes;  /* Those of a file, or the text of a link. */
	size_t size;
	LIST(struct copy) entries;
};

struct original {
	const char *share;
	int top; /* That directory. */
	struct copy copy;
};

struct restoration {
	struct arena arena;
	LIST(struct original) originals;
	struct disarming job;
};

DECLARE_PART(launcher, restoration);

static bool has_other_rule(const cover_list *covers, const char *path)
{
	LIST_EACH(cover, *covers)
		if (cover->cause != CAUSE_GIT_GUARD && !cover->is_implicit &&
		    path_beneath(cover->path, path))
			return true;
	return false;
}

int restore_plan(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	mount_list kept = {0};

	if (planner->plan->engine != ENGINE_LANDLOCK)
		return 0;
	LIST_EACH(op, *ops) {
		const struct mount_op *share = tree_holder_above(ops, op);
		const char *path =
			op->cause == CAUSE_GIT_GUARD && tree_writes_host(share) &&
					(op->kind == MOUNT_READ_ONLY || op->kind == MOUNT_BAN)
				? path_join(planner->arena, share->bind.source,
					    path_beneath(op->target, share->target))
				: NULL;

		if (!path || has_other_rule(&planner->facts->covers, path) ||
		    has_other_rule(&planner->covers, path))
			LIST_ADD(planner->arena, kept, *op);
		else
			LIST_ADD(planner->arena, git_plan_to_fill(planner->plan)->restored,
				 (struct restored_path){.share = share->bind.source,
							.path = path,
							.origin = op->origin});
	}
	*ops = kept;
	if (git_plan(planner->plan)->restored.count > 0)
		planner_warn_of_engine(
			planner,
			"git's hooks and settings are put back only at exit, and its history is not protected");
	return 0;
}

static int look(int top, const char *path, struct stat *status)
{
	AUTO_CLOSE int fd = beneath_open(top, path, O_PATH);

	*status = (struct stat){0};
	if (fd < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : -1;
	return fstat(fd, status);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int take(struct arena *arena, int top, const char *path, struct copy *copy)
{
	*copy = (struct copy){.path = path, .bytes = ""};
	if (look(top, path, &copy->status) < 0)
		return -1;
	if (S_ISREG(copy->status.st_mode))
		copy->bytes = beneath_read(arena, top, path, LARGEST_COPY, &copy->size);
	if (S_ISLNK(copy->status.st_mode))
		copy->bytes = beneath_read_link(arena, top, path);
	if (!S_ISDIR(copy->status.st_mode))
		return copy->bytes ? 0 : -1;

	const text_list names = beneath_list(arena, top, path);

	if (errno)
		return -1;
	LIST_EACH(name, names) {
		struct copy entry;

		if (take(arena, top, beneath_join(arena, path, *name), &entry) < 0)
			return -1;
		LIST_ADD(arena, copy->entries, entry);
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the copy bounds it. */
static bool is_intact(int top, const struct copy *copy)
{
	AUTO_ARENA struct arena arena = {0};
	struct stat status;
	size_t size = 0;

	if (look(top, copy->path, &status) < 0 || status.st_mode != copy->status.st_mode)
		return false;
	if (S_ISLNK(status.st_mode))
		return text_equal(beneath_read_link(&arena, top, copy->path), copy->bytes);
	if (S_ISREG(status.st_mode)) {
		const char *bytes = beneath_read(&arena, top, copy->path, copy->size + 1, &size);

		return bytes && size == copy->size && memcmp(bytes, copy->bytes, size) == 0;
	}
	LIST_EACH(entry, copy->entries)
		if (!is_intact(top, entry))
			return false;
	return !S_ISDIR(status.st_mode) ||
	       (beneath_list(&arena, top, copy->path).count == copy->entries.count && !errno);
}

/* NOLINTNEXTLINE(misc-no-recursion): the same. */
static bool make(int directory, const struct copy *copy)
{
	const char *name = beneath_name(copy->path);
	const struct stat *status = &copy->status;
	AUTO_CLOSE int fd = -1;

	if (S_ISLNK(status->st_mode))
		return symlinkat(copy->bytes, directory, name) == 0;
	if (S_ISREG(status->st_mode))
		fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
	else if (!S_ISDIR(status->st_mode))
		return true;
	else if (mkdirat(directory, name, S_IRWXU) == 0)
		fd = beneath_open(directory, name, O_RDONLY | O_DIRECTORY);
	if (fd < 0 || fd_write_all(fd, copy->bytes, copy->size) < 0)
		return false;
	LIST_EACH(entry, copy->entries)
		if (!make(fd, entry))
			return false;
	return (geteuid() != 0 || fchown(fd, status->st_uid, status->st_gid) == 0) &&
	       fchmod(fd, status->st_mode & ALLPERMS) == 0;
}

/* The command may have closed a directory on the way, removed it, or put a link in its place. */
static bool put_back(struct arena *arena, const struct original *original)
{
	const text_list names = text_split(arena, original->copy.path, "/");
	const char *last = names.items[names.count - 1];
	AUTO_CLOSE int directory = disarm_open_directory(original->top, "");

	for (size_t i = 0; i + 1 < names.count; i++) {
		const unsigned int type = beneath_type(directory, names.items[i]);

		if (!S_ISDIR(type) && ((type && !disarm_rename(arena, directory, names.items[i])) ||
				       mkdirat(directory, names.items[i], ACCESSPERMS) < 0))
			return false;
		fd_replace(&directory, disarm_open_directory(directory, names.items[i]));
	}
	return is_intact(original->top, &original->copy) ||
	       (directory >= 0 &&
		(!beneath_type(directory, last) || disarm_rename(arena, directory, last)) &&
		make(directory, &original->copy));
}

static void disarm_places(struct launcher *launcher, struct disarming *job)
{
	const mount_list *ops = &launcher->plan->spec.mounts;

	LIST_EACH(place, git_facts(&launcher->launch->facts)->places)
		if (tree_writes_host(tree_holder(ops, place->directory)))
			disarm_place(job, place->directory);
}

int restore_start(struct launcher *launcher, struct error *err)
{
	const struct facts *facts = &launcher->launch->facts;

	if (git_plan(launcher->plan)->restored.count == 0)
		return 0;

	struct restoration *all = restoration_to_fill(launcher);
	struct arena *arena = &all->arena;
	struct disarming *job = &all->job;

	*job = (struct disarming){.arena = arena, .only_notes = true};
	LIST_EACH(each, git_plan(launcher->plan)->restored) {
		struct original original = {
			.share = each->share,
			.top = fd_open_exact(each->share, O_PATH | O_DIRECTORY)};

		if (original.top < 0 ||
		    take(arena, original.top, path_beneath(each->path, each->share),
			 &original.copy) < 0) {
			error_errno(err, "%s: cannot copy %s", each->origin, each->path);
			fd_close(&original.top);
			return error_remedy(err, "make it readable, or add --no-protect-git");
		}
		LIST_ADD(arena, all->originals, original);
		LIST_ADD(arena, job->exempt, each->path);
	}
	LIST_EACH(exception, facts->exceptions)
		if (exception->kind == COVER_PROTECT)
			LIST_ADD(arena, job->exempt, exception->path);
	LIST_EACH(place, git_facts(facts)->places) {
		LIST_ADD(arena, job->known.directories, place->directory);
		if (place->top)
			LIST_ADD(arena, job->tops, place->top);
	}
	disarm_places(launcher, job);
	text_sort(&job->stamps);
	job->only_notes = false;
	job->failed.count = 0;
	return 0;
}

void restore_stop(struct launcher *launcher)
{
	if (git_plan(launcher->plan)->restored.count == 0)
		return;

	struct restoration *all = restoration_to_fill(launcher);
	struct arena *arena = &all->arena;
	const bool is_whole = all->job.arena && !all->job.only_notes;
	text_list lines = {0};

	LIST_EACH(original, all->originals) {
		const char *shown =
			text_quote(arena, path_join(arena, original->share, original->copy.path));

		if (!is_intact(original->top, &original->copy))
			LIST_ADD(
				arena, lines,
				put_back(arena, original)
					? arena_format(
						  arena,
						  "put %s back as it was; what the command left is kept as *" DISARMED,
						  shown)
					: arena_format(arena,
						       "cannot put %s back; run no git there",
						       shown));
		fd_close(&original->top);
	}
	if (is_whole) {
		disarm_places(launcher, &all->job);
		disarm_tell(&all->job,
			    git_facts(&launcher->launch->facts)->places.items[0].directory, &lines);
	}
	LIST_EACH(line, lines)
		report_say(launcher->report, RUN_WARNING, *line);
	arena_free(arena);
}
