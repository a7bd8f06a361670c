/* The paths that --hide and --protect hold for, and those that fortify protects unasked. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/repository.h"
#include "plan/tree.h"
#include "policy/profile.h"
#include "probe/moved.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/walk.h"

struct coverer {
	struct facts *facts;
	struct arena *arena;
	const struct plan *plan;
	const char *directory; /* What relative paths start from, inside. */
	mount_list shares;     /* By source. */
	mount_list moved;      /* The directories that are shared at another place. */
	LIST(struct walk_rule) rules;
};

static void add(struct facts *facts, struct cover cover, const char *path, mode_t mode)
{
	cover.path = path;
	cover.mode = mode;
	LIST_ADD(&facts->arena, facts->covers, cover);
}

static struct host_path deepest_existing(struct facts *facts, struct host_path path)
{
	while (path.error && !text_equal(path.path, "/") && path.path[0] == '/')
		path = resolve_path(&facts->arena, path_parent(&facts->arena, path.path));
	return path;
}

/* Whether what stops the caller at DIRECTORY also stops the command, whatever it does. */
static bool stops_command(const struct facts *facts, const struct host_path *directory)
{
	return facts->identity.method == IDS_CALLER && facts->caller.uid != 0 &&
	       !facts->identity.uid_map && directory->owner != facts->caller.uid;
}

/* Where no placeholder can be made, the rule goes to what is in the way. */
static void protect_absent(struct facts *facts, struct cover cover, const struct host_path *found)
{
	struct host_path above = deepest_existing(facts, *found);

	if (S_ISDIR(above.mode) && access(above.path, W_OK) == 0) {
		add(facts, cover, found->path, 0);
		return;
	}
	if (S_ISDIR(above.mode) && (cover.is_implicit || stops_command(facts, &above)))
		cover.kind = COVER_PIN;
	else if (cover.is_implicit)
		cover.is_optional = true;
	add(facts, cover, above.path, above.mode);
}

static void cover_closed(struct facts *facts, struct cover cover, const struct host_path *found)
{
	struct host_path above = deepest_existing(facts, *found);

	/* Its owner could open it again. Another UID's path is looked up by init. */
	if (above.owner == facts->caller.uid)
		add(facts, cover, above.path, above.mode);
	else if (!stops_command(facts, &above) && !cover.is_implicit)
		add(facts, cover, found->path, S_IFDIR);
}

static void protect_link(struct facts *facts, struct cover cover, const struct host_link *link,
			 const char *end)
{
	if (cover.kind == COVER_HIDE) {
		const char *rest = path_beneath(end, resolve_path(&facts->arena, link->path).path);

		cover.hidden_rest = rest ? rest : "";
		cover.is_optional = true;
	}
	cover.kind = COVER_PROTECT;
	cover.link = link->target;
	add(facts, cover, link->path, S_IFLNK);
}

void probe_cover(struct facts *facts, struct cover cover, const struct host_path *found)
{
	LIST_EACH(link, found->links)
		protect_link(facts, cover, link, found->path);
	if (!found->error) {
		add(facts, cover, found->path, found->mode);
	} else if (found->error == ENOENT || found->error == ENOTDIR) {
		if (cover.kind == COVER_PROTECT && !cover.is_optional)
			protect_absent(facts, cover, found);
		if (cover.kind == COVER_HIDE && !cover.is_optional)
			add(facts, cover, found->path, 0);
	} else if (found->error == EACCES) {
		cover_closed(facts, cover, found);
	} else if (resolve_is_unsure(found->error) ||
		   (found->error != ELOOP && !cover.is_implicit)) {
		cover.error = found->error;
		add(facts, cover, found->path, 0);
	}
}

/* NULL if it is not there. */
static const char *inside_path(struct coverer *coverer, const char *typed)
{
	const char *path = path_absolute(coverer->arena, typed, coverer->directory,
					 coverer->facts->caller.home);

	return path ? resolve_inside(coverer->arena, coverer->plan, path) : NULL;
}

/* A path may mean one thing on the host and another inside. The rule holds for both. */
static void cover_typed(struct coverer *coverer, struct cover cover, const char *typed)
{
	const mount_list *ops = &coverer->plan->spec.mounts;
	struct host_path found = resolve_typed(coverer->facts, typed);

	LIST_EACH(link, found.links)
		if (text_equal(link->path, "/proc/self") && !cover.is_optional)
			found.error = ENOTUNIQ;
	probe_cover(coverer->facts, cover, &found);
	if (found.links.count == 0 &&
	    text_equal(tree_host_path(coverer->arena, ops, found.path), found.path))
		return;

	const char *inside = inside_path(coverer, typed);
	const char *host = inside ? tree_host_path(coverer->arena, ops, inside) : NULL;

	if (host && !text_equal(host, found.path)) {
		found = resolve_path(coverer->arena, host);
		probe_cover(coverer->facts, cover, &found);
	} else if (inside && !host && !cover.is_optional) {
		cover.is_inside = true;
		add(coverer->facts, cover, inside, found.mode);
	}
}

