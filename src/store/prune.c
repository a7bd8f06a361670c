#include "store/prune.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree_walk.h"

static void open_to_owner(const FTSENT *entry)
{
	if (entry->fts_info == FTS_D && (entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
		chmod(entry->fts_accpath, entry->fts_statp->st_mode | S_IRWXU);
}

static int remove_entry(const FTSENT *entry)
{
	if (entry->fts_info == FTS_D || entry->fts_level == FTS_ROOTLEVEL)
		return 0;
	if (entry->fts_info != FTS_DP)
		return unlink(entry->fts_accpath);
	return rmdir(entry->fts_accpath) < 0 && errno != ENOTEMPTY ? -1 : 0;
}

int prune_tree(const char *top, const text_list *kept, struct error *err)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (text_search(kept, path_beneath(entry->fts_path, top))) {
			fts_set(walk, entry, FTS_SKIP);
			continue;
		}
		open_to_owner(entry);
		if (tree_walk_has_failed(entry) || remove_entry(entry) < 0)
			return error_errno(err, "cannot remove %s", entry->fts_path);
	}
	return errno ? error_errno(err, "cannot empty %s", top) : 0;
}

int prune_empty(const char *top, struct error *err)
{
	return prune_tree(top, &(text_list){0}, err);
}

int prune_remove(const char *path, struct error *err)
{
	if (unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR)
		return 0;
	TRY(prune_empty(path, err));
	return rmdir(path) < 0 ? error_errno(err, "cannot remove %s", path) : 0;
}

static text_list list_above(struct arena *arena, const text_list *paths)
{
	text_list above = {0};

	LIST_ADD(arena, above, "");
	LIST_EACH(path, *paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			LIST_ADD(arena, above, arena_copy(arena, *path, (size_t)(slash - *path)));
	text_sort(&above);
	return above;
}

int prune_adopt(struct arena *arena, const char *top, text_list *kept, struct error *err)
{
	const text_list above = list_above(arena, kept);
	const text_list known = *kept;
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		const char *rest = path_beneath(entry->fts_path, top);

		if (tree_walk_has_failed(entry))
			return error_errno(err, "cannot read %s", entry->fts_path);
		if (entry->fts_info == FTS_DP ||
		    (text_search(&above, rest) && !text_search(&known, rest)))
			continue;
		if (!text_search(&known, rest))
			LIST_ADD(arena, *kept, arena_text(arena, rest));
		fts_set(walk, entry, FTS_SKIP);
	}
	if (errno)
		return error_errno(err, "cannot read %s", top);
	text_sort(kept);
	return 0;
}

/* What becomes of a directory's entries. */
enum fate {
	FATE_BY_NAME,
	FATE_KEPT,
	FATE_REMOVED,
};

enum checkout {
	CHECKOUT_NONE,
	CHECKOUT_CLONE,	   /* Or a submodule. Caches hold those too. */
	CHECKOUT_WORKTREE, /* A linked one, which is always someone's work. */
};

