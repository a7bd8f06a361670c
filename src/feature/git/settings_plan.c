/* What git needs in order to work in a repository whose configuration it cannot write. */
#include <string.h>

#include "feature/git/git.h"
#include "plan/tree.h"

/* A later value cannot turn push.autoSetupRemote off, but git passes it over if there is a refspec.
 */
static const char *settings_for(struct arena *arena, const struct git_facts *git)
{
	text_list lines = {0};

	LIST_ADD(arena, lines, "[branch] autoSetupMerge = false\n");
	if (git->has_push_rule)
		return lines.items[0];
	LIST_ADD(arena, lines, "[push] default = current\n");
	LIST_EACH(remote, git->remotes)
		LIST_ADD(arena, lines,
			 arena_format(arena, "[remote \"%s\"] push = HEAD\n",
				      text_escape(arena, *remote, "\"\\", "\\")));
	return text_join(arena, &lines, "");
}

/* What would end the key, its quotes or the plain text becomes a wildcard. */
static const char *as_pattern(struct arena *arena, const char *path)
{
	char *pattern = arena_text(arena, path);

	for (char *special = pattern; (special = strpbrk(special, "='\n*[\\"));)
		*special = '?';
	return pattern;
}

/* NULL if the user has passed it, or unset it. */
static struct variable *find_own_parameters(struct plan *plan)
{
	LIST_EACH(variable, plan->variables)
		if (text_equal(variable->name, "GIT_CONFIG_PARAMETERS") && !variable->is_asked)
			return variable;
	return NULL;
}

/* As `git -c` hands them down. Other repositories are left alone. */
static void add_settings(struct planner *planner, const char *directory, const char *origin)
{
	const char *pattern = as_pattern(planner->arena, directory);
	mount_list *ops = &planner->plan->spec.mounts;
	/* The runtime directory is private even where /run is shared. */
	const char *file = arena_format(planner->arena, "%s/fortify-gitconfig",
					planner->plan->runtime_directory);
	const struct mount_op *holder = tree_holder(ops, file);
	struct variable *parameters = find_own_parameters(planner->plan);

	if (!parameters || (holder && holder->kind != MOUNT_TMPFS))
		return;
	planner_file(planner, file, settings_for(planner->arena, git_facts(planner->facts)),
		     origin);
	tree_sort(ops);
	parameters->origin = origin;
	parameters->value = arena_format(
		planner->arena,
		"%s 'includeIf.gitdir:%s.path=%s' 'includeIf.gitdir:%s/worktrees/*.path=%s'",
		parameters->value, pattern, file, pattern, file);
}

int plan_git_settings(struct planner *planner)
{
	const char *directory = git_facts(planner->facts)->common;
	const mount_list *ops = &planner->plan->spec.mounts;
	const char *inside = directory ? tree_inside_path(planner->arena, ops, directory) : NULL;
	const struct mount_op *cover =
		inside ? tree_at(ops, path_join(planner->arena, inside, "config")) : NULL;

	if (!cover || cover->kind != MOUNT_READ_ONLY)
		return 0;

	const char *origin = cover->origin;

	if (tree_writes_host(tree_holder(ops, inside)))
		*git_plan_to_fill(planner->plan) =
			(struct git_plan){.directory = directory, .origin = origin};
	add_settings(planner, inside, origin);
	return 0;
}
