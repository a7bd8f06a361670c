#include "feature/git/disarm.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/git/index.h"

enum {
	MOST_NAMED = 4,
	DEEPEST = 64
};

/* A file in a git directory. */
struct spot {
	int top; /* The git directory. */
	int directory;
	const char *path;  /* From TOP. */
	const char *shown; /* On the host. */
};

/* Its owner's git could still cross it, and whoever has closed it may have meant that. */
int disarm_open_directory(int parent, const char *name)
{
	AUTO_CLOSE int place =
		*name ? openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
		      : fcntl(parent, F_DUPFD_CLOEXEC, 0);
	struct stat status;

	if (fstat(place, &status) == 0 && (status.st_mode & S_IRWXU) != S_IRWXU)
		chmod(fd_link(place).path, (status.st_mode & ALLPERMS) | S_IRWXU);
	return openat(place, ".", O_RDONLY | O_CLOEXEC);
}

bool disarm_rename(struct arena *arena, int directory, const char *name)
{
	const char *aside = arena_format(arena, "%.200s" DISARMED, name);

	for (int number = 2; beneath_type(directory, aside); number++)
		aside = arena_format(arena, "%.200s.%d" DISARMED, name, number);
	return renameat(directory, name, directory, aside) == 0;
}

static bool set_aside(struct disarming *job, const struct spot *spot)
{
	const bool is_done = disarm_rename(job->arena, spot->directory, beneath_name(spot->path));

	LIST_ADD(job->arena, *(is_done ? &job->renamed : &job->failed), spot->shown);
	return is_done;
}

static void write_new(struct disarming *job, const struct spot *spot, struct bytes bytes)
{
	if (beneath_write(spot->directory, beneath_name(spot->path), bytes.start, bytes.size) < 0)
		LIST_ADD(job->arena, job->failed, spot->shown);
}

/* A clone of a private copy has borrowed objects by a path that only the sandbox had. */
static void end_loans(struct disarming *job, const struct spot *spot)
{
	static const char loan[] = "/" GUARD_LOAN "/";
	char *text =
		beneath_read(job->arena, spot->directory, "alternates", LARGEST_GIT_FILE, NULL);

	if (!text || !strstr(text, loan))
		return;
	for (char *found = text; (found = strstr(found, loan));)
		memmove(found + 1, found + strlen(loan), strlen(found + strlen(loan)) + 1);
	unlinkat(spot->directory, "alternates", 0);
	write_new(job, spot, (struct bytes){.start = text, .size = strlen(text)});
}

static void judge_file(struct disarming *job, const struct spot *spot,
		       const struct git_entry *entry)
{
	AUTO_ARENA struct arena arena = {0};
	struct git_change change = {
		.path = entry->content == CONTENT_GITFILE ? spot->shown : spot->path,
		.content = entry->content,
		.is_new = true,
		.base = "",
		.present = "",
		.tops = job->tops,
		.uses_sha256 = entry->content == CONTENT_INDEX &&
			       guard_uses_sha256(&arena, spot->top, entry->owner),
		.guarded = job->known.directories};
	struct git_verdict verdict = {0};
	struct error ignored;

	LIST_EACH(earlier, job->known.earlier)
		if (text_equal(earlier->path, spot->shown))
			change.base = change.present = earlier->text;
	change.wanted.start =
		beneath_read(&arena, spot->directory, beneath_name(spot->path),
			     entry->content == CONTENT_INDEX ? LARGEST_INDEX : LARGEST_GIT_FILE,
			     &change.wanted.size);

	const bool is_read = change.wanted.start &&
			     list_judge_confined(&arena, &change, &verdict, &ignored) == 0;
	const bool is_changed =
		is_read && entry->content == CONTENT_TODO &&
		(verdict.stored.size != change.wanted.size ||
		 memcmp(verdict.stored.start, change.wanted.start, change.wanted.size) != 0);

	if ((!is_read || verdict.objection || is_changed) && set_aside(job, spot) && is_read &&
	    (is_changed || entry->content == CONTENT_SETTINGS))
		write_new(job, spot, verdict.stored);
}

