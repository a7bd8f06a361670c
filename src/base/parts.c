#include "base/parts.h"

#include <string.h>

#include "base/arena.h"

struct part {
	const char *type;
	void *value;
};

/* It lies in its own arena. */
struct part_store {
	struct arena arena;
	LIST(struct part) parts;
};

static struct part_store *open_store(part_list *parts)
{
	struct arena arena = {0};

	if (!parts->store) {
		parts->store = arena_alloc(&arena, sizeof(*parts->store));
		parts->store->arena = arena;
	}
	return parts->store;
}

void *parts_get(const part_list *parts, const char *type, size_t size)
{
	struct part_store *store = open_store((part_list *)parts);

	LIST_EACH(part, store->parts)
		if (strcmp(part->type, type) == 0)
			return part->value;

	void *value = arena_alloc(&store->arena, size);

	LIST_ADD(&store->arena, store->parts, (struct part){.type = type, .value = value});
	return value;
}

void parts_free(part_list *parts)
{
	struct arena arena = parts->store ? parts->store->arena : (struct arena){0};

	arena_free(&arena);
	parts->store = NULL;
}
