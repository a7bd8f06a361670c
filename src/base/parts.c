#include "base/parts.h"

#include <string.h>

void *parts_find(const part_list *parts, const char *type)
{
	LIST_EACH(part, *parts)
		if (strcmp(part->type, type) == 0)
			return part->value;
	return NULL;
}

void *parts_need(struct arena *arena, part_list *parts, const char *type, size_t size)
{
	void *value = parts_find(parts, type);

	if (value)
		return value;
	value = arena_alloc(arena, size);
	LIST_ADD(arena, *parts, (struct part){.type = type, .value = value});
	return value;
}
