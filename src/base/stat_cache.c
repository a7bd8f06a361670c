#include "base/stat_cache.h"

#include <errno.h>

#include "base/text.h"

struct answer {
	const char *path;
	int error;
	struct stat status;
};

/* A path has one place, which the next path with that place takes over. */
static struct cache {
	bool is_on;
	struct arena arena;
	const struct answer *answers[64];
} cache;

void stat_cache_switch(bool is_on)
{
	arena_free(&cache.arena);
	cache = (struct cache){.is_on = is_on};
}

int stat_cache_lstat(const char *path, struct stat *status)
{
	if (!cache.is_on)
		return lstat(path, status);

	const struct answer **place = &cache.answers[text_digest(path) % COUNT_OF(cache.answers)];
	struct answer answer = {0};

	if (*place && text_equal((*place)->path, path))
		answer = **place;
	else if (lstat(path, &answer.status) < 0)
		answer.error = errno;
	if (!answer.path && (answer.error == ENOENT || S_ISDIR(answer.status.st_mode))) {
		answer.path = arena_text(&cache.arena, path);
		*place = (const struct answer *)arena_copy(&cache.arena, &answer, sizeof(answer));
	}
	*status = answer.status;
	errno = answer.error;
	return answer.error ? -1 : 0;
}
