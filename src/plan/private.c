/* What each sandbox has of its own: /proc, /dev, the temporary directories and $HOME. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plan/planner.h"

static const struct mount_op fixed_ops[] = {
	{MOUNT_PROC, .target = "/proc"},
	{MOUNT_TMPFS, .target = "/dev", .mode = 0755, .read_only = true},
	{MOUNT_DEVPTS, .target = "/dev/pts"},
	{MOUNT_MQUEUE, .target = "/dev/mqueue"},
	{MOUNT_TMPFS, .target = "/dev/shm", .mode = 01777},
	{MOUNT_SYMLINK, .target = "/dev/ptmx", .source = "pts/ptmx"},
	{MOUNT_SYMLINK, .target = "/dev/fd", .source = "/proc/self/fd"},
	{MOUNT_SYMLINK, .target = "/dev/stdin", .source = "/proc/self/fd/0"},
	{MOUNT_SYMLINK, .target = "/dev/stdout", .source = "/proc/self/fd/1"},
	{MOUNT_SYMLINK, .target = "/dev/stderr", .source = "/proc/self/fd/2"},
	{MOUNT_TMPFS, .target = "/tmp", .mode = 01777},
	{MOUNT_TMPFS, .target = "/var/tmp", .mode = 01777},
};

static void add_private_directory(struct planner *planner, const char *target,
				  const struct host_path *place)
{
	planner_mount(planner,
		      (struct mount_op){
			      .kind = MOUNT_TMPFS, .target = target, .mode = 0700, .place = place});
}

static int add_lasting_home(struct planner *planner, const struct setting *setting,
			    const char *home)
{
	const struct host_path *found = facts_path(planner->facts, planner->policy, setting);
	struct host_path *host = arena_alloc(planner->arena, sizeof(*host));
	const char *origin = policy_describe(planner->arena, setting);

	*host = *found;
	if (host->error == ENOENT) {
		LIST_ADD(planner->arena, planner->plan->host_ops,
			 (struct host_op){HOST_DIRECTORY, .path = host->path, .origin = origin});
		host->mode = S_IFDIR;
		host->owner = planner->facts->caller.uid;
		host->group = planner->facts->caller.gid;
	} else if (host->error || !S_ISDIR(host->mode)) {
		int code = host->error ? host->error : ENOTDIR;

		error_set(planner->err, code, "%s: %s", origin, strerror(code));
		return error_remedy(planner->err, "name a directory, or a place to make one");
	}
	planner_share(planner, host,
		      (struct mount_op){.target = home,
					.place = planner->facts->home_place,
					.origin = origin});
	return 0;
}

int plan_private(struct planner *planner)
{
	const struct setting *lasting_home = policy_get(planner->policy, OPTION_HOME);
	const char *home = path_clean(planner->arena, planner->facts->caller.home);

	for (size_t i = 0; i < COUNT_OF(fixed_ops); i++)
		planner_mount(planner, fixed_ops[i]);
	/* Read-only stops chmod on the host's node, and does not stop writes to the device. */
	LIST_EACH(device, planner->facts->devices)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .target = device->inside,
							 .source = device->host.path,
							 .read_only = true,
							 .devices = true});
	add_private_directory(planner, planner->runtime_directory, NULL);
	if (lasting_home)
		return add_lasting_home(planner, lasting_home, home);
	add_private_directory(planner, home, planner->facts->home_place);
	return 0;
}
