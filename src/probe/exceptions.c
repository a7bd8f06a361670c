/* The paths that --unhide and --unprotect hold for. */
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/repository.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/walk.h"

struct search {
	struct facts *facts;
	mount_list shares; /* By source. */
	text_list paths;
};

static void add(struct search *search, struct cover exception, const char *path, mode_t mode)
{
	exception.path = path;
	exception.mode = mode;
	LIST_ADD(&search->facts->arena, search->facts->exceptions, exception);
	LIST_ADD(&search->facts->arena, search->paths, path);
}

/* An earlier run could have made .env.example a link to .env. The exception ends at such a link. */
static bool stops_at_link(struct search *search, const struct cover *exception,
			  const struct host_path *found)
{
	LIST_EACH(link, found->links) {
		if (!tree_writes_host(tree_holder(&search->shares, link->path)))
			continue;
		add(search, *exception, link->path, S_IFLNK);
		return true;
	}
	return false;
}

static void add_named(struct search *search, const struct cover *exception, const char *typed)
{
	const struct host_path found = resolve_typed(search->facts, typed);

	if (found.path[0] == '/' && !stops_at_link(search, exception, &found))
		add(search, *exception, found.path, found.error ? 0 : found.mode);
}

static void add_match(void *search, const struct walk_rule *rule, const char *path, int error)
{
	if (!error)
		add_named(search, rule->owner, path);
}

static bool may_enter(void *context, const char *path)
{
	const struct search *search = context;

	return !text_equal(path, "/proc") &&
	       (tree_holder(&search->shares, path) || tree_first_beneath(&search->shares, path));
}

static void find(struct search *search, const struct setting *setting, const char *text,
		 enum cover_kind kind)
{
	struct arena *arena = &search->facts->arena;
	const struct cover exception = {.kind = kind, .origin = policy_describe(arena, setting)};
	const struct walk_rule rule = {.pattern = pattern_parse(arena, text), .owner = &exception};
	const char *shallowest = pattern_shallowest(arena, &rule.pattern);

	if (shallowest)
		add_named(search, &exception, shallowest);
	if (rule.pattern.parts.count == 0)
		return;

	const struct host_path base = resolve_typed(search->facts, rule.pattern.base);

	if (!base.error && !stops_at_link(search, &exception, &base) &&
	    walk_patterns(&(struct walk){.rules = &rule,
					 .rule_count = 1,
					 .matches_dotfiles = true,
					 .context = search,
					 .may_enter = may_enter,
					 .found = add_match,
					 .follows_no_link = true},
			  base.path, ""))
		search->facts->too_wide = exception.origin;
}

static void except(const struct policy *policy, const struct plan *plan, struct facts *facts,
		   enum option_id id, enum cover_kind kind)
{
	if (!policy_get(policy, id))
		return;

	struct search search = {.facts = facts,
				.shares = tree_by_source(&facts->arena, &plan->spec.mounts)};
	size_t kept = 0;

	POLICY_EACH(setting, policy, id) {
		const text_list patterns = repository_patterns(&facts->arena, facts, setting);

		LIST_EACH(text, patterns)
			find(&search, setting, *text, kind);
	}
	text_sort(&search.paths);
	LIST_EACH(cover, facts->covers)
		if (cover->kind != kind || cover->is_implicit || cover->is_program ||
		    !path_is_under_any(&search.paths, cover->path, "/"))
			facts->covers.items[kept++] = *cover;
	facts->covers.count = kept;
}

void probe_exceptions(const struct policy *policy, const struct plan *plan, struct facts *facts)
{
	facts->exceptions.count = 0;
	except(policy, plan, facts, OPTION_UNHIDE, COVER_HIDE);
	except(policy, plan, facts, OPTION_UNPROTECT, COVER_PROTECT);
}
