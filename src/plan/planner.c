#include "plan/planner.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const char *planner_origin(struct planner *planner, enum option_id id)
{
	const struct setting *setting = policy_get(planner->policy, id);

	return setting ? policy_describe(planner->arena, setting) : NULL;
}

int planner_inside_path(struct planner *planner, const char *typed, const char *origin,
			const char **path)
{
	const struct caller_facts *caller = &planner->facts->caller;
	const char *absolute =
		path_absolute(planner->arena, typed, caller->directory, caller->home);

	if (!absolute) {
		error_set(planner->err, ENOENT, "%s: the working directory no longer exists",
			  origin);
		return error_remedy(planner->err, "use an absolute path");
	}
	*path = path_clean(planner->arena, absolute);
	return 0;
}

void planner_mount(struct planner *planner, struct mount_op op)
{
	if (!op.origin) {
		op.origin = ORIGIN_DEFAULT;
		op.rank = RANK_DEFAULT;
	}
	if (op.kind != MOUNT_BIND)
		op.is_directory = op.kind != MOUNT_FILE && op.kind != MOUNT_SYMLINK;
	LIST_ADD(planner->arena, planner->plan->mounts, op);
}

void planner_file(struct planner *planner, const char *target, const char *text, const char *origin)
{
	planner_mount(planner, (struct mount_op){.kind = MOUNT_FILE,
						 .rank = RANK_DEFAULT,
						 .target = target,
						 .source = text,
						 .size = strlen(text),
						 .mode = 0644,
						 .read_only = true,
						 .origin = origin});
}

void planner_rely_on(struct planner *planner, const struct host_path *host, const char *origin)
{
	LIST_ADD(planner->arena, planner->uses, (struct path_use){host, origin});
}

void planner_map_ids(struct planner *planner, const struct host_path *host, struct mount_op *op)
{
	const mode_t everyone = S_IROTH | S_IWOTH;
	/* Device file systems cannot be ID-mapped, so do not ask that of what everyone may use. */
	bool open_to_all =
		!S_ISDIR(host->mode) && !S_ISREG(host->mode) && (host->mode & everyone) == everyone;
	/* Asking to see /etc is not asking for /etc/shadow. */
	bool shows_system = op->read_only && path_beneath("/etc", host->path);

	op->id_mapped = planner->plan->ids.method == IDS_SPARE && !open_to_all && !shows_system;
	op->owner = host->owner;
	op->group = host->group;
}

void planner_repeat_links(struct planner *planner, const struct host_path *host, const char *origin)
{
	LIST_EACH(link, host->links)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_SYMLINK,
							 .rank = RANK_CROSSED,
							 .target = link->path,
							 .source = link->target,
							 .origin = origin});
}

void planner_share(struct planner *planner, const struct host_path *host, struct mount_op op)
{
	op.kind = MOUNT_BIND;
	op.rank = RANK_ASKED;
	op.source = host->path;
	op.is_directory = S_ISDIR(host->mode);
	planner_map_ids(planner, host, &op);
	planner_mount(planner, op);
	planner_rely_on(planner, host, op.origin);
}

int planner_share_socket(struct planner *planner, const struct host_path *socket, const char *name,
			 const char *origin, const char **inside)
{
	if (socket->error)
		return error_set(planner->err, socket->error, "%s: no server at %s: %s", origin,
				 socket->path, strerror(socket->error));
	if (!S_ISSOCK(socket->mode))
		return error_set(planner->err, ENOTSOCK, "%s: %s is not a socket", origin,
				 socket->path);
	*inside = path_join(planner->arena, planner->runtime_directory, name);
	/* Read-only stops chmod, and does not stop connect. */
	planner_share(planner, socket,
		      (struct mount_op){.target = *inside, .read_only = true, .origin = origin});
	return 0;
}

void planner_variable(struct planner *planner, const char *name, const char *value,
		      const char *origin)
{
	if (value)
		LIST_ADD(planner->arena, planner->plan->variables,
			 (struct variable){name, value, origin});
}

void planner_warn(struct planner *planner, const char *warning)
{
	LIST_ADD(planner->arena, planner->plan->warnings, warning);
}
