/* --share-args. An argument adds only what the sandbox lacks, and gives way to every rule. */
#include <string.h>

#include "plan/planner.h"
#include "plan/tree.h"

static bool needs_share(struct planner *planner, const mount_list *others, const char *path,
			bool writes)
{
	const struct mount_op *holder = tree_holder(others, path);

	if (holder && holder->rank == RANK_ASKED && text_equal(holder->target, path))
		return false;
	if (!holder || !text_equal(tree_host_path(planner->arena, others, path), path))
		return true;
	return writes && holder->read_only;
}

static const char *describe(struct planner *planner, const struct argument *argument)
{
	struct arena *arena = planner->arena;
	const char *word = text_quote(arena, planner->policy->command.items[argument->index]);

	return argument->is_companion
		       ? arena_format(arena, "--share-args: %s of %s",
				      text_quote(arena, path_name(argument->path)), word)
		       : arena_format(arena, "--share-args: %s", word);
}

int plan_arguments(struct planner *planner)
{
	const struct setting *setting = policy_get(planner->policy, OPTION_SHARE_ARGS);

	if (planner->facts->arguments.count == 0)
		return 0;

	const mount_list others = planner_sorted_mounts(planner);

	LIST_EACH(argument, planner->facts->arguments) {
		const struct host_path *host = &argument->host;
		const bool writes = setting->number == ARGUMENTS_WRITE && !argument->is_companion;
		const char *origin = describe(planner, argument);
		const bool shares = needs_share(planner, &others, host->path, writes);
		const size_t first = planner->plan->spec.mounts.count;

		planner_repeat_links(planner, host, origin);
		if (shares)
			planner_share(planner, host,
				      (struct mount_op){.target = host->path,
							.read_only = !writes,
							.origin = origin});
		planner_set_cause(planner, first, CAUSE_ARGUMENT,
				  (size_t)(argument - planner->facts->arguments.items));
		if (shares || host->links.count > 0)
			LIST_ADD(planner->arena, planner->plan->arguments,
				 (struct shared_argument){.argument = argument,
							  .origin = origin,
							  .writes = shares && writes});
	}
	return 0;
}

text_list planner_anchor_arguments(struct planner *planner)
{
	const bool stays =
		text_equal(planner->plan->spec.command.directory, planner->facts->caller.directory);
	text_list words = {0};

	LIST_EACH(word, planner->policy->command)
		LIST_ADD(planner->arena, words, *word);
	LIST_EACH(argument, planner->facts->arguments)
		if (argument->index < words.count && argument->is_relative &&
		    (!stays || strstr(words.items[argument->index], "..")))
			words.items[argument->index] = argument->path;
	return words;
}

static text_list list_covered(struct planner *planner, enum cover_kind kind)
{
	text_list paths = {0};

	LIST_EACH(cover, planner->facts->covers)
		if (cover->kind == kind)
			LIST_ADD(planner->arena, paths, cover->path);
	text_sort(&paths);
	return paths;
}

/* A share that lies deeper than a rule would otherwise be an exception to it. */
int plan_argument_rules(struct planner *planner)
{
	struct plan *plan = planner->plan;
	const __auto_type arguments = plan->arguments;

	size_t kept = 0;

	if (arguments.count == 0)
		return 0;

	const text_list hidden = list_covered(planner, COVER_HIDE);
	const text_list protected = list_covered(planner, COVER_PROTECT);

	plan->arguments.count = 0;
	LIST_EACH(shared, arguments) {
		if (path_is_under_any(&hidden, shared->argument->host.path, "/")) {

			planner_warn(planner,
				     arena_format(planner->arena,
						  "%s is not shared, since a rule hides it",
						  shared->origin));
			continue;
		}
		if (path_is_under_any(&protected, shared->argument->host.path, "/"))
			shared->writes = false;
		plan->arguments.items[plan->arguments.count++] = *shared;
	}
	LIST_EACH(op, plan->spec.mounts) {
		const char *path = op->cause == CAUSE_ARGUMENT
					   ? planner->facts->arguments.items[op->argument].host.path
					   : NULL;

		op->read_only |=
			path && op->kind == MOUNT_BIND && path_is_under_any(&protected, path, "/");
		if (!path || !path_is_under_any(&hidden, path, "/"))
			plan->spec.mounts.items[kept++] = *op;
	}
	plan->spec.mounts.count = kept;
	return 0;
}
