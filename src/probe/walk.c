#include "probe/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/looks.h"
#include "base/path.h"
#include "base/text.h"
#include "probe/resolve.h"

/* A rule, and the part of it that the next name must match. */
struct state {
	const struct walk_rule *rule;
	size_t part;
};

/* Those of one rule stand together, in order. */
typedef LIST(struct state) state_list;

struct entry {
	const char *directory;
	const char *name;
	unsigned char type;
};

struct match {
	const struct walk_rule *rule;
	const char *path;
	int error;
};

/* They are reported at the end, since looking at each takes far longer than finding it. */
struct matches {
	struct arena arena;
	LIST(struct match) all;
};

static bool is_past_limit(const struct walk *walk, const struct matches *matches)
{
	return matches->all.count > 0 &&
	       walk->earlier_matches + matches->all.count > WALK_MOST_MATCHES;
}

static void add_state(struct arena *arena, state_list *states, struct state state)
{
	const struct state *last = states->count ? &states->items[states->count - 1] : NULL;

	if (last && last->rule == state.rule && last->part >= state.part)
		return;
	LIST_ADD(arena, *states, state);
	while (pattern_is_any_depth(state.rule->pattern.parts.items[state.part++]))
		LIST_ADD(arena, *states, state);
}

static bool fits(const struct walk *walk, const char *part, const char *name)
{
	return strcmp(part, name) == 0 ||
	       (strpbrk(part, "*?[\\") &&
		fnmatch(part, name, walk->matches_dotfiles ? 0 : FNM_PERIOD) == 0);
}

static bool is_open_to_any_depth(const struct walk *walk, struct arena *arena,
				 const struct entry *entry)
{
	return entry->type == DT_DIR && (walk->matches_dotfiles || entry->name[0] != '.') &&
	       (!walk->may_enter || !entry->directory ||
		walk->may_enter(walk->context, path_join(arena, entry->directory, entry->name)));
}

/* Notes the rules that end at ENTRY, and fills NEXT with the states that go on beneath it. */
static void advance(const struct walk *walk, struct arena *arena, const state_list *states,
		    const struct entry *entry, state_list *next, struct matches *matches)
{
	bool is_open = is_open_to_any_depth(walk, arena, entry);

	next->count = 0;
	LIST_EACH(state, *states) {
		const text_list *parts = &state->rule->pattern.parts;
		const char *part = parts->items[state->part];

		if (pattern_is_any_depth(part)) {
			if (is_open)
				add_state(arena, next, *state);
		} else if (!fits(walk, part, entry->name)) {
			continue;
		} else if (state->part + 1 < parts->count) {
			add_state(arena, next,
				  (struct state){.rule = state->rule, .part = state->part + 1});
		} else if (entry->directory) {
			LIST_ADD(&matches->arena, matches->all,
				 (struct match){.rule = state->rule,
						.path = path_join(&matches->arena, entry->directory,
								  entry->name)});
		}
	}
}

static unsigned char type_of(struct arena *arena, const char *directory, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN ||
	    lstat(path_join(arena, directory, entry->d_name), &status) < 0)
		return entry->d_type;
	return IFTODT(status.st_mode);
}

/* The directory that ENTRY is or leads to, or NULL. */
static const char *way_down(struct arena *arena, const char *top, const struct entry *entry)
{
	if (entry->type != DT_DIR && entry->type != DT_LNK)
		return NULL;

	const char *path = path_join(arena, entry->directory, entry->name);

	if (entry->type == DT_DIR)
		return path;

	struct host_path target = resolve_path(arena, path);

	return S_ISDIR(target.mode) && path_beneath(target.path, top) ? target.path : NULL;
}

struct visit {
	const char *directory;
	state_list states;
};

typedef LIST(struct visit) visit_list;

/* Returns an errno. */
static int list(const struct walk *walk, struct arena *arena, const char *top,
		const struct visit *visit, visit_list *pending, struct matches *matches)
{
	AUTO_ARENA struct arena scratch = {0};
	state_list next = {0};

	if (strlen(visit->directory) + 1 + NAME_MAX >= PATH_MAX)
		return ENAMETOOLONG;

	looks_note(LOOK_AT_CONTENTS, visit->directory);

	DIR *stream = opendir(visit->directory);

	if (!stream)
		return errno;
	for (const struct dirent *found;
	     (errno = 0, found = readdir(stream)) && !is_past_limit(walk, matches);) {
		if (text_equal(found->d_name, ".") || text_equal(found->d_name, ".."))
			continue;

		struct entry entry = {.directory = visit->directory,
				      .name = found->d_name,
				      .type = type_of(&scratch, visit->directory, found)};
		size_t size = 0;

		advance(walk, &scratch, &visit->states, &entry, &next, matches);

		const char *below = next.count && !(walk->follows_no_link && entry.type == DT_LNK)
					    ? way_down(&scratch, top, &entry)
					    : NULL;

		if (!below)
			continue;
		size = next.count * sizeof(*next.items);

		/* Under "**" most directories have the states of the one above. */
		bool is_alike = next.count == visit->states.count &&
				memcmp(next.items, visit->states.items, size) == 0;
		state_list kept = {
			.items = is_alike ? visit->states.items
					  : memcpy(arena_alloc(arena, size), next.items, size),
			.count = next.count};

		LIST_ADD(arena, *pending,
			 (struct visit){.directory = arena_text(arena, below), .states = kept});
	}

	int error = errno;

	closedir(stream);
	return error;
}

const struct walk_rule *walk_patterns(const struct walk *walk, const char *directory,
				      const char *above)
{
	AUTO_ARENA struct arena arena = {0};
	text_list names = text_split(&arena, above, "/");
	visit_list pending = {0};
	state_list states = {0};
	struct matches matches = {0};

	for (size_t i = 0; i < walk->rule_count; i++)
		add_state(&arena, &states, (struct state){.rule = &walk->rules[i]});
	LIST_EACH(name, names) {
		state_list next = {0};

		advance(walk, &arena, &states,
			&(struct entry){.directory = NULL, .name = *name, .type = DT_DIR}, &next,
			&matches);
		states = next;
	}
	if (states.count)
		LIST_ADD(&arena, pending, (struct visit){.directory = directory, .states = states});
	while (pending.count > 0 && !is_past_limit(walk, &matches)) {
		struct visit visit = pending.items[--pending.count];
		int error = list(walk, &arena, directory, &visit, &pending, &matches);

		if (!error || error == ENOENT || error == ENOTDIR)
			continue;
		LIST_EACH(state, visit.states)
			LIST_ADD(&matches.arena, matches.all,
				 (struct match){.rule = state->rule,
						.path = visit.directory,
						.error = error});
	}

	const struct walk_rule *excess = is_past_limit(walk, &matches)
						 ? matches.all.items[matches.all.count - 1].rule
						 : NULL;

	if (!excess)
		LIST_EACH(match, matches.all)
			walk->found(walk->context, match->rule, match->path, match->error);
	arena_free(&matches.arena);
	return excess;
}