/* Most names of --protect-existing are absent, which one call can tell. */
static bool is_plainly_absent(struct coverer *coverer, const char *typed)
{
	const struct caller_facts *caller = &coverer->facts->caller;
	const char *path = path_absolute(coverer->arena, typed, caller->directory, caller->home);
	struct stat status;

	if (!path || lstat(path, &status) == 0 || errno != ENOENT)
		return false;
	path = path_clean(coverer->arena, path);
	return text_equal(tree_host_path(coverer->arena, &coverer->plan->spec.mounts, path), path);
}

static void add_pattern(struct coverer *coverer, struct cover model, const char *text)
{
	struct cover *cover = arena_alloc(coverer->arena, sizeof(*cover));
	struct pattern pattern = pattern_parse(coverer->arena, text);
	const char *shallowest = pattern_shallowest(coverer->arena, &pattern);

	*cover = model;
	if (shallowest && !(model.is_optional && is_plainly_absent(coverer, shallowest)))
		cover_typed(coverer, *cover, shallowest);
	cover->is_optional = true;
	if (strchr(text, '\\'))
		cover_typed(coverer, *cover, text);
	if (pattern.parts.count > 0)
		LIST_ADD(coverer->arena, coverer->rules,
			 (struct walk_rule){.pattern = pattern, .owner = cover});
}

/* A variable that names the very directory to work in, or a device, has moved no secrets there. */
static void hide_moved(struct coverer *coverer, struct cover cover, const struct setting *setting)
{
	const struct caller_facts *caller = &coverer->facts->caller;
	const text_list paths = moved_for_setting(coverer->arena, setting);

	LIST_EACH(path, paths) {
		const struct host_path found = resolve_path(coverer->arena, *path);

		if (!path_beneath(found.path, "/dev") && !path_beneath(caller->home, found.path) &&
		    !(caller->directory && path_beneath(caller->directory, found.path)))
			probe_cover(coverer->facts, cover, &found);
	}
}

static void add_rule(struct coverer *coverer, const struct setting *setting, enum cover_kind kind)
{
	const struct cover cover = {.kind = kind,
				    .origin = policy_describe(coverer->arena, setting),
				    .is_optional =
					    option_id(setting->option) == OPTION_PROTECT_EXISTING};
	const text_list patterns = repository_patterns(coverer->arena, coverer->facts, setting);

	LIST_EACH(text, patterns)
		add_pattern(coverer, cover, *text);
	if (kind == COVER_HIDE)
		hide_moved(coverer, cover, setting);
}

static bool may_enter(void *context, const char *path)
{
	const struct coverer *coverer = context;

	return !text_equal(path, "/proc") &&
	       (tree_holder(&coverer->shares, path) || tree_first_beneath(&coverer->shares, path));
}

/* A directory that cannot be searched for matches is covered whole. */
static void cover_match(void *context, const struct walk_rule *rule, const char *path, int error)
{
	const struct coverer *coverer = context;
	struct host_path found = resolve_path(coverer->arena, path);

	if (error != EACCES || !stops_command(coverer->facts, &found) || access(path, X_OK) == 0)
		probe_cover(coverer->facts, *(const struct cover *)rule->owner, &found);
}

static void search(struct coverer *coverer, struct walk walk, const char *directory,
		   const char *above)
{
	struct facts *facts = coverer->facts;

	walk.earlier_matches = facts->covers.count + facts->share_matches.count;

	const struct walk_rule *excess =
		facts->too_wide ? NULL : walk_patterns(&walk, directory, above);

	if (excess)
		facts->too_wide = ((const struct cover *)excess->owner)->origin;
}

