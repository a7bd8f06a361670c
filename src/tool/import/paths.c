/* The other tools' patterns: how they are spelled, and how they lie to each other. */
#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "tool/import/importer.h"

enum {
	MOST_SPELLINGS = 1000 /* Of one pattern. */
};

bool import_is_relative(const char *pattern)
{
	return pattern[0] != '/' && !text_equal(pattern, "~") && !text_after(pattern, "~/");
}

bool import_has_wildcards(const char *pattern)
{
	AUTO_ARENA struct arena arena = {0};

	return pattern_parse(&arena, pattern).parts.count > 0;
}

const char *import_anchored(struct importer *importer, const char *path)
{
	const char *plain = text_after(path, "./");

	if (!importer->anchor || !*path || !import_is_relative(path))
		return path + (text_after(path, "//") != NULL);
	return path_join(importer->arena, importer->anchor,
			 plain			 ? plain
			 : text_equal(path, ".") ? ""
						 : path);
}

int import_get_paths(struct importer *importer, const cJSON *object, const char *key,
		     text_list *list)
{
	text_list paths = {0};

	TRY(json_get_texts(importer->arena, object, key, &paths, importer->err));
	LIST_EACH(path, paths) {
		if (!**path)
			return error_set(importer->err, EINVAL, "\"%s\" holds an empty path", key);
		LIST_ADD(importer->arena, *list, import_anchored(importer, *path));
	}
	return 0;
}

/* Adds one pattern for each choice in an innermost {a,b}. False if there is none. */
static bool split_braces(struct arena *arena, const char *pattern, text_list *patterns)
{
	for (const char *open = pattern; (open = strchr(open, '{')); open++) {
		const char *close = open + 1 + strcspn(open + 1, "{}");

		if (*close != '}' || (open > pattern && open[-1] == '\\'))
			continue;
		for (const char *choice = open + 1; choice <= close; choice++) {
			const int length = (int)strcspn(choice, ",}");

			LIST_ADD(arena, *patterns,
				 arena_format(arena, "%.*s%.*s%s", (int)(open - pattern), pattern,
					      length, choice, close + 1));
			choice += length;
		}
		return true;
	}
	return false;
}

/* To srt, a "**" inside a name spans directories too. */
static bool split_stars(struct arena *arena, const char *pattern, text_list *patterns)
{
	for (const char *stars = pattern; (stars = strstr(stars, "**")); stars++) {
		const bool starts_name = stars == pattern || stars[-1] == '/';
		const char *rest = stars + strspn(stars, "*");
		const int length = (int)(stars - pattern);

		if (starts_name && rest == stars + 2 && strchr("/", *rest))
			continue;
		if (!starts_name)
			LIST_ADD(arena, *patterns,
				 arena_format(arena, "%.*s*%s", length, pattern, rest));
		if (*rest || starts_name)
			LIST_ADD(arena, *patterns,
				 arena_format(arena, "%.*s%s**/*%s", length, pattern,
					      starts_name ? "" : "*/", rest));
		return true;
	}
	return false;
}

int import_respell(struct importer *importer, const char *key, text_list *patterns)
{
	struct arena *arena = importer->arena;
	text_list done = {0};

	LIST_EACH(pattern, *patterns) {
		/* Fence reads braces only in a pattern that has another wildcard. */
		const bool has_choices =
			importer->format == IMPORT_FENCE && import_has_wildcards(*pattern);
		text_list pending = {0};

		LIST_ADD(arena, pending, *pattern);
		for (size_t i = 0; i < pending.count; i++) {
			const char *next = pending.items[i];

			if (pending.count > MOST_SPELLINGS)
				return error_set(
					importer->err, E2BIG,
					"\"filesystem.%s\": %s comes to more than %d patterns", key,
					*pattern, MOST_SPELLINGS);
			if (has_choices ? split_braces(arena, next, &pending)
					: importer->format != IMPORT_FENCE &&
						  split_stars(arena, next, &pending))
				continue;
			LIST_ADD(arena, done, next);
			if (strchr(next, '{') && strchr(strchr(next, '{'), ','))
				import_remark(
					importer,
					"filesystem.%s: the braces in %s are plain characters, there as here",
					key, next);
		}
	}
	*patterns = done;
	return 0;
}

const char *import_absolute(const struct importer *importer, struct arena *arena,
			    const char *pattern)
{
	const char *path = path_clean(
		arena, path_absolute(arena, pattern, importer->directory, importer->home));

	while (pattern_is_any_depth(path_name(path)))
		path = path_parent(arena, path);
	return path;
}

bool import_may_lie_beneath(const struct importer *importer, const char *inner, const char *outer,
			    bool or_at)
{
	AUTO_ARENA struct arena arena = {0};
	const char *inner_path = import_absolute(importer, &arena, inner);
	const char *outer_path = import_absolute(importer, &arena, outer);
	const char *any_depth = strstr(inner_path, "/**/");

	if (any_depth &&
	    pattern_may_lie_beneath(
		    &arena, outer_path,
		    arena_copy(&arena, inner_path, (size_t)(any_depth - inner_path)), true))
		return true;
	return pattern_may_lie_beneath(&arena, inner_path, outer_path, or_at);
}

const char *import_rule_above(const struct importer *importer, const char *pattern,
			      const text_list *rules, bool or_at)
{
	LIST_EACH(rule, *rules)
		if (import_may_lie_beneath(importer, pattern, *rule, or_at))
			return *rule;
	return NULL;
}

bool import_lies_within(const struct importer *importer, const char *inner, const char *outer)
{
	AUTO_ARENA struct arena arena = {0};

	return path_beneath(import_absolute(importer, &arena, inner),
			    import_absolute(importer, &arena, outer));
}
