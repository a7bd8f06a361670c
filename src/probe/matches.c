/* What --ro-try, --rw-try and --scratch-try match. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mount_table.h"
#include "base/path.h"
#include "base/text.h"
#include "plan/repository.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/walk.h"

struct search {
	struct facts *facts;
	const char *base;
	bool wants_directories;
};

static void add_named(struct facts *facts, const struct setting *setting, const char *typed)
{
	struct host_path host = resolve_typed(facts, typed);

	if (host.error != ENOENT && host.error != ENOTDIR && host.error != ENAMETOOLONG)
		LIST_ADD(&facts->arena, facts->share_matches,
			 (struct share_match){.setting = setting, .host = host});
}

/* A link that only a wildcard names must not bring in what lies elsewhere. */
static void add_found(void *context, const struct walk_rule *rule, const char *path, int error)
{
	const struct search *search = context;
	struct facts *facts = search->facts;
	struct host_path host = resolve_path(&facts->arena, path);

	if (!error && !host.error && path_beneath(host.path, search->base) && !S_ISCHR(host.mode) &&
	    !S_ISBLK(host.mode) && (S_ISDIR(host.mode) || !search->wants_directories))
		LIST_ADD(&facts->arena, facts->share_matches,
			 (struct share_match){.setting = rule->owner, .host = host});
}

static void match(struct facts *facts, const struct setting *setting)
{
	const char *text = repository_share(&facts->arena, facts, setting);
	struct walk_rule rule = {.pattern = pattern_parse(&facts->arena, text), .owner = setting};

	if (rule.pattern.parts.count == 0)
		add_named(facts, setting, rule.pattern.base);
	if (!text_equal(rule.pattern.base, text))
		add_named(facts, setting, text);
	if (rule.pattern.parts.count == 0)
		return;

	struct host_path base = resolve_typed(facts, rule.pattern.base);
	struct search search = {.facts = facts,
				.base = base.path,
				.wants_directories = text_equal(strrchr(setting->text, '/'), "/")};
	size_t first = facts->share_matches.count;

	if (S_ISDIR(base.mode) && walk_patterns(&(struct walk){.rules = &rule,
							       .rule_count = 1,
							       .context = &search,
							       .found = add_found,
							       .earlier_matches = first},
						base.path, ""))
		facts->too_wide = policy_describe(&facts->arena, setting);
	for (size_t i = first; i < facts->share_matches.count; i++)
		LIST_EACH(link, base.links)
			LIST_ADD(&facts->arena, facts->share_matches.items[i].host.links, *link);
}

static void find_mounts_beneath(struct facts *facts)
{
	AUTO_ARENA struct arena arena = {0};
	mount_table table = {0};

	LIST_EACH(directory, facts->paths[OPTION_DISCARD_WRITES]) {
		if (!directory->error && table.count == 0)
			table = mount_table_read(&arena, AT_FDCWD, "/proc/self/mounts");
		LIST_EACH(entry, table)
			if (path_beneath(entry->path, directory->path) &&
			    !text_equal(entry->path, directory->path))
				LIST_ADD(&facts->arena, facts->holding_mounts, directory->path);
	}
}

void probe_matches(const struct policy *policy, struct facts *facts)
{
	POLICY_EACH_WITH(setting, policy, share)
		if (setting->option->is_pattern)
			match(facts, setting);
	find_mounts_beneath(facts);
}

void probe_matches_again(struct facts *facts)
{
	size_t kept = 0;

	LIST_EACH(found, facts->share_matches)
		if (resolve_path(&facts->arena, found->host.path).error != ENOENT)
			facts->share_matches.items[kept++] = *found;
	facts->share_matches.count = kept;
}
