#include "base/path.h"

#include <string.h>
#include <sys/param.h>

#include "base/sort.h"
#include "base/text.h"

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
	if (!*name)
		return directory;

	char *joined = arena_alloc(arena, strlen(directory) + strlen(name) + 2);
	char *end = stpcpy(joined, directory);

	if (end == joined || end[-1] != '/')
		*end++ = '/';
	stpcpy(end, name);
	return joined;
}

const char *path_absolute(struct arena *arena, const char *path, const char *directory,
			  const char *home)
{
	if (path[0] == '/')
		return path;
	if (path[0] == '~' && (path[1] == '/' || !path[1]))
		return path_join(arena, home, path + 1 + strspn(path + 1, "/"));
	return directory ? path_join(arena, directory, path) : NULL;
}

const char *path_clean(struct arena *arena, const char *path)
{
	char *clean = arena_alloc(arena, strlen(path) + 2);
	size_t length = 0;

	while (*(path += strspn(path, "/"))) {
		size_t size = strcspn(path, "/");

		if (size == 2 && path[0] == '.' && path[1] == '.') {
			while (length > 0 && clean[--length] != '/')
				;
		} else if (size != 1 || path[0] != '.') {
			clean[length++] = '/';
			memcpy(clean + length, path, size);
			length += size;
		}
		path += size;
	}
	if (length == 0)
		clean[length++] = '/';
	clean[length] = '\0';
	return clean;
}

const char *path_parent(struct arena *arena, const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return length <= 1 ? "/" : arena_copy(arena, path, length - 1);
}

void path_copy_start(char copy[PATH_MAX], const char *path, size_t most)
{
	*(char *)mempcpy(copy, path, strnlen(path, MIN(most, PATH_MAX - 1))) = '\0';
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_beneath(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);

	if (strncmp(path, directory, length) != 0)
		return NULL;
	if (path[length] == '/')
		return path + length + 1;
	return path[length] ? NULL : path + length;
}

static int weight(char byte)
{
	if (byte == '/')
		return 1;
	return byte ? (unsigned char)byte + 1 : 0;
}

int path_compare(const char *left, const char *right)
{
	while (*left && *left == *right) {
		left++;
		right++;
	}
	return weight(*left) - weight(*right);
}

static int compare_paths(const void *left, const void *right)
{
	return path_compare(*(const char *const *)left, *(const char *const *)right);
}

void path_drop_nested(text_list *paths)
{
	size_t kept = 0;

	LIST_SORT(*paths, compare_paths);
	LIST_EACH(path, *paths)
		if (kept == 0 || !path_beneath(*path, paths->items[kept - 1]))
			paths->items[kept++] = *path;
	paths->count = kept;
}

bool path_is_under_any(const text_list *sorted, const char *path, const char *top)
{
	AUTO_ARENA struct arena arena = {0};

	for (; !text_search(sorted, path); path = path_parent(&arena, path))
		if (strlen(path) <= strlen(top) || *path != '/')
			return false;
	return true;
}
