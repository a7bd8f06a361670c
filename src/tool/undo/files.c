/* Putting files back. A command has made this tree, so no link in it is followed. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "tool/undo/steps.h"

#define DRAFT ".fortify-undo"
#define ASIDE ".after-run"

struct step {
	const struct snapshot_change *change;
	struct inventory_entry now;
	struct bytes contents;
	bool is_left;
};

typedef LIST(struct step) step_list;

/* Returns -1 with errno set if it cannot. */
typedef int step_action(struct undoer *undoer, const struct step *step, int parent,
			const char *name);

/* For each of the IDS, CONTENTS gets an item. They stay mapped for good. */
static int fetch_all(const struct undoer *undoer, const text_list *ids, struct bytes *contents,
		     struct error *err)
{
	const char *lines = text_join(undoer->arena, ids, "\n");
	AUTO_CLOSE int input = fd_from_bytes(lines, strlen(lines));
	AUTO_CLOSE int output = open(undoer->store.path, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);

	if (output < 0)
		output = fd_from_bytes("", 0);
	if (input < 0 || output < 0)
		return error_errno(err, "cannot run git");
	TRY(git_run(&undoer->store, GIT_WORDS("cat-file", "--buffer", "--batch=%(objectsize)"),
		    input, output, err));

	const off_t size = write(output, "", 1) < 0 ? -1 : lseek(output, 0, SEEK_END);
	char *at =
		size < 0 ? MAP_FAILED : mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, output, 0);

	if (at == MAP_FAILED)
		return error_errno(err, "cannot read the snapshot");

	const char *end = at + size;

	for (size_t i = 0; i < ids->count; i++) {
		const size_t length = strtoul(at, &at, 10);

		if (*at != '\n' || end - at < 3 || length > (size_t)(end - at - 3))
			return error_set(err, EIO, "%s lacks %s", undoer->store.path,
					 ids->items[i]);
		contents[i] = (struct bytes){.start = at + 1, .size = length};
		at += length + 2;
	}
	return 0;
}

int undo_fetch(const struct undoer *undoer, const struct inventory_entry *entry,
	       struct bytes *contents, struct error *err)
{
	const char *id = snapshot_id_text(undoer->arena, entry);

	return fetch_all(undoer, &(text_list){.items = &id, .count = 1}, contents, err);
}

static int fetch_steps(const struct undoer *undoer, const step_list *steps, struct error *err)
{
	struct bytes *contents = arena_alloc(undoer->arena, (steps->count + 1) * sizeof(*contents));
	text_list ids = {0};

	LIST_EACH(step, *steps)
		if (snapshot_has(&step->change->before))
			LIST_ADD(undoer->arena, ids,
				 snapshot_id_text(undoer->arena, &step->change->before));
	if (ids.count > 0)
		TRY(fetch_all(undoer, &ids, contents, err));
	LIST_EACH(step, *steps)
		if (snapshot_has(&step->change->before))
			step->contents = *contents++;
	return 0;
}

static void say(const struct undoer *undoer, const char *path, const char *text)
{
	undoer->request->say(arena_format(undoer->arena, "%s: %s",
					  text_quote(undoer->arena, *path ? path : "."), text));
}

static struct inventory_entry find_now(const struct undoer *undoer, const char *path)
{
	const struct inventory_directory *directory = inventory_find(undoer->now, path);
	const struct inventory_entry *entry =
		directory
			? &directory->self
			: inventory_find_entry(
				  inventory_find(undoer->now, beneath_parent(undoer->arena, path)),
				  beneath_name(path));

	return entry ? *entry : (struct inventory_entry){0};
}

/* Whether it has contents, and no snapshot has them. */
static bool is_only_copy(const struct inventory_entry *entry)
{
	return (S_ISREG(entry->mode) || S_ISLNK(entry->mode)) && !snapshot_has(entry);
}

static bool is_chosen(const struct undoer *undoer, const char *path)
{
	return undoer->paths.count == 0 || beneath_any(path, &undoer->paths);
}