static void walk_from_base(struct coverer *coverer, const struct walk_rule *rules, size_t count)
{
	const struct walk walk = {.rules = rules,
				  .rule_count = count,
				  .matches_dotfiles = true,
				  .context = coverer,
				  .may_enter = may_enter,
				  .found = cover_match};
	struct host_path base = resolve_typed(coverer->facts, rules->pattern.base);
	const char *inside = inside_path(coverer, rules->pattern.base);
	const char *host =
		inside ? tree_host_path(coverer->arena, &coverer->plan->spec.mounts, inside) : NULL;

	if (base.error)
		for (size_t i = 0; i < count; i++)
			probe_cover(coverer->facts, *(const struct cover *)rules[i].owner, &base);
	else
		search(coverer, walk, base.path, "");
	if (host && !text_equal(host, base.path))
		search(coverer, walk, host, "");
	LIST_EACH(op, coverer->moved) {
		const char *above = inside ? path_beneath(op->target, inside) : NULL;

		if (above && *above)
			search(coverer, walk, op->bind.source, above);
	}
}

static int compare_bases(const void *left, const void *right)
{
	return strcmp(((const struct walk_rule *)left)->pattern.base,
		      ((const struct walk_rule *)right)->pattern.base);
}

static void walk_rules(struct coverer *coverer)
{
	struct walk_rule *rules = coverer->rules.items;
	size_t count = coverer->rules.count;

	if (count == 0)
		return;
	coverer->shares = tree_by_source(coverer->arena, &coverer->plan->spec.mounts);
	LIST_EACH(op, coverer->plan->spec.mounts)
		if (op->kind == MOUNT_BIND && op->is_directory &&
		    !text_equal(op->bind.source, op->target))
			LIST_ADD(coverer->arena, coverer->moved, *op);
	qsort(rules, count, sizeof(*rules), compare_bases);
	for (size_t first = 0, end = 1; first < count; end++) {
		if (end < count && compare_bases(&rules[first], &rules[end]) == 0)
			continue;
		walk_from_base(coverer, &rules[first], end - first);
		first = end;
	}
}

/* A sandbox that could edit a profile would choose the rules of its next run. */
static void protect_profiles(const struct policy *policy, struct facts *facts)
{
	struct cover cover = {
		.kind = COVER_PROTECT, .origin = "fortify's profiles", .is_implicit = true};
	text_list directories = profile_directories(&facts->arena);

	LIST_EACH(directory, directories) {
		struct host_path found = resolve_typed(facts, *directory);

		probe_cover(facts, cover, &found);
	}
	cover.is_optional = true;
	LIST_EACH(path, policy->profiles)
		if (**path == '/')
			add(facts, cover, *path, S_IFREG);
}

static struct coverer start_afresh(const struct plan *plan, struct facts *facts)
{
	const char *here = facts->caller.directory;
	const char *shared =
		here ? tree_inside_path(&facts->arena, &plan->spec.mounts, here) : NULL;

	facts->covers.count = 0;
	return (struct coverer){.facts = facts,
				.arena = &facts->arena,
				.plan = plan,
				.directory = shared ? shared : here};
}

void probe_existing_again(const struct policy *policy, const struct plan *plan, struct facts *facts)
{
	struct coverer coverer = start_afresh(plan, facts);

	POLICY_EACH(setting, policy, OPTION_PROTECT_EXISTING)
		add_rule(&coverer, setting, COVER_PROTECT);
	walk_rules(&coverer);
	probe_exceptions(policy, plan, facts);
}

int probe_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		 struct error *err)
{
	struct coverer coverer = start_afresh(plan, facts);
	bool writes = false;

	POLICY_EACH(setting, policy, OPTION_HIDE)
		add_rule(&coverer, setting, COVER_HIDE);
	POLICY_EACH(setting, policy, OPTION_PROTECT)
		add_rule(&coverer, setting, COVER_PROTECT);
	POLICY_EACH(setting, policy, OPTION_PROTECT_EXISTING)
		add_rule(&coverer, setting, COVER_PROTECT);
	walk_rules(&coverer);
	LIST_EACH(op, plan->spec.mounts)
		writes |= tree_writes_host(op);
	if (writes)
		protect_profiles(policy, facts);
	probe_wrappers(policy, plan, facts);
	FEATURES_TRY(facts->features, probe_covers, policy, plan, facts, err);
	probe_exceptions(policy, plan, facts);
	probe_views(policy, plan, facts);
	probe_roots_secrets(plan, facts);
	if (facts->too_wide) {
		error_set(err, E2BIG, "%s: the patterns have more than %d matches", facts->too_wide,
			  WALK_MOST_MATCHES);
		return error_remedy(err, "name directories instead of the files in them");
	}
	if (facts->doubt.error)
		return error_set(err, facts->doubt.error, "cannot look at %s: %s",
				 facts->doubt.path, strerror(facts->doubt.error));
	return 0;
}
