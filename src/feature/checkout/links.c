/* A write to a file with a hard link outside the checkout would change that too. pnpm makes such.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/sparse.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "plan/tree.h"
#include "run/launcher.h"

#define DRAFT ".fortify-copy"

enum {
	PROGRESS_MS = 2000
};

struct name {
	const struct inventory_directory *directory;
	const struct inventory_entry *entry;
};

/* All the names that one file has in the checkout. */
struct file {
	const struct name *names;
	size_t count;
};

typedef LIST(struct file) file_list;

static int compare_names(const void *left_name, const void *right_name)
{
	const struct name *left = left_name;
	const struct name *right = right_name;

	if (left->directory->device != right->directory->device)
		return left->directory->device < right->directory->device ? -1 : 1;
	return (left->entry->inode > right->entry->inode) -
	       (left->entry->inode < right->entry->inode);
}

static bool is_writable(const struct checkout *checkout, const mount_list *shares, struct name name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = inventory_path(&arena, name.directory, name.entry);

	return !checkout_is_guarded(checkout, path) &&
	       tree_writes_host(tree_holder(shares, path_join(&arena, checkout->run.top, path)));
}

/* Its owner could make it writable. */
static bool can_be_changed(int top, const char *path)
{
	struct stat status;

	return fstatat(top, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	       (status.st_uid == geteuid() || faccessat(top, path, W_OK, AT_EACCESS) == 0);
}

static file_list find_shared_files(const struct checkout *checkout,
				   const struct inventory *inventory, const struct plan *plan)
{
	struct arena *arena = checkout->arena;
	const mount_list shares = tree_by_source(arena, &plan->spec.mounts);
	LIST(struct name) names = {0};
	file_list files = {0};

	LIST_EACH(directory, inventory->directories)
		INVENTORY_EACH(entry, *directory) {
			const struct name name = {.directory = *directory, .entry = entry};

			if (entry->links > 1 && S_ISREG(entry->mode) &&
			    is_writable(checkout, &shares, name))
				LIST_ADD(arena, names, name);
		}
	LIST_SORT(names, compare_names);
	for (size_t first = 0, end = 1; first < names.count; end++) {
		if (end < names.count && compare_names(&names.items[first], &names.items[end]) == 0)
			continue;
		if (names.items[first].entry->links > end - first &&
		    can_be_changed(checkout->top,
				   inventory_path(arena, names.items[first].directory,
						  names.items[first].entry)))
			LIST_ADD(arena, files,
				 (struct file){.names = &names.items[first], .count = end - first});
		first = end;
	}
	return files;
}

/* Among them is its ACL. */
static void copy_attributes(int from, int to)
{
	static char names[XATTR_LIST_MAX];
	static char value[XATTR_SIZE_MAX];
	const ssize_t length = flistxattr(from, names, sizeof(names));

	for (const char *name = names; name - names < length; name += strlen(name) + 1) {
		const ssize_t size = fgetxattr(from, name, value, sizeof(value));

		if (size >= 0)
			fsetxattr(to, name, value, (size_t)size, 0);
	}
}

static int write_draft(int directory, int original, const struct stat *status)
{
	AUTO_CLOSE int copy =
		openat(directory, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (copy < 0 || (ioctl(copy, FICLONE, original) < 0 &&
			 sparse_copy(original, copy, status->st_size) < 0))
		return -1;
	copy_attributes(original, copy);

	/* This also takes its capabilities away: a running command could have written to it. */
	const bool has_owner = fchown(copy, status->st_uid, status->st_gid) == 0;

	if (fchmod(copy, status->st_mode & (has_owner ? ALLPERMS : ACCESSPERMS)) < 0)
		return -1;
	return futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim});
}

