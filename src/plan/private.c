/* What each sandbox has of its own: /proc, /dev, the temporary directories and $HOME. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plan/planner.h"

static const struct mount_op fixed_ops[] = {
	{.kind = MOUNT_TMPFS, .target = "/dev", .tmpfs.mode = 0755, .read_only = true},
	{.kind = MOUNT_DEVPTS, .target = "/dev/pts"},
	{.kind = MOUNT_MQUEUE, .target = "/dev/mqueue"},
	{.kind = MOUNT_TMPFS, .target = "/dev/shm", .tmpfs.mode = 01777},
	{.kind = MOUNT_SYMLINK, .target = "/dev/ptmx", .link.text = "pts/ptmx"},
	{.kind = MOUNT_SYMLINK, .target = "/dev/fd", .link.text = "/proc/self/fd"},
	{.kind = MOUNT_SYMLINK, .target = "/dev/stdin", .link.text = "/proc/self/fd/0"},
	{.kind = MOUNT_SYMLINK, .target = "/dev/stdout", .link.text = "/proc/self/fd/1"},
	{.kind = MOUNT_SYMLINK, .target = "/dev/stderr", .link.text = "/proc/self/fd/2"},
	{.kind = MOUNT_TMPFS, .target = "/tmp", .tmpfs.mode = 01777},
	{.kind = MOUNT_TMPFS, .target = "/var/tmp", .tmpfs.mode = 01777},
};

static void add_private_directory(struct planner *planner, const char *target,
				  const struct host_path *place)
{
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_TMPFS, .target = target, .tmpfs.mode = 0700});
	planner_place(planner, place);
}

static int add_lasting_home(struct planner *planner, const struct host_path *found,
			    const char *home, const char *origin)
{
	const struct plan *plan = planner->plan;
	struct host_path *host = arena_alloc(planner->arena, sizeof(*host));

	*host = *found;
	if (host->error == ENOENT && plan_uses_shim(plan) &&
	    found != &planner->facts->identity.home) {
		error_set(planner->err, ENOENT, "%s: it does not exist", origin);
		return error_remedy(planner->err, "make it as UID %u first", plan->ids.host_uid);
	}
	if (host->error == ENOENT) {
		/* fsu makes its own. */
		if (!plan_uses_shim(plan))
			LIST_ADD(planner->arena, planner->plan->host.ops,
				 (struct host_op){.kind = plan->ids.method == IDS_SUBUID
								  ? HOST_IDENTITY_HOME
								  : HOST_DIRECTORY,
						  .path = host->path,
						  .origin = origin});
		host->owner = planner->facts->caller.uid;
		host->group = planner->facts->caller.gid;
	} else if (!S_ISDIR(host->mode) && !planner_leaves_to_shim(planner, host)) {
		int code = host->error ? host->error : ENOTDIR;

		error_set(planner->err, code, "%s: %s: %s", origin, host->path, strerror(code));
		return error_remedy(planner->err, "name a directory, or a place to make one");
	}
	planner_share(planner, host, (struct mount_op){.target = home, .origin = origin});
	planner_place(planner, planner->facts->home_place);
	return 0;
}

static int add_identity_home(struct planner *planner, const char *home)
{
	const struct host_path *host = &planner->facts->identity.home;
	const struct plan_ids *ids = &planner->plan->ids;

	if (!S_ISDIR(host->mode) || host->owner == ids->host_uid)
		return add_lasting_home(planner, host, home, ids->origin);
	error_set(planner->err, EPERM, "%s: its home %s belongs to UID %u, but its UID is %u",
		  ids->origin, host->path, host->owner, ids->host_uid);
	return error_remedy(
		planner->err, "move that away, or hand it over: %schown -R %u:%u %s",
		ids->method == IDS_SUBUID && host->owner == ids->uid
			? arena_format(planner->arena, "fortify files %s -- ", ids->origin)
			: "sudo ",
		ids->host_uid, ids->host_gid, text_quote(planner->arena, host->path));
}

static void add_proc(struct planner *planner)
{
	const struct setting *chosen = policy_get(planner->policy, OPTION_PROC);
	enum proc_mode mode = chosen ? (enum proc_mode)chosen->number : PROC_NEW;

	if (!chosen && planner->facts->engine.borrows_proc)
		mode = PROC_HOST;
	if (mode == PROC_NEW)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_PROC, .target = "/proc"});
	if (mode == PROC_HOST)
		planner_mount(
			planner,
			(struct mount_op){.kind = MOUNT_BIND,
					  .rank = RANK_DEFAULT,
					  .target = "/proc",
					  .bind.source = "/proc",
					  .read_only = true,
					  .is_directory = true,
					  .origin = chosen ? policy_describe(planner->arena, chosen)
							   : planner->plan->origins.engine});
}

int plan_private(struct planner *planner)
{
	const struct setting *lasting_home = policy_get(planner->policy, OPTION_HOME);
	const char *home = path_clean(planner->arena, planner->facts->caller.home);

	add_proc(planner);
	for (size_t i = 0; i < COUNT_OF(fixed_ops); i++)
		planner_mount(planner, fixed_ops[i]);
	/* Read-only stops chmod on the host's node, and does not stop writes to the device. */
	LIST_EACH(device, planner->facts->devices)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .target = device->inside,
							 .read_only = true,
							 .bind = {.source = device->host.path,
								  .devices = true}});
	add_private_directory(planner, planner->runtime_directory, NULL);
	if (lasting_home)
		return add_lasting_home(planner,
					facts_path(planner->facts, planner->policy, lasting_home),
					home, policy_describe(planner->arena, lasting_home));
	if (planner->facts->identity.home.path)
		return add_identity_home(planner, home);
	add_private_directory(planner, home, planner->facts->home_place);
	return 0;
}
