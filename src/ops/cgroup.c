#include "ops/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cgroupfs.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"

enum {

	CPU_PERIOD_US = 100000,
	SYSTEMD_PATIENCE_MS = 10000,
};

int cgroup_ask_systemd(const struct plan *plan, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *scope = plan->host.cgroup.facts.parent;
	const int64_t deadline = clock_milliseconds() + SYSTEMD_PATIENCE_MS;
	text_list command = text_split(
		&arena,
		arena_format(
			&arena,
			"busctl --address=unix:path=" CGROUP_USER_BUS
			" call org.freedesktop.systemd1 /org/freedesktop/systemd1 "
			"org.freedesktop.systemd1.Manager StartTransientUnit ssa(sv)a(sa(sv)) %s fail "
			"4 PIDs au 1 %d Delegate b true CollectMode s inactive-or-failed Slice s app.slice 0",
			geteuid(), path_name(scope), getpid()),
		" ");

	if (program_run(&arena, command.items, NULL, err) < 0)
		return error_context(err, "your systemd gives no cgroup");
	while (!text_equal(cgroup_own(&arena), scope)) {
		if (clock_until(deadline) == 0)
			return error_set(err, ETIMEDOUT, "your systemd has not moved fortify to %s",
					 scope);
		usleep(1000);
	}
	return 0;
}

int cgroup_create(struct cgroup *cgroup, const struct plan *plan, struct leases *leases,
		  struct error *err)
{
	struct arena *arena = &leases->arena;
	const char *path =
		arena_format(arena, "%s/fortify-%s", plan->host.cgroup.facts.parent, plan->id);
	text_list controllers = {0};

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (plan->host.cgroup.amounts[limit])
			LIST_ADD(arena, controllers,
				 arena_format(arena, "+%s", cgroup_controllers[limit]));
	TRY(lease_take_cgroup(leases, plan->host.cgroup.facts.source, path,
			      text_join(arena, &controllers, " "), err));
	cgroup->leaf =
		open(path_join(arena, path, CGROUP_LEAF), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (cgroup->leaf < 0)
		return error_errno(err, "cannot open the cgroup %s", path);
	cgroup->path = path;
	return 0;
}

static int set_limit(struct arena *arena, const char *path, enum limit limit, int64_t amount)
{
	if (limit == LIMIT_CPU)
		return cgroup_write(path, "cpu.max",
				    arena_format(arena, "%" PRId64 " %d",
						 amount * (CPU_PERIOD_US / 1000), CPU_PERIOD_US));
	/* A kernel without swap has no such file. */
	if (limit == LIMIT_MEMORY && cgroup_write(path, "memory.swap.max", "0") < 0 &&
	    errno != ENOENT)
		return -1;
	return cgroup_write(path, limit == LIMIT_MEMORY ? "memory.max" : "pids.max",
			    arena_format(arena, "%" PRId64, amount));
}

int cgroup_enforce(const struct cgroup *cgroup, const struct plan_cgroup *limits, pid_t init,
		   struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *leaf = path_join(&arena, cgroup->path, CGROUP_LEAF);

	if (cgroup_read(&arena, leaf, "cgroup.procs").count == 0 &&
	    cgroup_write(leaf, "cgroup.procs", arena_format(&arena, "%d", init)) < 0) {
		error_errno(err, "cannot move the sandbox into the cgroup %s", cgroup->path);
		return error_remedy(
			err,
			"with --user, set the limits on that account instead, or use --identity");
	}
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (limits->amounts[limit] &&
		    (set_limit(&arena, cgroup->path, limit, limits->amounts[limit]) < 0 ||
		     set_limit(&arena, leaf, limit, limits->amounts[limit]) < 0))
			return error_errno(err, "cannot set the %s limit of the cgroup %s",
					   cgroup_controllers[limit], cgroup->path);
	return 0;
}

int cgroup_open_file(const struct cgroup *cgroup, const char *name)
{
	AUTO_ARENA struct arena arena = {0};

	return open(path_join(&arena, cgroup->path, name), O_RDONLY | O_CLOEXEC);
}

/* The number that follows KEY, or the first if that is NULL; otherwise -1. */
static int64_t read_number(const char *path, const char *file, const char *key)
{
	AUTO_ARENA struct arena arena = {0};
	text_list words = cgroup_read(&arena, path, file);
	const char **found = key ? text_find(&words, key) : words.items;

	return found && found[key != NULL] ? strtoll(found[key != NULL], NULL, 10) : -1;
}

void cgroup_measure(const struct cgroup *cgroup, struct cgroup_usage *usage)
{
	if (!cgroup->path)
		return;

	int64_t microseconds = read_number(cgroup->path, "cpu.stat", "usage_usec");
	int64_t peak = read_number(cgroup->path, "memory.peak", NULL);

	if (usage->cpu_ms < 0 && microseconds >= 0)
		usage->cpu_ms = microseconds / 1000;
	usage->peak_bytes = peak < 0 ? usage->peak_bytes : peak;
	usage->ran_out_of_memory = read_number(cgroup->path, "memory.events", "oom_kill") > 0;
}
