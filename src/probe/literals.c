/* Finds what only a shell would expand in the paths that were given. */
#include <string.h>

#include "base/text.h"
#include "policy/value.h"
#include "probe/probe.h"
#include "probe/resolve.h"

static bool is_among(char letter, const char *letters)
{
	return letter && strchr(letters, letter);
}

/* The name of what starts at NEXT in PATH, or NULL if that is plain. */
static const char *syntax_at(const char *path, const char *next, bool is_pattern)
{
	const char *comma = *next == '{' ? strchr(next, ',') : NULL;

	if (*next == '$' && is_among(next[1], TEXT_LETTERS "_{("))
		return "$NAME";
	if (*next == '~' && next == path && is_among(next[1], TEXT_LETTERS))
		return "~USER";
	if (*next == '~' && next > path && next[-1] == '/' && (next[1] == '/' || !next[1]))
		return "~ within a path";
	if (comma && strchr(comma, '}'))
		return "{a,b}";
	if (!is_pattern && (is_among(*next, "*?") || (*next == '[' && strchr(next, ']'))))
		return "a wildcard";
	return NULL;
}

/* A name that the host really has is no mistake. Returns whether PATH has any such syntax. */
static bool check(struct facts *facts, const struct setting *setting, const char *path)
{
	const bool is_pattern =
		setting->option->is_pattern || option_id(setting->option) == OPTION_REDACT;

	for (const char *next = path; *next;
	     next += is_pattern && *next == '\\' && next[1] ? 2 : 1) {
		const char *syntax = syntax_at(path, next, is_pattern);

		if (!syntax)
			continue;
		if (resolve_typed(facts, arena_copy(&facts->arena, path,
						    (size_t)(strchrnul(next, '/') - path)))
			    .error)
			LIST_ADD(&facts->arena, facts->literals,
				 (struct literal){.setting = setting, .syntax = syntax});
		return true;
	}
	return false;
}

void probe_literals(const struct policy *policy, struct facts *facts)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		if (option_table[id].parse != value_path)
			continue;
		POLICY_EACH(setting, policy, id)
			if (!check(facts, setting, setting->text) && setting->second)
				check(facts, setting, setting->second);
	}
}
