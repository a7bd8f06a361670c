/* Finds the files that --redact names. */

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/redact/copier.h"
#include "plan/places.h"
#include "plan/tree.h"
#include "policy/gateway.h"
#include "probe/moved.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "probe/walk.h"

static text_list given_variables(struct arena *arena, const struct policy *policy)
{
	text_list names = {0};

	POLICY_EACH_WITH(setting, policy, names_variable)
		if (!setting->unsets)
			LIST_ADD(arena, names,
				 arena_copy(arena, setting->text, strcspn(setting->text, "=")));
	POLICY_EACH_WITH(setting, policy, is_secret)
		LIST_ADD(arena, names, setting->gateway->variable);
	return names;
}

/* ~/dotfiles/git is what ~/.gitconfig is, if that is a link to it or a variable names it. */
static const struct format *format_by_use(struct copier *copier, const struct host_path *host)
{
	AUTO_ARENA struct arena arena = {0};
	const char *home = copier->facts->caller.home;
	const text_list usuals = places_around(&arena, home, NULL).settings;

	LIST_EACH(usual, usuals) {
		const char *name = *usual + strlen("~/");
		const char *path = path_join(&arena, home, name);
		text_list paths = moved_by_variables(&arena, name, false);

		LIST_ADD(&arena, paths, path);
		LIST_EACH(candidate, paths)
			if (text_equal(resolve_path(&arena, *candidate).path, host->path))
				return format_for(path);
	}
	return NULL;
}

static void add_asked(struct copier *copier, struct redacted file, const char *outside)
{
	const struct format *format = copier_is_absent(&file.host) ? NULL : format_for(file.inside);

	if (!format && !copier_is_absent(&file.host))
		format = format_by_use(copier, &file.host);
	if (copier_add(copier, format, file) && format == &format_git)
		copier_follow_git(
			copier, file.setting,
			(struct git_file){.inside = file.inside,
					  .outside = outside,
					  .number = redact_facts(copier->facts)->files.count});
}

static void add_match(void *context, const struct walk_rule *rule, const char *path, int error)
{
	struct copier *copier = context;
	const char *kept = arena_text(copier->arena, path);

	if (!error)
		add_asked(copier,
			  (struct redacted){.setting = rule->owner,
					    .inside = kept,
					    .host = resolve_path(copier->arena, kept),
					    .is_match = true},
			  kept);
}

static void add_matches(struct copier *copier, const struct setting *setting, const char *pattern)
{
	const struct walk_rule rule = {.pattern = pattern_parse(copier->arena, pattern),
				       .owner = setting};
	const struct walk walk = {.rules = &rule,
				  .rule_count = 1,
				  .matches_dotfiles = true,
				  .context = copier,
				  .found = add_match,
				  .follows_no_link = true};
	const struct host_path base = resolve_typed(copier->facts, rule.pattern.base);

	if (rule.pattern.parts.count > 0 && S_ISDIR(base.mode) &&
	    walk_patterns(&walk, base.path, ""))
		copier->facts->too_wide = policy_describe(copier->arena, setting);
}

/* A toolchain that a variable has moved is shared where it is. */
static void add_all_matches(struct copier *copier, const struct setting *setting)
{
	const char *name = setting->source ? text_after(setting->text, "~/") : NULL;
	const text_list moved =
		name ? moved_by_variables(copier->arena, name, false) : (text_list){0};

	add_matches(copier, setting, setting->text);
	LIST_EACH(pattern, moved)
		add_matches(copier, setting, *pattern);
}

/* A rule must not be lost because its file is a link, or a variable has moved its directory. */
static void add_rule_files(struct copier *copier, const struct setting *setting,
			   const char *pattern)
{
	struct arena *arena = copier->arena;
	const char *usual = path_parent(arena, pattern);
	struct setting parent = *setting;

	parent.text = path_parent(arena, setting->text);

	const text_list moved = moved_for_setting(arena, &parent);
	const char *directory = moved.count ? moved.items[0] : usual;
	const text_list names =
		fd_list_directory(arena, AT_FDCWD, resolve_path(arena, directory).path, "");

	LIST_EACH(name, names) {
		const char *outside = path_join(arena, directory, *name);

		if (fnmatch(path_name(pattern), *name, 0) == 0)
			add_asked(copier,
				  (struct redacted){.setting = setting,
						    .inside = path_join(arena, usual, *name),
						    .host = resolve_path(arena, outside)},
				  outside);
	}
}

static bool names_rule_files(const char *pattern)
{
	const struct format *format =
		strpbrk(path_name(pattern), "*?[") ? format_for(pattern) : NULL;

	return format && format->is_for_rules;
}

/* The variable that has moved a file is not passed, so its tool looks in the usual place. */
void probe_redacted(const struct policy *policy, struct facts *facts)
{
	struct copier copier = {.facts = facts, .arena = &facts->arena};

	if (!policy_get(policy, OPTION_REDACT))
		return;
	copier.variables = (struct variables){.callers = facts->caller.environment,
					      .given = given_variables(copier.arena, policy)};
	POLICY_EACH(setting, policy, OPTION_REDACT) {
		const text_list moved = moved_for_setting(copier.arena, setting);
		struct redacted file = {
			.setting = setting,
			.inside = copier_absolute(&copier, setting->text, facts->caller.directory)};

		if (!file.inside || redact_dotenv_name(setting))
			continue;
		LIST_EACH(path, moved) {
			file.host = resolve_path(copier.arena, *path);
			add_asked(&copier, file, *path);
		}
		file.host = *facts_path(facts, policy, setting);
		if (names_rule_files(file.inside))
			add_rule_files(&copier, setting, file.inside);
		else if (copier_is_absent(&file.host) && strpbrk(setting->text, "*?["))
			add_all_matches(&copier, setting);
		else
			add_asked(&copier, file, file.inside);
	}
	LIST_EACH(named, copier.ca_paths)
		copier_add_certificates(&copier, named);
}

void probe_redacted_trust(struct facts *facts, const char *authority)
{
	LIST_EACH(file, redact_facts(facts)->files)
		if (file->holds_certificates && file->text)
			file->text = arena_format(&facts->arena, "%s%s", file->text, authority);
}

static bool is_asked_and_unwritten(const struct mount_op *share)
{
	return (share->bind.is_scratch && !mount_is_stage(share)) ||
	       (share->read_only && share->rank == RANK_ASKED);
}

/*
 * An absent file may yet be made, by `npm login` say. One that is there is replaced through its
 * lock file; hiding that also gives the share a view, in which the copy outlasts a replacement.
 */
void probe_redacted_covers(const struct plan *plan, struct facts *facts)
{
	struct arena *arena = &facts->arena;
	const mount_list shares = redact_facts(facts)->files.count
					  ? tree_by_source(arena, &plan->spec.mounts)
					  : (mount_list){0};

	LIST_EACH(file, redact_facts(facts)->files) {
		const struct mount_op *share = tree_holder(&shares, file->host.path);

		if (!share || !share->is_directory || !redacted_hides_original(file) ||
		    (!file->problem && !is_asked_and_unwritten(share)))
			continue;

		const struct cover cover = {.kind = COVER_HIDE,
					    .origin = policy_describe(arena, file->setting)};
		const struct host_path hidden =
			file->text ? resolve_path(arena,
						  arena_format(arena, "%s.lock", file->host.path))
				   : file->host;

		probe_cover(facts, cover, &hidden);
	}
}