/* A mount may have lain on a ".git" of fortify's making, which is empty. */
static enum checkout checkout_at(const FTSENT *directory)
{
	AUTO_CLOSE int fd = open(directory->fts_accpath, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	AUTO_CLOSE int git = openat(fd, ".git", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char text[PATH_MAX] = "";

	if (git >= 0 && read(git, text, sizeof(text) - 1) > 0)
		return strstr(text, "/worktrees/") ? CHECKOUT_WORKTREE : CHECKOUT_CLONE;
	return fstatat(fd, ".git/HEAD", &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0
		       ? CHECKOUT_CLONE
		       : CHECKOUT_NONE;
}

/* A sticky directory lay around a share: see mount_op.marks_parent. */
static enum fate fate_among_settings(const FTSENT *entry)
{
	if (entry->fts_info != FTS_D)
		return FATE_REMOVED;
	if (checkout_at(entry) == CHECKOUT_WORKTREE)
		return FATE_KEPT;
	return entry->fts_statp->st_mode & S_ISVTX ? FATE_BY_NAME : FATE_REMOVED;
}

static enum fate fate_of(const FTSENT *entry)
{
	const struct stat *status = entry->fts_statp;
	const enum fate inherited = (enum fate)entry->fts_parent->fts_number;

	if (inherited == FATE_REMOVED ||
	    (inherited == FATE_BY_NAME && *path_name(entry->fts_name) == '.'))
		return fate_among_settings(entry);
	if (entry->fts_info == FTS_D)
		return inherited == FATE_KEPT || checkout_at(entry) != CHECKOUT_NONE ? FATE_KEPT
										     : FATE_BY_NAME;
	if (S_ISREG(status->st_mode))
		return status->st_mode == S_IFREG && status->st_size == 0 ? FATE_REMOVED
									  : FATE_KEPT;
	return S_ISLNK(status->st_mode) ? FATE_KEPT : FATE_REMOVED;
}

static void count_file(struct arena *arena, const FTSENT *entry, struct sifted *sifted)
{
	sifted->count++;
	if (!sifted->first || entry->fts_pathlen < strlen(sifted->first))
		sifted->first = arena_text(arena, entry->fts_path);
}

int prune_sift(struct arena *arena, const char *top, struct sifted *sifted, struct error *err)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (tree_walk_has_failed(entry))
			return error_errno(err, "cannot read %s", entry->fts_path);
		open_to_owner(entry);
		if (entry->fts_info != FTS_DP)
			entry->fts_number = fate_of(entry);
		if (entry->fts_number == FATE_REMOVED && remove_entry(entry) < 0)
			return error_errno(err, "cannot remove %s", entry->fts_path);
		if (entry->fts_number == FATE_KEPT && entry->fts_info == FTS_F)
			count_file(arena, entry, sifted);
	}
	/* What lies too deep to be judged is kept. */
	if (errno == ENAMETOOLONG) {
		sifted->count++;
		sifted->first = sifted->first ? sifted->first : top;
		return 0;
	}
	return errno ? error_errno(err, "cannot read %s", top) : 0;
}

struct sifted prune_find_saved(struct arena *arena, const char *top, int64_t since)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);
	struct sifted saved = {0};

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		const struct stat *status = entry->fts_statp;

		if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && status->st_size > 0 &&
			 clock_nanoseconds(status->st_ctim) >= since)
			count_file(arena, entry, &saved);
	}
	return saved;
}

static int hand_back_entry(const FTSENT *entry, uid_t uid, gid_t gid)
{
	const mode_t mode = entry->fts_statp->st_mode;

	/* A directory comes last, so that its owner shows whether this was cut short. */
	if (uid != (uid_t)-1)
		return entry->fts_info == FTS_D ? 0 : lchown(entry->fts_accpath, uid, gid);
	if (entry->fts_info == FTS_DP || entry->fts_statp->st_uid != geteuid() || mode == S_IFREG)
		return 0;
	if (S_ISDIR(mode))
		return chmod(entry->fts_accpath, ACCESSPERMS | (mode & S_ISVTX));
	return S_ISREG(mode) ? chmod(entry->fts_accpath, mode | S_IRUSR | S_IRGRP | S_IROTH) : 0;
}

int prune_hand_back(const char *top, uid_t uid, gid_t gid, struct error *err)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);

	for (FTSENT *entry; walk && (entry = fts_read(walk));)
		if (tree_walk_has_failed(entry) || hand_back_entry(entry, uid, gid) < 0)
			return error_errno(err, "cannot hand %s back", entry->fts_path);
	return errno ? error_errno(err, "cannot read %s", top) : 0;
}

int64_t prune_measure(const char *top)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV);
	int64_t bytes = 0;

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (tree_walk_has_failed(entry))
			return -1;
		if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS)
			bytes += (int64_t)entry->fts_statp->st_blocks * 512;
	}
	return errno ? -1 : bytes;
}