static step_list choose_steps(struct undoer *undoer)
{
	step_list steps = {0};

	LIST_EACH(change, undoer->snapshot->changes) {
		const struct step step = {.change = change, .now = find_now(undoer, change->path)};
		const struct inventory_entry *before = &change->before;

		if (!is_chosen(undoer, change->path) || snapshot_is_same(before, &step.now))
			continue;
		if (!snapshot_is_same(&change->after, &step.now)) {
			say(undoer, change->path, "kept, since it has changed after the run");
			undoer->kept++;
		} else if (before->mode ? !S_ISDIR(before->mode) && !snapshot_has(before)
					: is_only_copy(&step.now)) {
			say(undoer, change->path, "not undone, since snapshots leave it out");
		} else {
			LIST_ADD(undoer->arena, steps, step);
		}
	}
	LIST_EACH(path, undoer->snapshot->left_out)
		if (is_chosen(undoer, *path))
			say(undoer, *path, "not undone, since snapshots leave it out");
	return steps;
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int open_or_make(struct undoer *undoer, const char *path)
{
	const int directory = inventory_open(undoer->top, path, O_RDONLY | O_DIRECTORY);

	if (directory >= 0 || errno != ENOENT || !*path)
		return directory;

	AUTO_CLOSE int parent = open_or_make(undoer, beneath_parent(undoer->arena, path));

	if (parent < 0 || mkdirat(parent, beneath_name(path), ACCESSPERMS) < 0 ||
	    beneath_give_away(parent, beneath_name(path)) < 0)
		return -1;
	return inventory_open(undoer->top, path, O_RDONLY | O_DIRECTORY);
}

static int make_room(struct undoer *undoer, const struct step *step, int parent, const char *name)
{
	const mode_t wanted = step->change->before.mode;

	if (S_ISDIR(step->now.mode))
		return S_ISDIR(wanted) ? 0 : unlinkat(parent, name, AT_REMOVEDIR);
	if (!is_only_copy(&step->now))
		return step->now.mode && (!wanted || S_ISDIR(wanted)) ? unlinkat(parent, name, 0)
								      : 0;
	if (renameat2(parent, name, parent, arena_format(undoer->arena, "%s" ASIDE, name),
		      RENAME_NOREPLACE) < 0)
		return -1;
	say(undoer, step->change->path,
	    "no snapshot can hold the run's version, which now ends in " ASIDE);
	return 0;
}

static int put_back(struct undoer *undoer, const struct step *step, int parent, const char *name)
{
	const mode_t mode = step->change->before.mode;

	if (S_ISDIR(mode) && S_ISDIR(step->now.mode))
		return 0;
	if (S_ISDIR(mode))
		return mkdirat(parent, name, S_IRWXU) < 0 ? -1 : beneath_give_away(parent, name);
	unlinkat(parent, DRAFT, 0);

	AUTO_CLOSE int file = S_ISLNK(mode) ? -1
					    : openat(parent, DRAFT,
						     O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	const bool is_written = S_ISLNK(mode)
					? symlinkat(arena_copy(undoer->arena, step->contents.start,
							       step->contents.size),
						    parent, DRAFT) == 0
					: file >= 0 &&
						  fd_write_all(file, step->contents.start,
							       step->contents.size) == 0 &&
						  fchmod(file, mode & ACCESSPERMS) == 0;

	if (is_written && beneath_give_away(parent, DRAFT) == 0 &&
	    renameat(parent, DRAFT, parent, name) == 0)
		return 0;

	const int cause = errno;

	unlinkat(parent, DRAFT, 0);
	return errno = cause, -1;
}

static int set_mode(struct undoer *undoer, const struct step *step, int parent, const char *name)
{
	AUTO_CLOSE int directory =
		inventory_open(undoer->top, step->change->path, O_PATH | O_DIRECTORY);

	return directory < 0 ? -1
			     : chmod(fd_link(directory).path, step->change->before.mode & ALLPERMS);
}

/* A read-only directory is writable meanwhile. A new one that is not empty just stays. */
static void take(struct undoer *undoer, struct step *step, step_action *action)
{
	const char *path = step->change->path;

	if (step->is_left)
		return;

	AUTO_CLOSE int parent = open_or_make(undoer, beneath_parent(undoer->arena, path));
	struct stat status = {0};
	const bool is_opened = parent >= 0 && action != set_mode && fstat(parent, &status) == 0 &&
			       !(status.st_mode & S_IWUSR) &&
			       fchmod(parent, (status.st_mode & ALLPERMS) | S_IWUSR) == 0;

	step->is_left = parent < 0 || action(undoer, step, parent, beneath_name(path)) < 0;
	if (step->is_left && (errno != ENOTEMPTY || step->change->before.mode)) {
		say(undoer, path, arena_format(undoer->arena, "not undone: %s", strerror(errno)));
		undoer->failed++;
	}
	if (is_opened)
		fchmod(parent, status.st_mode & ALLPERMS);
}

static void show(const struct undoer *undoer, const struct step *step)
{
	const struct snapshot_change *change = step->change;
	const mode_t mode = change->before.mode ? change->before.mode : step->now.mode;

	undoer->request->show(
		arena_format(undoer->arena, "%s %s%s", change->before.mode ? "restore" : "remove ",
			     text_quote(undoer->arena, *change->path ? change->path : "."),
			     S_ISDIR(mode) ? "/" : ""));
}

int undo_files(struct undoer *undoer, struct error *err)
{
	const step_list steps = choose_steps(undoer);

	if (!undoer->request->is_dry) {
		TRY(fetch_steps(undoer, &steps, err));
		for (size_t i = steps.count; i-- > 0;)
			if (steps.items[i].now.mode)
				take(undoer, &steps.items[i], make_room);
		LIST_EACH(step, steps)
			if (step->change->before.mode)
				take(undoer, step, put_back);
		for (size_t i = steps.count; i-- > 0;)
			if (S_ISDIR(steps.items[i].change->before.mode))
				take(undoer, &steps.items[i], set_mode);
	}
	LIST_EACH(step, steps)
		if (!step->is_left)
			show(undoer, step);
	return 0;
}
