/* --redact and --redact-env. A copy gives way to a share of that very file, and to --hide. */
#include <errno.h>

#include "feature/redact/redact.h"
#include "feature/redact/secret.h"
#include "plan/tree.h"

/* One that a variable has moved comes before the usual one, which its tool then does not read. */
static bool is_passed_over(const struct planner *planner, const struct redacted *file)
{
	for (const struct redacted *earlier = redact_facts(planner->facts)->files.items;
	     earlier < file; earlier++)
		if (earlier->text && text_equal(earlier->inside, file->inside))
			return true;
	return false;
}

/*
 * Where a share shows the real file, perhaps at the end of a link, the copy lies on it. In a
 * checkout of dotfiles that would look like an edit, so it takes a secret there, and a way in from
 * the home.
 */
static void cover_original(struct planner *planner, const mount_list *others,
			   const struct redacted *file, bool is_shared, const char *origin)
{
	const char *place = tree_inside_path(planner->arena, others, file->host.path);
	const struct mount_op *share = place ? tree_holder(others, place) : NULL;

	if (!share || !redacted_hides_original(file) || (!is_shared && share->rank != RANK_ASKED))
		return;
	if (!(tree_writes_host(share) || mount_is_stage(share)) ||
	    (is_shared && !file->is_named_by_another &&
	     (file->has_secrets || text_equal(place, file->inside))))
		planner_file(planner, place, file->text, origin)->file.original = file->host.path;
}

static void place_copy(struct planner *planner, const mount_list *others,
		       const struct redacted *file, const char *origin)
{
	const char *shown = tree_host_path(planner->arena, others, file->inside);
	const bool is_shared = text_equal(shown, file->inside);
	const bool needs_copy = !is_shared && !file->only_hides &&
				!(shown && file->is_named_by_another) &&
				!is_passed_over(planner, file);

	if (needs_copy)
		planner_file(planner, file->inside, file->text, origin)->file.original =
			file->host.path;
	if (needs_copy || (!file->is_named_by_another && is_shared &&
			   tree_writes_host(tree_holder(others, file->inside))))
		planner_rely_on(planner, &file->host, origin);
	cover_original(planner, others, file, is_shared, origin);
}

static int refuse_format(struct planner *planner, const struct redacted *file, const char *origin)
{
	const char *path = text_quote(planner->arena, file->inside);

	error_set(
		planner->err, ENOTSUP,
		"%s: fortify does not know the format of that file, so it cannot find the secrets in it",
		origin);
	return error_remedy(
		planner->err,
		"leave it out, or share it with its secrets by --ro %s; --redact reads the settings of git and package managers, and *.toml, *.yaml, *.xml, *.ini and *.properties",
		path);
}

int plan_redacted(struct planner *planner)
{
	const mount_list others = redact_facts(planner->facts)->files.count
					  ? planner_sorted_mounts(planner)
					  : (mount_list){0};

	LIST_EACH(file, redact_facts(planner->facts)->files) {
		if (!file->text && !file->problem && !file->has_unknown_format)
			continue;

		const char *origin = policy_describe(planner->arena, file->setting);
		const struct mount_op *own_share = tree_at(&others, file->inside);

		if (file->has_unknown_format)
			return refuse_format(planner, file, origin);
		if (file->lacks_limits)
			planner_warn(
				planner,
				arena_format(
					planner->arena,
					"%s: a rule in %s that denies or asks is left out, since it seems to hold a key",
					origin, file->host.path));
		if (file->text)
			place_copy(planner, &others, file, origin);
		else if (!own_share || own_share->kind != MOUNT_BIND)
			planner_warn(planner, arena_format(planner->arena, "%s: %s is left out: %s",
							   origin, file->host.path, file->problem));
	}
	POLICY_EACH(setting, planner->policy, OPTION_REDACT_ENV) {
		const char *value = facts_variable(planner->facts, setting->text);

		planner_variable(planner, setting->text,
				 value ? redact_urls(planner->arena, value) : NULL,
				 policy_describe(planner->arena, setting));
	}
	return 0;
}
