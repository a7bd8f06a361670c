/* A sandbox's cgroup, and the one that its parent's own processes step aside into. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cgroupfs.h"
#include "base/clock.h"
#include "base/path.h"
#include "ops/cgroup.h"

enum {
	/* Processes may fork while they are being moved. */
	MOVE_ROUNDS = 100,
	/* For the processes of a launcher that was just killed. */
	DEATH_PATIENCE_MS = 2000,
};

static int move_processes(struct arena *arena, const char *from, const char *to)
{
	for (int round = 0; round < MOVE_ROUNDS; round++) {
		text_list processes = cgroup_read(arena, from, "cgroup.procs");

		if (processes.count == 0)
			return 0;
		LIST_EACH(process, processes)
			if (cgroup_write(to, "cgroup.procs", *process) < 0 && errno != ESRCH)
				return -1;
	}
	errno = EBUSY;
	return -1;
}

static int vacate(struct leases *leases, const char *parent, struct error *err)
{
	const struct lease lease = {.kind = LEASE_CGROUP_CALLERS,
				    .path = path_join(&leases->arena, parent, CGROUP_CALLERS)};
	bool is_occupied = cgroup_is_occupied(&leases->arena, parent);

	if (is_occupied || leases_exist(leases, &lease, NULL))
		TRY(leases_hold(leases, &lease, NULL, err));
	if (is_occupied && ((mkdir(lease.path, 0755) < 0 && errno != EEXIST) ||
			    move_processes(&leases->arena, parent, lease.path) < 0))
		return error_errno(err, "cannot move the processes of the cgroup %s aside", parent);
	return 0;
}

static int hand_down(struct arena *arena, const char *source, const char *parent,
		     const char *controllers)
{
	const text_list names = text_split(arena, path_beneath(parent, source), "/");

	LIST_EACH(name, names) {
		if (cgroup_write(source, "cgroup.subtree_control", controllers) < 0)
			return -1;
		source = path_join(arena, source, *name);
	}
	return cgroup_write(parent, "cgroup.subtree_control", controllers);
}

/* Whatever the umask, the command's UID must get through to read its limits. */
static int make_open(const char *path)
{
	return mkdir(path, 0755) < 0 ? -1 : chmod(path, 0755);
}

int lease_take_cgroup(struct leases *leases, const char *source, const char *path,
		      const char *controllers, struct error *err)
{
	const char *parent = path_parent(&leases->arena, path);

	TRY(leases_lock(leases, &(struct lease){.kind = LEASE_CGROUP, .path = path}, err));
	TRY(vacate(leases, parent, err));
	TRY(leases_hold(leases, &(struct lease){.kind = LEASE_CGROUP, .path = path}, NULL, err));
	if (hand_down(&leases->arena, source, parent, controllers) < 0 || make_open(path) < 0 ||
	    cgroup_write(path, "cgroup.subtree_control", controllers) < 0 ||
	    cgroup_write(path, "cgroup.max.descendants", "1") < 0 ||
	    make_open(path_join(&leases->arena, path, CGROUP_LEAF)) < 0)
		return error_errno(err, "cannot make the cgroup %s", path);
	return 0;
}

enum undo_result lease_undo_cgroup(const struct lease *lease)
{
	const int64_t deadline = clock_milliseconds() + DEATH_PATIENCE_MS;
	AUTO_ARENA struct arena arena = {0};
	const char *leaf = path_join(&arena, lease->path, CGROUP_LEAF);

	while (rmdir(leaf) < 0 && errno == EBUSY && clock_until(deadline) > 0)
		usleep(2000);
	if (rmdir(lease->path) == 0)
		return UNDO_DONE;
	return errno == EBUSY ? UNDO_LATER : lease_undo_failure();
}

/* Processes can return only to a cgroup that hands no controller down, which others may rely on. */
enum undo_result lease_undo_callers(const struct lease *lease)
{
	enum {
		LINKS_WITH_ONE_CHILD = 3
	};
	AUTO_ARENA struct arena arena = {0};
	const char *parent = path_parent(&arena, lease->path);
	text_list controllers = cgroup_read(&arena, parent, "cgroup.subtree_control");
	struct stat status;

	if (access(lease->path, F_OK) < 0 || stat(parent, &status) < 0)
		return lease_undo_failure();
	if (status.st_nlink > LINKS_WITH_ONE_CHILD)
		return UNDO_LATER | UNDO_IN_USE;
	LIST_EACH(controller, controllers)
		cgroup_write(parent, "cgroup.subtree_control",
			     arena_format(&arena, "-%s", *controller));
	return move_processes(&arena, lease->path, parent) == 0 && rmdir(lease->path) == 0
		       ? UNDO_DONE
		       : UNDO_LATER;
}
