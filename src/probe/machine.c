/* What programs read of the machine in /sys, and whether it has FUSE. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cgroupfs.h"
#include "base/fd.h"
#include "base/path.h"
#include "probe/probe.h"
#include "probe/resolve.h"

enum {
	LARGEST_LIST = 1 << 20
};

/* Where a cgroup of the caller's lies, and where its hierarchy is mounted. */
struct membership {
	const char *controllers; /* Empty for cgroup v2. */
	const char *mount;
	const char *path;
};

/* Only what everyone may reach, and by that very name: the command's UID opens it. */
static bool add_directory(struct facts *facts, const char *source, const char *inside)
{
	const struct host_path found = resolve_path(&facts->arena, source);

	if (found.error || !S_ISDIR(found.mode) || found.links.count || found.gates.count)
		return false;
	LIST_ADD(&facts->arena, facts->machine,
		 (struct extra){.inside = inside, .source = found.path});
	return true;
}

/* No limit is "max" in cgroup v2, and -1 or nearly 2^63 in v1. */
static bool sets_limit(struct arena *arena, const struct membership *own, const char *file)
{
	text_list words = cgroup_read(arena, own->path, file);

	/* A container without a cgroup namespace has its cgroup at the top. */
	if (words.count == 0 && *own->controllers)
		words = cgroup_read(arena, own->mount, file);

	const long long amount = words.count ? strtoll(words.items[0], NULL, 10) : 0;

	return amount > 0 && amount < 1LL << 62;
}

static bool is_limited(struct arena *arena, const struct membership *own)
{
	const text_list names = text_split(arena, own->controllers, ",");

	if (names.count == 0)
		return sets_limit(arena, own, "memory.max") || sets_limit(arena, own, "cpu.max");
	return (text_find(&names, "memory") && sets_limit(arena, own, "memory.limit_in_bytes")) ||
	       (text_find(&names, "cpu") && sets_limit(arena, own, "cpu.cfs_quota_us"));
}

/* Java, .NET and Go would otherwise size themselves for the whole machine. */
static void probe_own_cgroups(struct facts *facts)
{
	struct arena *arena = &facts->arena;
	char *rest = fd_read_file(arena, "/proc/self/cgroup", LARGEST_LIST, NULL);
	LIST(struct membership) all = {0};
	bool has_limit = false;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *controllers = strsep(&line, ":") ? strsep(&line, ":") : NULL;

		if (!line || text_after(line, "/..") ||
		    (*controllers ? !strstr(controllers, "cpu") && !strstr(controllers, "memory")
				  : all.count > 0))
			continue;

		const char *mount = path_join(arena, CGROUP_ROOT, controllers);
		const struct membership own = {.controllers = controllers,
					       .mount = mount,
					       .path = path_join(arena, mount, line + 1)};

		LIST_ADD(arena, all, own);
		has_limit = has_limit || is_limited(arena, &own);
	}
	LIST_EACH(own, all)
		if (has_limit && !add_directory(facts, own->path, own->mount) && *own->controllers)
			add_directory(facts, own->mount, own->mount);
}

/* Each directory costs every launch a mount, which is a hundredth of its time. */
void probe_machine(struct facts *facts)
{
	static const char processors[] = "/sys/devices/system";

	add_directory(facts, processors, processors);
	if (!facts->cgroup.way)
		probe_own_cgroups(facts);
}

/* Root's sandbox opens it under another UID. */
bool probe_fuse(void)
{
	const mode_t everyone = S_IROTH | S_IWOTH;
	struct stat status;

	return stat("/dev/fuse", &status) == 0 && S_ISCHR(status.st_mode) &&
	       (geteuid() == 0 ? (status.st_mode & everyone) == everyone
			       : access("/dev/fuse", R_OK | W_OK) == 0);
}
