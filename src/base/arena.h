/* Memory that is released all at once, and lists that grow in it. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* A zeroed arena is empty and ready. */
struct arena {
	struct arena_block *newest;
	size_t used;
};

#define AUTO_ARENA __attribute__((cleanup(arena_free)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns zeroed memory. Inputs are bounded, so running out ends the process with status 125. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Copies SIZE bytes and adds a NUL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_text(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(struct arena *arena);
/* Takes over all of OTHER's memory, and leaves that empty. */
void arena_adopt(struct arena *arena, struct arena *other);

/* A zeroed list is empty. Adding to it moves its items. */
#define LIST(type)                                                                                 \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count, capacity;                                                            \
	}

#define LIST_ADD(arena, list, ...)                                                                 \
	((list).items = arena_make_room(arena, (list).items, sizeof(__typeof__(*(list).items)),    \
					(list).count, &(list).capacity),                           \
	 (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Gives LIST, which is a copy of another, items of its own. */
#define LIST_DUPLICATE(arena, list)                                                                \
	((list).capacity = 0,                                                                      \
	 (list).items = arena_make_room(arena, (list).items, sizeof(__typeof__(*(list).items)),    \
					(list).count, &(list).capacity))

#define LIST_EACH(item, list)                                                                      \
	for (__auto_type item = (list).items; item && item < (list).items + (list).count; item++)

/* Always leaves a zeroed item after the last, so a list of strings can serve as an argv. */
void *arena_make_room(struct arena *arena, void *items, size_t item_size, size_t count,
		      size_t *capacity) __attribute__((returns_nonnull));

typedef LIST(const char *) text_list;
