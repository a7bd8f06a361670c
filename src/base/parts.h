/*
 * Lets a struct hold values of types that it does not know: one of each type, which starts zeroed
 * and never moves. Features keep their facts, plans and running state this way.
 */
#pragma once

#include <stddef.h>

/* A zeroed one is empty. Its copies share the values. */
typedef struct {
	struct part_store *store;
} part_list;

/* A value is made at its first use, even by a reader, who then sees what is filled in later. */
void *parts_get(const part_list *parts, const char *type, size_t size);
void parts_free(part_list *parts);

/*
 * For a struct WHOLE with the member "parts": defines TYPE(whole) to read its struct TYPE, and
 * TYPE_to_fill(whole) to change it.
 */
#define DECLARE_PART(whole, type)                                                                  \
	static inline const struct type *type(const struct whole *holder)                          \
	{                                                                                          \
		return parts_get(&holder->parts, #type, sizeof(struct type));                      \
	}                                                                                          \
	static inline struct type *type##_to_fill(struct whole *holder)                            \
	{                                                                                          \
		return parts_get(&holder->parts, #type, sizeof(struct type));                      \
	}                                                                                          \
	struct type
