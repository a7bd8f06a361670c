#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/status.h"

/*
 * The usual block's size. An arena's first is a sixteenth of that, so that small arenas share
 * pages. The sanitizers' build gives each allocation a block of its own, whose end they can watch.
 */
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE (16 * 1024)
#endif

struct arena_block {
	struct arena_block *older;
	size_t size;
	alignas(max_align_t) char bytes[];
};

static void add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = malloc(sizeof(*block) + size);

	if (!block) {
		fputs("fortify: out of memory\n", stderr);
		_exit(STATUS_SETUP);
	}
	*block = (struct arena_block){.older = arena->newest, .size = size};
	*arena = (struct arena){.newest = block};
}

void *arena_alloc(struct arena *arena, size_t size)
{
	arena->used = (arena->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (!arena->newest || arena->used + size > arena->newest->size)
		add_block(arena,
			  MAX(size, arena->newest ? ARENA_BLOCK_SIZE : ARENA_BLOCK_SIZE / 16));

	char *memory = arena->newest->bytes + arena->used;

	arena->used += size;
	return memset(memory, 0, size);
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	return memcpy(arena_alloc(arena, size + 1), bytes, size);
}

char *arena_text(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
	char line[256];
	va_list values;

	va_start(values, format);
	size_t size = (size_t)vsnprintf(line, sizeof(line), format, values) + 1;
	va_end(values);
	if (size > 0 && size <= sizeof(line))
		return arena_copy(arena, line, size - 1);

	char *text = arena_alloc(arena, size);

	va_start(values, format);
	vsnprintf(text, size, format, values);
	va_end(values);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *older = arena->newest->older;

		free(arena->newest);
		arena->newest = older;
	}
}

void arena_adopt(struct arena *arena, struct arena *other)
{
	struct arena_block **end = &other->newest;

	if (!other->newest)
		return;
	while (*end)
		end = &(*end)->older;
	*end = arena->newest;
	*arena = *other;
	*other = (struct arena){0};
}

void *arena_make_room(struct arena *arena, void *items, size_t item_size, size_t count,
		      size_t *capacity)
{
	if (items && count + 1 < *capacity)
		return items;
	/* A list without a capacity is new, or a duplicate, and may well stay as short as it is. */
	*capacity = *capacity ? 2 * (count + 1) : count + 4;

	void *larger = arena_alloc(arena, *capacity * item_size);

	return items ? memcpy(larger, items, count * item_size) : larger;
}
