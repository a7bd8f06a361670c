/* What programs from Nix need beside the store: the caller's profiles, and some variables. */
#include <sys/stat.h>

#include "feature/list.h"
#include "plan/planner.h"
#include "plan/tree.h"
#include "probe/resolve.h"

#define SYSTEM_PROFILE "/run/current-system"

/* What is at a fixed path elsewhere, these programs find through a variable. */
#define VARIABLES                                                                                  \
	"LOCALE_ARCHIVE LOCALE_ARCHIVE_2_27 TZDIR TERMINFO_DIRS NIX_SSL_CERT_FILE NIX_PROFILES "   \
	"NIX_LD NIX_LD_LIBRARY_PATH"

struct nix_facts {
	LIST(struct system_path)
	profiles; /* The caller's: links in the home that lead into the store. */
};

DECLARE_PART(facts, nix_facts);

static void add_profile(struct facts *facts, const char *directory, const char *name)
{
	struct arena *arena = &facts->arena;
	const char *path = path_clean(arena, path_join(arena, directory, name));
	const struct host_path host = resolve_path(arena, path);
	const char *in_store = path_beneath(host.path, facts_nix_store(facts));

	if (S_ISDIR(host.mode) && in_store)
		LIST_ADD(arena, nix_facts_to_fill(facts)->profiles,
			 (struct system_path){.inside = path,
					      .host = host,
					      .link_target =
						      path_join(arena, "/nix/store", in_store)});
}

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (!facts_nix_store(facts) || policy_system(policy))
		return 0;

	const char *state = facts_variable(facts, "XDG_STATE_HOME");

	add_profile(facts, facts->caller.home, ".nix-profile");
	if (state && state[0] == '/')
		add_profile(facts, state, "nix/profile");
	else
		add_profile(facts, facts->caller.home, ".local/state/nix/profile");
	return 0;
}

static const char *lead_into_store(struct arena *arena, const struct system_path *profile,
				   const char *paths)
{
	text_list list = text_split(arena, paths, ":");
	bool has_changed = false;

	LIST_EACH(path, list) {
		const char *rest = path_beneath(*path, profile->inside);

		if (rest) {
			*path = path_join(arena, profile->link_target, rest);
			has_changed = true;
		}
	}
	return has_changed ? text_join(arena, &list, ":") : paths;
}

/* In a home that lasts, a link would stay behind and go stale. */
static void show_profile(struct planner *planner, const struct system_path *profile)
{
	mount_list *tree = &planner->plan->spec.mounts;
	const struct mount_op *holder = tree_holder(tree, profile->inside);

	if (holder && holder->kind == MOUNT_TMPFS && !tree_first_beneath(tree, profile->inside) &&
	    text_equal(tree_resolve(planner->arena, tree, profile->inside, RANK_CROSSED),
		       profile->inside)) {
		planner_link(planner, profile->inside, profile->link_target, NULL);
		tree_sort(tree);
		return;
	}
	LIST_EACH(variable, planner->plan->variables)
		variable->value = lead_into_store(planner->arena, profile, variable->value);
}

static int plan_nix(struct planner *planner)
{
	const struct facts *facts = planner->facts;

	if (!facts_nix_store(facts))
		return 0;
	if (!facts_variable(facts, "PATH") && tree_at(&planner->plan->spec.mounts, SYSTEM_PROFILE))
		planner_variable(planner, "PATH", SYSTEM_PROFILE "/sw/bin:/usr/bin:/bin",
				 ORIGIN_DEFAULT);
	if (policy_system(planner->policy))
		return 0;

	const text_list names = text_split(planner->arena, VARIABLES, " ");

	LIST_EACH(name, names)
		planner_pass_variable(planner, *name, ORIGIN_DEFAULT);
	LIST_EACH(profile, nix_facts(facts)->profiles)
		show_profile(planner, profile);
	return 0;
}

const struct feature nix_feature = {.probe = probe, .plan[PLAN_GAPS] = plan_nix};