/* No one can set a file's time of change, and a rename changes it too. */
static bool is_left_alone(struct disarming *job, const struct spot *spot)
{
	struct stat status;

	if (job->known.changed)
		return !path_is_under_any(job->known.changed, spot->shown, "/");
	LIST_EACH(path, job->exempt)
		if (path_beneath(spot->shown, *path))
			return true;
	if (fstatat(spot->directory, beneath_name(spot->path), &status, AT_SYMLINK_NOFOLLOW) < 0)
		return job->only_notes;

	const char *stamp =
		arena_format(job->arena, "%ju %jd.%ld %s", (uintmax_t)status.st_ino,
			     (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, spot->shown);

	if (job->only_notes)
		LIST_ADD(job->arena, job->stamps, stamp);
	return job->only_notes || text_search(&job->stamps, stamp);
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static void disarm_directory(struct disarming *job, const struct spot *above, int depth)
{
	const text_list names = beneath_list(job->arena, above->directory, "");

	if (errno || depth > DEEPEST)
		LIST_ADD(job->arena, job->failed, above->shown);
	LIST_EACH(name, names) {
		struct spot spot = {.top = above->top,
				    .directory = above->directory,
				    .path = beneath_join(job->arena, above->path, *name),
				    .shown = path_join(job->arena, above->shown, *name)};
		const struct git_entry file = list_find_file(job->arena, spot.path);
		const bool is_folder =
			list_find_directory(job->arena, spot.path).kind != GIT_UNKNOWN;

		if (depth > DEEPEST || fnmatch("*" DISARMED, *name, 0) == 0 ||
		    (file.kind == GIT_UNKNOWN && !is_folder) ||
		    fnmatch("objects/?\?", spot.path, 0) == 0)
			continue;

		const unsigned int type = beneath_type(above->directory, *name);

		if (S_ISDIR(type) && is_folder) {
			AUTO_CLOSE int inner = disarm_open_directory(above->directory, *name);

			spot.directory = inner;
			disarm_directory(job, &spot, depth + 1);
		} else if (is_left_alone(job, &spot)) {
			continue;
		} else if (S_ISREG(type) && text_equal(spot.path, "objects/info/alternates")) {
			end_loans(job, &spot);
		} else if (S_ISLNK(type) || file.kind == GIT_REFUSED || file.kind == GIT_HOOK) {
			set_aside(job, &spot);
		} else if (file.content > CONTENT_REF) {
			judge_file(job, &spot, &file);
		}
	}
}

static void disarm_git_directory(struct disarming *job, int parent, const char *name,
				 const char *shown)
{
	AUTO_CLOSE int top = disarm_open_directory(parent, name);

	disarm_directory(
		job, &(struct spot){.top = top, .directory = top, .path = "", .shown = shown}, 0);
}

void disarm_place(struct disarming *job, const char *path)
{
	AUTO_CLOSE int directory = fd_open_exact(path, O_PATH | O_DIRECTORY);

	if (directory >= 0)
		disarm_git_directory(job, directory, "", path);
	else if (errno != ENOENT)
		LIST_ADD(job->arena, job->failed, path);
}

void disarm_entry(struct disarming *job, int directory, const char *shown)
{
	AUTO_CLOSE int opened = disarm_open_directory(directory, ".");
	const unsigned int type = beneath_type(opened, ".git");
	const struct spot spot = {.top = -1,
				  .directory = opened,
				  .path = ".git",
				  .shown = path_join(job->arena, shown, ".git")};

	if (S_ISDIR(type))
		disarm_git_directory(job, opened, ".git", spot.shown);
	else if (S_ISREG(type))
		judge_file(job, &spot,
			   &(struct git_entry){.content = CONTENT_GITFILE, .owner = ""});
	else if (type)
		set_aside(job, &spot);
	else if (opened < 0)
		LIST_ADD(job->arena, job->failed, shown);
}

static const char *list_some(struct arena *arena, const text_list *paths, const char *top)
{
	text_list names = {0};

	for (size_t i = 0; i < paths->count && i < MOST_NAMED; i++) {
		const char *rest = path_beneath(paths->items[i], top);

		LIST_ADD(arena, names, text_quote(arena, rest && *rest ? rest : paths->items[i]));
	}
	if (paths->count > MOST_NAMED)
		LIST_ADD(arena, names,
			 arena_format(arena, "and %zu more", paths->count - MOST_NAMED));
	return text_join(arena, &names, ", ");
}

void disarm_tell(const struct disarming *job, const char *shown, text_list *lines)
{
	struct arena *arena = job->arena;

	if (job->renamed.count > 0)
		LIST_ADD(
			arena, *lines,
			arena_format(
				arena,
				"disarmed the repository %s, whose %s could make your git run a program; the originals are kept as *" DISARMED,
				text_quote(arena, shown), list_some(arena, &job->renamed, shown)));
	if (job->failed.count > 0)
		LIST_ADD(arena, *lines,
			 arena_format(arena, "cannot disarm %s in %s; run no git there",
				      list_some(arena, &job->failed, shown),
				      text_quote(arena, shown)));
}

void git_disarm(struct arena *arena, const char *path, const struct git_surroundings *known,
		text_list *lines)
{
	AUTO_CLOSE int directory = fd_open_exact(path, O_PATH | O_DIRECTORY);
	struct disarming job = {.arena = arena, .known = *known};

	if (directory < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
		return;
	LIST_ADD(arena, job.tops, path);
	for (const char *above = path; !text_equal(above, "/");) {
		above = path_parent(arena, above);
		if (access(path_join(arena, above, ".git"), F_OK) == 0)
			LIST_ADD(arena, job.tops, above);
	}
	disarm_entry(&job, directory, path);
	if (beneath_type(directory, "HEAD") &&
	    (beneath_type(directory, "refs") || beneath_type(directory, "commondir")))
		disarm_git_directory(&job, directory, ".", path);
	disarm_tell(&job, path, lines);
}
