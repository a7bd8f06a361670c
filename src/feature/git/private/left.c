/* Finding the copies of runs that are over, and seeing each to its end. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/disarm.h"
#include "feature/git/private/private.h"
#include "repo/layout.h"
#include "store/prune.h"

enum {
	TURN_PATIENCE_MS = 5000,
	MOST_TRIES = 6,
};

/* A command can take that lock too, so it is not waited for to the end. */
int private_take_turn(const char *directory)
{
	const int fd = fd_open_exact(directory, O_RDONLY | O_DIRECTORY);

	if (fd >= 0)
		fd_lock(fd, LOCK_EX, TURN_PATIENCE_MS);
	return fd;
}

static int disarm_work_tree(const struct private_run *run, struct error *err)
{
	struct arena *arena = run->arena;
	struct disarming job = {
		.arena = arena, .tops = run->guard.tops, .known.directories = run->guard.guarded};
	text_list directories = {0};

	LIST_ADD(arena, directories, "");
	for (size_t i = 0; i < directories.count; i++) {
		const char *path = directories.items[i];
		AUTO_CLOSE int directory = beneath_open(run->own, path, O_PATH);

		disarm_entry(&job, directory, path_join(arena, run->guard.source, path));

		const text_list names = beneath_list(arena, run->own, path);

		if (errno)
			return error_errno(err, "cannot list %s", path);
		LIST_EACH(name, names)
			if (!text_equal(*name, ".git") && S_ISDIR(beneath_type(directory, *name)))
				LIST_ADD(arena, directories, beneath_join(arena, path, *name));
	}
	disarm_tell(&job, run->guard.source, run->lines);
	return job.failed.count ? error_set(err, EPERM, "it cannot be disarmed") : 0;
}

static int bring_work_tree(const struct private_run *run, struct error *err)
{
	TRY(disarm_work_tree(run, err));

	const text_list names = beneath_list(run->arena, run->own, "");

	LIST_EACH(name, names) {
		const char *shown =
			text_quote(run->arena, path_join(run->arena, run->guard.source, *name));

		if (run->host < 0 || beneath_type(run->host, *name) ||
		    private_find(run, *name, false).kind == GIT_REFUSED ||
		    guard_has_rule_beneath(&run->guard, *name) ||
		    renameat(run->own, *name, run->host, *name) < 0)
			TRY(private_keep(run, *name,
					 arena_format(run->arena, "a change to %s", shown), err));
	}
	return 0;
}

static int keep_wreck(const struct private_run *run, int directory, struct error *err)
{
	if (renameat(directory, "own", AT_FDCWD, run->kept_path) < 0)
		return error_errno(err, "cannot keep it");
	LIST_ADD(
		run->arena, *run->lines,
		arena_format(
			run->arena,
			"the command has destroyed its copy of %s; yours is as it was, and the remains are in %s",
			text_quote(run->arena, run->guard.source),
			text_quote(run->arena, run->kept_path)));
	return 0;
}

/* Without a record, no command has run in it. */
static int finish_run(struct private_run run, int directory, const char *home, struct error *err)
{
	size_t size = 0;
	const char *record = beneath_read(run.arena, directory, "record", LARGEST_GIT_FILE, &size);

	if (!record)
		return errno == ENOENT ? 0 : error_errno(err, "cannot read its record");
	if (!text_equal(record, RECORD_VERSION) || size <= sizeof(RECORD_VERSION))
		return error_set(err, ENOTSUP, "another version of fortify has made it");

	const text_list words = text_split_nuls(run.arena, record + sizeof(RECORD_VERSION),
						size - sizeof(RECORD_VERSION));

	run.guard = guard_from_words(run.arena, &words);
	if (!run.guard.is_work_tree)
		run.guard.source = home;

	AUTO_CLOSE int host = run.host = fd_open_exact(run.guard.source, O_RDONLY | O_DIRECTORY);
	AUTO_CLOSE int base = run.base = beneath_open(directory, "base", O_RDONLY | O_DIRECTORY);
	AUTO_CLOSE int place = beneath_open(directory, "own", O_PATH | O_DIRECTORY);

	if (place < 0 && errno == ENOENT)
		return 0;
	chmod(fd_link(place).path, 0700);

	AUTO_CLOSE int own = run.own = beneath_open(directory, "own", O_RDONLY | O_DIRECTORY);

	if (base < 0 || own < 0)
		return error_errno(err, "cannot open it");
	if (run.guard.is_work_tree)
		return bring_work_tree(&run, err);
	return repo_is_at(own, "") || !repo_is_at(base, "") ? private_bring_in(&run, err)
							    : keep_wreck(&run, directory, err);
}

/* The record goes first: half of a copy would pass for one in which branches were deleted. */
static int remove_run(int directory, const char *path, struct error *err)
{
	if (unlinkat(directory, "record", 0) < 0 && errno != ENOENT)
		return error_errno(err, "cannot remove it");
	TRY(prune_empty(path, err));
	rmdir(path);
	return 0;
}

/* Most causes pass, as a lock does. After a few tries, it is left to the user. */
static void note_failure(const struct private_run *run, int directory, const struct error *err)
{
	struct arena *arena = run->arena;
	const char *kept = arena_format(arena, "%s-whole", run->kept_path);
	AUTO_CLOSE int tries = openat(directory, "tries",
				      O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0644);
	const bool is_given_up = err->code != ENOTSUP && write(tries, ".", 1) == 1 &&
				 lseek(tries, 0, SEEK_CUR) >= MOST_TRIES &&
				 rename(run->path, kept) == 0;

	LIST_ADD(arena, *run->lines,
		 arena_format(arena, "cannot bring in the git work in %s: %s; %s",
			      text_quote(arena, is_given_up ? kept : run->path), err->text,
			      is_given_up ? "it is kept there" : "the next run here tries again"));
}

void git_bring_in_left(struct arena *arena, const char *directory, text_list *lines)
{
	const char *folder = path_join(arena, directory, GIT_OWN_FOLDER);

	if (access(folder, W_OK) < 0)
		return;

	AUTO_CLOSE int home = private_take_turn(directory);
	const text_list names = fd_list_directory(arena, home, GIT_OWN_FOLDER, RUN_PREFIX);

	LIST_EACH(name, names) {
		const struct private_run run = {
			.arena = arena,
			.path = path_join(arena, folder, *name),
			.kept_path = arena_format(arena, "%s/" KEPT_PREFIX "%s", folder,
						  *name + strlen(RUN_PREFIX)),
			.lines = lines};
		AUTO_CLOSE int lock = fd_open_exact(run.path, O_RDONLY | O_DIRECTORY);
		struct error err;

		if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 &&
		    (finish_run(run, lock, directory, &err) < 0 ||
		     remove_run(lock, run.path, &err) < 0))
			note_failure(&run, lock, &err);
	}
	rmdir(folder);
}
