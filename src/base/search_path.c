#include "base/search_path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

static struct arena lasting;
static text_list distrusted;

void search_path_distrust(const char *directory)
{
	/* Root's command could then replace the C library too, and no program would be left. */
	if (geteuid() != 0 || !path_beneath("/usr/bin", directory))
		LIST_ADD(&lasting, distrusted, arena_text(&lasting, directory));
}

bool search_path_distrusts(const char *path)
{
	LIST_EACH(directory, distrusted)
		if (path_beneath(path, *directory))
			return true;
	return false;
}

/* Under --rw /, the system's programs are still only root's to change. */
static bool could_be_planted(const char *path, const struct stat *status)
{
	const bool is_roots =
		geteuid() != 0 && status->st_uid == 0 &&
		(S_ISLNK(status->st_mode) || !(status->st_mode & (S_IWGRP | S_IWOTH)));

	return !is_roots && search_path_distrusts(path);
}

/* Judges every name on the way, as the kernel would meet them. */
static bool is_trusted(struct arena *arena, const char *rest)
{
	const char *reached = "/";
	char target[PATH_MAX];
	struct stat status;

	if (*rest != '/')
		return false;
	for (int hops = 0; distrusted.count > 0 && *(rest += strspn(rest, "/"));) {
		const size_t size = strcspn(rest, "/");
		const char *next =
			path_clean(arena, path_join(arena, reached, arena_copy(arena, rest, size)));

		if (lstat(next, &status) < 0 || could_be_planted(next, &status))
			return false;
		rest += size;
		if (!S_ISLNK(status.st_mode)) {
			reached = next;
			continue;
		}

		const ssize_t length = readlink(next, target, sizeof(target));

		if (length <= 0 || ++hops > PATH_MAX_LINKS)
			return false;
		rest = arena_format(arena, "%.*s%s", (int)length, target, rest);
		reached = *target == '/' ? "/" : reached;
	}
	return true;
}

static text_list list_entries(struct arena *arena)
{
	const char *path = getenv("PATH");

	return text_split(arena, path ? path : "/usr/bin:/bin", ":");
}

const char *search_path_trusted(struct arena *arena)
{
	const text_list entries = list_entries(arena);
	text_list kept = {0};

	LIST_EACH(entry, entries)
		if (is_trusted(arena, *entry))
			LIST_ADD(arena, kept, *entry);
	/* An empty PATH would mean the working directory. */
	return kept.count > 0 ? text_join(arena, &kept, ":") : "/dev/null";
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

int search_path_find(struct arena *arena, const char *name, const char **found, struct error *err)
{
	const text_list entries = list_entries(arena);
	const char *passed_over = NULL;
	text_list candidates = {0};

	if (strchr(name, '/'))
		LIST_ADD(arena, candidates, name);
	else
		LIST_EACH(entry, entries)
			LIST_ADD(arena, candidates, path_join(arena, *entry, name));
	LIST_EACH(candidate, candidates) {
		if (!is_program(*candidate))
			continue;
		if (is_trusted(arena, *candidate)) {
			*found = *candidate;
			return 0;
		}
		passed_over = passed_over ? passed_over : *candidate;
	}
	if (!passed_over)
		return error_set(err, ENOENT, "cannot run %s: %s", name, strerror(ENOENT));
	error_set(err, EPERM, "cannot run %s: a sandbox could have written %s", name, passed_over);
	return error_remedy(err, "install it outside the writable shares");
}
