/* What --output-size has left. The launcher and its copier share one, in memory. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct output_budget {
	_Atomic int64_t left; /* Negative once it is exceeded. */
};

/* How many of so many bytes may pass. */
static inline size_t output_budget_take(struct output_budget *budget, size_t size)
{
	const int64_t left = atomic_fetch_sub(&budget->left, (int64_t)size);

	return left <= 0 ? 0 : left < (int64_t)size ? (size_t)left : size;
}

static inline bool output_budget_is_exceeded(const struct output_budget *budget)
{
	return budget && budget->left < 0;
}
