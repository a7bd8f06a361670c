#include "base/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

/* NULL if PART has a wildcard. */
static const char *as_plain(struct arena *arena, const char *part)
{
	char *plain = arena_alloc(arena, strlen(part) + 1);

	for (char *end = plain; *part; part++) {
		if (*part == '*' || *part == '?' || (*part == '[' && strchr(part, ']')))
			return NULL;
		if (*part == '\\' && part[1])
			part++;
		*end++ = *part;
	}
	return plain;
}

bool pattern_matches_any(const char *const *patterns, size_t count, const char *text, int flags)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], text, flags) == 0)
			return true;
	return false;
}

const char *pattern_escape(struct arena *arena, const char *text)
{
	return text_escape(arena, text, "*?[\\", "\\");
}

bool pattern_is_any_depth(const char *part)
{
	return text_equal(part, "**");
}

struct pattern pattern_parse(struct arena *arena, const char *text)
{
	text_list parts = text_split(arena, text, "/");
	struct pattern pattern = {0};
	text_list plain_parts = {0};

	while (parts.count > 0 && pattern_is_any_depth(parts.items[parts.count - 1]))
		parts.count--;
	LIST_EACH(part, parts) {
		const char *plain = pattern.parts.count ? NULL : as_plain(arena, *part);

		if (plain)
			LIST_ADD(arena, plain_parts, plain);
		else if (!text_equal(*part, "."))
			LIST_ADD(arena, pattern.parts, *part);
	}
	pattern.base = arena_format(arena, "%s%s",
				    text[0] == '/'	? "/"
				    : plain_parts.count ? ""
							: ".",
				    text_join(arena, &plain_parts, "/"));
	return pattern;
}

const char *pattern_shallowest(struct arena *arena, const struct pattern *pattern)
{
	const char *path = pattern->base;

	LIST_EACH(part, pattern->parts) {
		const char *plain = pattern_is_any_depth(*part) ? "" : as_plain(arena, *part);

		if (!plain)
			return NULL;
		path = path_join(arena, path, plain);
	}
	return path;
}

/* Two wildcards are compared only by what stands before them. */
static bool may_be_alike(struct arena *arena, const char *left, const char *right)
{
	const char *plain_left = as_plain(arena, left);
	const char *plain_right = as_plain(arena, right);

	if (plain_left || plain_right)
		return fnmatch(plain_left ? right : left, plain_left ? plain_left : plain_right,
			       0) == 0;

	size_t left_start = strcspn(left, "*?[\\");
	size_t right_start = strcspn(right, "*?[\\");

	return strncmp(left, right, left_start < right_start ? left_start : right_start) == 0;
}

bool pattern_may_lie_beneath(struct arena *arena, const char *inner, const char *outer, bool or_at)
{
	text_list names = text_split(arena, inner, "/");
	text_list parts = text_split(arena, outer, "/");

	while (names.count > 0 && pattern_is_any_depth(names.items[names.count - 1]))
		names.count--;
	while (parts.count > 0 && pattern_is_any_depth(parts.items[parts.count - 1]))
		parts.count--;

	/* Item N: the parts of OUTER so far could match the first N names of INNER. */
	bool *reached = arena_alloc(arena, names.count + 1);

	reached[0] = true;
	LIST_EACH(part, parts) {
		bool before = false;

		for (size_t i = 0; i <= names.count; i++) {
			bool was_reached = reached[i];

			if (pattern_is_any_depth(*part))
				reached[i] = before |= was_reached;
			else
				reached[i] =
					before && may_be_alike(arena, names.items[i - 1], *part);
			before = pattern_is_any_depth(*part) ? before : was_reached;
		}
	}
	return memchr(reached, true, names.count + or_at);
}
