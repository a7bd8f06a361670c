/*
 * Lets a struct hold values of types that it does not know: at most one of each type, which reads
 * as zeroed until it is filled in. Features keep their facts, plans and running state this way.
 */
#pragma once

#include "base/arena.h"

struct part {
	const char *type;
	void *value;
};

typedef LIST(struct part) part_list;

/* NULL if there is none. */
void *parts_find(const part_list *parts, const char *type);
/* Adds a zeroed one if there is none. */
void *parts_need(struct arena *arena, part_list *parts, const char *type, size_t size);

/*
 * For a struct WHOLE with the members "arena" and "parts": defines TYPE(whole) to read its struct
 * TYPE, and TYPE_to_fill(whole) to change it.
 */
#define DECLARE_PART(whole, type)                                                                  \
	static inline const struct type *type(const struct whole *holder)                          \
	{                                                                                          \
		static const struct type none;                                                     \
		const struct type *part = parts_find(&holder->parts, #type);                       \
                                                                                                   \
		return part ? part : &none;                                                        \
	}                                                                                          \
	static inline struct type *type##_to_fill(struct whole *holder)                            \
	{                                                                                          \
		return parts_need(&holder->arena, &holder->parts, #type, sizeof(struct type));     \
	}                                                                                          \
	struct type
