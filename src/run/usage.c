#include "run/usage.h"

#include <search.h>
#include <string.h>

#include "proxy/guard/guard.h"

static int compare_uses(const void *left, const void *right)
{
	return strcmp(((const struct path_use *)left)->path,
		      ((const struct path_use *)right)->path);
}

/* One index serves all three kinds, since only a path starts with a slash, and a host with @. */
static struct path_use *find(struct usage *usage, const char *key, bool *is_new)
{
	struct path_use **found =
		tfind(&(struct path_use){.path = key}, &usage->index, compare_uses);

	*is_new = !found && usage->count < USAGE_MOST_RECORDS;
	if (!*is_new)
		return found ? *found : NULL;

	struct path_use *use = arena_alloc(&usage->arena, sizeof(*use));

	use->path = arena_text(&usage->arena, key);
	tsearch(use, &usage->index, compare_uses);
	usage->count++;
	return use;
}

void usage_add_path(struct usage *usage, const char *path, int value)
{
	const unsigned int intent = (unsigned int)value & GUARD_PATH_INTENT;
	bool is_new = false;
	struct path_use *use = find(usage, path, &is_new);

	if (is_new)
		LIST_ADD(&usage->arena, usage->paths, use);
	if (!use)
		return;
	*(value & GUARD_PATH_WORKS ? &use->done : &use->denied) |= 1U << intent;
	use->is_socket |= (value & GUARD_PATH_IS_SOCKET) != 0;
	if (value & GUARD_PATH_WORKS && intent >= INTENT_REMOVE)
		use->is_gone = intent == INTENT_REMOVE;
}

void usage_add_host(struct usage *usage, const char *host, int port)
{
	AUTO_ARENA struct arena arena = {0};
	bool is_new = false;
	const struct path_use *entry =
		usage ? find(usage,
			     strchr(host, ':') ? arena_format(&arena, "@[%s]:%d", host, port)
					       : arena_format(&arena, "@%s:%d", host, port),
			     &is_new)
		      : NULL;

	if (is_new)
		LIST_ADD(&usage->arena, usage->hosts, entry->path + 1);
}

void usage_add_bus_call(struct usage *usage, const char *callee)
{
	bool is_new = false;
	const struct path_use *entry = usage ? find(usage, callee, &is_new) : NULL;

	if (is_new)
		LIST_ADD(&usage->arena, usage->bus_callees, entry->path);
}

static void keep(void *use)
{
}

void usage_free(struct usage *usage)
{
	tdestroy(usage->index, keep);
	arena_free(&usage->arena);
	*usage = (struct usage){0};
}
