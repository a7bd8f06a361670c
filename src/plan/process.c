/* The command: its arguments, directory, descriptors and lifetime. */
#include <errno.h>
#include <unistd.h>

#include "plan/planner.h"
#include "plan/tree.h"

static int choose_directory(struct planner *planner)
{
	const struct caller_facts *caller = &planner->facts->caller;
	const struct setting *asked = policy_get(planner->policy, OPTION_CHDIR);
	struct plan *plan = planner->plan;
	const char *shared =
		caller->directory
			? tree_inside_path(planner->arena, &plan->spec.mounts, caller->directory)
			: NULL;

	plan->spec.command.directory_origin = planner_origin(planner, OPTION_CHDIR);
	const struct host_path *place =
		asked ? facts_place(planner->facts, planner->policy, asked) : NULL;
	const char *asked_in_share =
		place ? tree_inside_path(planner->arena, &plan->spec.mounts, place->path) : NULL;

	if (!asked)
		plan->spec.command.directory = shared ? shared : caller->home;
	else if (asked_in_share && !policy_system(planner->policy))
		plan->spec.command.directory = asked_in_share;
	else if (shared)
		plan->spec.command.directory =
			path_absolute(planner->arena, asked->text, shared, caller->home);
	else
		TRY(planner_inside_path(planner, asked->text, plan->spec.command.directory_origin,
					&plan->spec.command.directory));
	return 0;
}

static int pass_descriptor(struct planner *planner, const struct descriptor_facts *fd)
{
	bool standard = fd->number <= STDERR_FILENO;
	const char *name = arena_format(planner->arena, standard ? "descriptor %d" : "--keep-fd %d",
					fd->number);

	if (!fd->is_open) {
		error_set(planner->err, EBADF, "%s: that descriptor is not open", name);
		return error_remedy(planner->err, "open it for fortify, as in %d<file", fd->number);
	}
	if (fd->is_directory) {
		error_set(planner->err, EISDIR,
			  "%s: it is a directory, whose \"..\" leads to every file of the host",
			  name);
		return error_remedy(planner->err, "share the directory with --ro or --rw instead");
	}
	if (!standard)
		LIST_ADD(planner->arena, planner->plan->spec.command.kept_fds, fd->number);
	return 0;
}

int plan_process(struct planner *planner)
{
	const struct setting *linger = policy_get(planner->policy, OPTION_LINGER);
	struct plan *plan = planner->plan;

	plan->spec.command.words = planner->policy->command;
	if (plan->spec.command.words.count == 0)
		LIST_ADD(planner->arena, plan->spec.command.words, plan_variable(plan, "SHELL"));
	plan->spec.command.umask = planner->facts->caller.umask;
	plan->spec.command.new_session = policy_get(planner->policy, OPTION_NEW_SESSION);
	plan->spec.limits.linger_ms = linger ? linger->number : 0;
	plan->origins.linger = linger ? policy_describe(planner->arena, linger) : ORIGIN_DEFAULT;
	LIST_EACH(fd, planner->facts->caller.descriptors)
		TRY(pass_descriptor(planner, fd));
	TRY(choose_directory(planner));
	if (planner->facts->arguments.count > 0)
		plan->spec.command.words = planner_anchor_arguments(planner);
	return 0;
}
