/* What the sandboxes of all sidecars have in common. */
#include "plan/planner.h"

static bool has_client(const struct plan *served, unsigned int role)
{
	return role + 1 < MOST_IMPORTS && served->sidecars[role + 1].is_client;
}

void planner_add_sidecar(struct planner *planner, unsigned int role, struct plan_sidecar sidecar)
{
	planner->plan->sidecars[role] = sidecar;
	planner->plan->spec.waits = true;
	planner_rely_on(planner, sidecar.program, sidecar.origin);
}

void planner_import(struct planner *planner, unsigned int role, struct mount_op op)
{
	op.kind = MOUNT_IMPORT;
	op.read_only = true;
	op.import.number = role;
	planner_mount(planner, op);
}

void planner_export(struct planner *planner, const char *target)
{
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_EXPORT,
					.target = target,
					.tmpfs = {.mode = 0755,
						  .view_count = 1U + has_client(planner->served,
										planner->role)}});
}

void planner_words(struct planner *planner, const char *const *words)
{
	for (; *words; words++)
		LIST_ADD(planner->arena, planner->plan->spec.command.words, *words);
}

int plan_sidecar(struct planner *planner)
{
	const struct plan_sidecar *sidecar = &planner->served->sidecars[planner->role];
	const char *inside = path_join(planner->arena, "/run/fortify", sidecar->name);
	struct spec *spec = &planner->plan->spec;

	planner_share(planner, sidecar->program,
		      (struct mount_op){.target = inside, .read_only = true});
	/* Root's sidecars stay root, and so must not see /etc/shadow. */
	if (planner->facts->root.is_privileged)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
							 .target = "/etc",
							 .tmpfs.mode = 0755});
	spec->command.directory = "/";

	spec->command.umask = 0; /* Its sockets are for whichever UID the application has. */
	LIST_ADD(planner->arena, spec->command.words, inside);
	TRY(sidecar->plan(planner));
	spec->waits = sidecar->is_client;
	return 0;
}