/* A write of the host's since the copy began must not be lost. */
static bool is_unwritten(int directory, const char *name, const struct stat *status)
{
	struct stat now;

	errno = EAGAIN;
	return fstatat(directory, name, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
	       now.st_ino == status->st_ino && now.st_size == status->st_size &&
	       memcmp(&now.st_mtim, &status->st_mtim, sizeof(now.st_mtim)) == 0;
}

/* Puts a copy of ORIGINAL at NAME; or, if there is a COPY already, a link to that. */
static int replace(int top, const struct name *name, int original, const struct stat *status,
		   int *copy)
{
	AUTO_CLOSE int directory =
		inventory_open(top, inventory_name(&name->directory->self), O_RDONLY | O_DIRECTORY);
	const mode_t mode = name->directory->self.mode & ALLPERMS;
	const char *own = inventory_name(name->entry);

	if (directory < 0)
		return -1;

	const bool is_opened = !(mode & S_IWUSR) && fchmod(directory, mode | S_IWUSR) == 0;

	unlinkat(directory, DRAFT, 0);

	const bool is_done = (*copy < 0 ? write_draft(directory, original, status)
					: linkat(AT_FDCWD, fd_link(*copy).path, directory, DRAFT,
						 AT_SYMLINK_FOLLOW)) == 0 &&
			     is_unwritten(directory, own, status) &&
			     renameat(directory, DRAFT, directory, own) == 0;
	const int cause = errno;

	if (!is_done)
		unlinkat(directory, DRAFT, 0);
	else if (*copy < 0)
		*copy = openat(directory, own, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (is_opened)
		fchmod(directory, mode);
	errno = cause;
	return is_done ? 0 : -1;
}

static int separate(const struct checkout *checkout, const struct file *file, const char *path)
{
	const int top = checkout->top;
	AUTO_CLOSE int original = inventory_open(top, path, O_RDONLY);
	AUTO_CLOSE int copy = -1;
	struct stat status;

	if (original < 0 || fstat(original, &status) < 0)
		return -1;
	errno = EPERM;
	if (!S_ISREG(status.st_mode) ||
	    (checkout->is_running && status.st_mode & (S_ISUID | S_ISGID)))
		return -1;
	for (size_t i = 0; i < file->count; i++)
		if (replace(top, &file->names[i], original, &status, &copy) < 0)
			return -1;
	return 0;
}

static const char *path_of(struct arena *arena, const struct file *file)
{
	return inventory_path(arena, file->names->directory, file->names->entry);
}

/* Before the command starts there is a REPORT; in a helper, a LAUNCHER. */
struct listener {
	struct report *report;
	struct launcher *launcher;
};

static void say(struct listener listener, enum run_voice voice, const char *line)
{
	if (listener.launcher)
		checkout_notify(listener.launcher, line);
	else
		checkout_say_now(listener.report, voice, line);
}

static bool separate_all(const struct checkout *checkout, const file_list *files,
			 struct listener listener)
{
	struct arena *arena = checkout->arena;
	int64_t next_line = clock_milliseconds() + PROGRESS_MS;
	text_list left = {0};
	int cause = 0;

	if (files->count == 0)
		return false;
	say(listener, RUN_HINT,
	    arena_format(
		    arena,
		    "copying %zu %s hard links outside the checkout, so that a write here changes nothing there",
		    files->count, files->count > 1 ? "files that have" : "file that has"));
	LIST_EACH(file, *files) {
		const char *path = path_of(arena, file);

		if (separate(checkout, file, path) < 0 && errno != ENOENT) {
			cause = errno;
			LIST_ADD(arena, left, path_join(arena, checkout->run.top, path));
		}
		if (checkout->is_running || clock_until(next_line) > 0)
			continue;
		say(listener, RUN_HINT,
		    arena_format(arena, "copied %td of %zu", file - files->items + 1,
				 files->count));
		next_line = clock_milliseconds() + PROGRESS_MS;
	}
	if (left.count > 0)
		say(listener, RUN_WARNING,
		    arena_format(
			    arena,
			    "cannot copy %s: %s; a write there also changes a file outside the checkout",
			    checkout_name_some(arena, &left), strerror(cause)));
	return left.count < files->count;
}

bool checkout_separate_links(struct checkout *checkout, const struct plan *plan,
			     struct report *report)
{
	const file_list files = find_shared_files(checkout, &checkout->before, plan);

	return separate_all(checkout, &files, (struct listener){.report = report});
}

/* The host paths that the sandbox hides, protects, or shows a copy of; sorted. */
static text_list list_covered(struct arena *arena, const struct launcher *launcher)
{
	text_list paths = {0};

	LIST_EACH(cover, launcher->launch->facts.covers)
		if (cover->kind != COVER_PIN)
			LIST_ADD(arena, paths, cover->path);
	LIST_EACH(op, launcher->plan->spec.mounts)
		if (mount_is_copy(op))
			LIST_ADD(arena, paths, op->file.original);
	text_sort(&paths);
	return paths;
}

/* Its draft would show what the sandbox hides, and the rename would lift the cover. */
static bool is_covered(const struct checkout *checkout, const text_list *covered,
		       const struct file *file)
{
	struct arena *arena = checkout->arena;

	for (const struct name *name = file->names; name < file->names + file->count; name++)
		if (checkout_has_name(&checkout->sought.names, inventory_name(name->entry)) ||
		    path_is_under_any(
			    covered,
			    path_join(arena, checkout->run.top,
				      inventory_path(arena, name->directory, name->entry)),
			    checkout->run.top))
			return true;
	return false;
}

bool checkout_separate_new_links(struct launcher *launcher)
{
	AUTO_ARENA struct arena arena = {0};
	struct checkout watched = *checkout(&launcher->launch->facts);

	watched.arena = &arena;

	const struct inventory now = checkout_look(&watched);
	const file_list shared = find_shared_files(&watched, &now, launcher->plan);
	const text_list covered = list_covered(&arena, launcher);
	file_list files = {0};

	LIST_EACH(file, shared)
		if (!is_covered(&watched, &covered, file))
			LIST_ADD(&arena, files, *file);
	return separate_all(&watched, &files, (struct listener){.launcher = launcher});
}
