#include "ns/meter.h"

#include <errno.h>
#include <ftw.h>
#include <sys/param.h>
#include <sys/time.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	USAGE_INTERVAL_MS = 50,
	/* Or so many times what a reading has cost, if that is longer. */
	LIMIT_PAUSE = 10,
	USAGE_PAUSE = 50,
	/* Without a limit, it stops for good when nothing has run for this long. */
	IDLE_MS = 200,
	EMPTY_FILE_BYTES = 1024, /* As in the tmpfs. */
};

static int64_t cpu_ms_of(int who, int64_t *peak_bytes)
{
	struct rusage used = {0};

	getrusage(who, &used);
	timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
	if (peak_bytes)
		*peak_bytes = MAX(*peak_bytes, (int64_t)used.ru_maxrss * 1024);
	return (int64_t)used.ru_utime.tv_sec * 1000 + used.ru_utime.tv_usec / 1000;
}

static int64_t read_cgroup(const struct init *init, enum cgroup_file file, const char *label)
{
	char text[512] = "";

	if (!init->cgroup_files[file] ||
	    pread(init->cgroup_files[file], text, sizeof(text) - 1, 0) < 0)
		return 0;
	return descendants_field(text, label);
}

/* Init is in the cgroup too. */
static int64_t cgroup_cpu_ms(const struct init *init)
{
	return init->cgroup_files[CGROUP_FILE_CPU]
		       ? read_cgroup(init, CGROUP_FILE_CPU, "usage_usec") / 1000 -
				 cpu_ms_of(RUSAGE_SELF, NULL)
		       : 0;
}

bool meter_saw_oom_kill(struct meter *meter)
{
	const int64_t known = meter->oom_kills;

	meter->oom_kills = read_cgroup(meter->init, CGROUP_FILE_MEMORY, "\noom_kill ");
	return meter->oom_kills > known;
}

/* One of the private directories, which share a tmpfs; without namespaces, the one around them. */
static const char *private_directory(const struct spec *spec)
{
	LIST_EACH(op, spec->mounts)
		if (op->kind == MOUNT_TMPFS && !op->read_only)
			return op->target;
	return "";
}

static int64_t walked_bytes;

static int add_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	if (kind != FTW_NS)
		walked_bytes += MAX(status->st_blocks * DEV_BSIZE /
					    (kind == FTW_F ? MAX((int64_t)status->st_nlink, 1) : 1),
				    EMPTY_FILE_BYTES);
	return 0;
}

static int64_t disk_bytes(const struct meter *meter)
{
	const char *directory = private_directory(meter->init->spec);

	if (!meter->init->spec->limits.measured_disk_bytes)
		return 0;
	walked_bytes = census_deleted_bytes(&meter->census, directory);
	nftw(directory, add_file, 16, FTW_PHYS);
	return walked_bytes;
}

void meter_forgive_disk(struct meter *meter)
{
	const int64_t used = disk_bytes(meter);

	meter->disk_allowed = MAX(meter->init->spec->limits.measured_disk_bytes, used);
}

static bool is_disk_full(const struct meter *meter)
{
	const struct spec *spec = meter->init->spec;
	struct statfs status;

	if (spec->limits.measured_disk_bytes)
		return disk_bytes(meter) > spec->limits.measured_disk_bytes;
	return spec->limits.tmpfs_size && statfs(private_directory(spec), &status) == 0 &&
	       (status.f_bavail == 0 || status.f_ffree == 0);
}

bool meter_has_limits(const struct init *init)
{
	return init->limits.cpu_ms || init->limits.memory_bytes ||
	       init->spec->limits.measured_disk_bytes;
}

int meter_check(const struct init *init, struct error *err)
{
	if (!meter_has_limits(init) || descendants_are_listed())
		return 0;
	error_set(err, ENOTSUP, "%s: it takes a /proc that lists children to measure that",
		  init->limits.cpu_ms ? "--cpu-time" : "--memory");
	return error_remedy(err,
			    "leave out --proc=none, and use a kernel with CONFIG_PROC_CHILDREN");
}

void meter_start(struct meter *meter, const struct init *init)
{
	const bool reports =
		init->is_guest ? !(init->flags & COMMAND_UNMEASURED) : init->spec->reports_usage;
	const int64_t now = clock_milliseconds();

	*meter = (struct meter){
		.init = init,
		.started_at = now,
		.active_at = now,
		.set_up_ms = reports || init->limits.cpu_ms ? cpu_ms_of(RUSAGE_CHILDREN, NULL) : 0,
		.cgroup_set_up_ms = cgroup_cpu_ms(init)};
	if (meter_has_limits(init))
		meter->next_at = now + METER_INTERVAL_MS;
	else if (reports && !init->cgroup_files[CGROUP_FILE_CPU])
		meter->next_at = now + USAGE_INTERVAL_MS;
	meter_saw_oom_kill(meter);
	meter_forgive_disk(meter);
}

/* With IS_FRESH false, some of the census may have been reaped since, and would count twice. */
static void note_cpu(struct meter *meter, bool is_fresh)
{
	const int64_t reaped =
		cpu_ms_of(RUSAGE_CHILDREN, &meter->usage.peak_bytes) - meter->set_up_ms;
	const int64_t by_cgroup = cgroup_cpu_ms(meter->init) - meter->cgroup_set_up_ms;
	const int64_t counted = is_fresh ? census_cpu_ms(&meter->census, reaped) : reaped;

	meter->usage.cpu_ms = MAX(meter->usage.cpu_ms, MAX(counted, by_cgroup));
}

static bool is_out_of_cpu(const struct meter *meter)
{
	return meter->init->limits.cpu_ms && meter->usage.cpu_ms >= meter->init->limits.cpu_ms;
}

/* A page whose holder exits during a reading can count twice, so a second one must agree. */
static bool is_out_of_memory(struct meter *meter)
{
	const int64_t limit = meter->init->limits.memory_bytes;
	const int64_t peak = meter->usage.peak_bytes;
	int64_t bytes = census_weigh(&meter->census, limit ? MIN(limit, peak) : peak);

	if (limit && bytes > limit)
		bytes = census_weigh(&meter->census, limit);
	meter->usage.peak_bytes = MAX(peak, bytes);
	return limit && bytes > limit;
}

static bool has_disk_grown(struct meter *meter)
{
	const int64_t used = disk_bytes(meter);

	if (used > meter->disk_allowed)
		return true;
	meter->disk_allowed = MAX(meter->init->spec->limits.measured_disk_bytes, used);
	return false;
}

static enum end_reason compare(struct meter *meter)
{
	const struct command_limits *limits = &meter->init->limits;

	census_take(&meter->census);
	note_cpu(meter, true);
	/* What cannot be measured is not let through. */
	if (is_out_of_cpu(meter) || (meter->census.is_incomplete && limits->cpu_ms))
		return END_CPU;
	if (is_out_of_memory(meter) || (meter->census.is_incomplete && limits->memory_bytes))
		return END_MEMORY;
	return has_disk_grown(meter) ? END_DISK : END_BY_ITSELF;
}

enum end_reason meter_read(struct meter *meter)
{
	const bool has_limits = meter_has_limits(meter->init);

	if (!has_limits && !descendants_are_listed()) {
		meter->next_at = 0;
		return END_BY_ITSELF;
	}

	const int64_t before = cpu_ms_of(RUSAGE_SELF, NULL);
	const enum end_reason reason = compare(meter);
	const int64_t cost = cpu_ms_of(RUSAGE_SELF, NULL) - before;
	const int64_t now = clock_milliseconds();

	if (meter->census.is_active)
		meter->active_at = now;
	if (has_limits)
		meter->next_at = now + MAX(METER_INTERVAL_MS, cost * LIMIT_PAUSE);
	else if (now - meter->active_at < IDLE_MS)
		meter->next_at = now + MAX(USAGE_INTERVAL_MS, cost * USAGE_PAUSE);
	else
		meter->next_at = 0;
	return reason;
}

enum end_reason meter_judge_exit(struct meter *meter, int wait_status)
{
	if (meter->init->limits.cpu_ms)
		meter_usage(meter);
	if (is_out_of_cpu(meter))
		return END_CPU;
	if (wait_status != 0 && is_disk_full(meter))
		return END_DISK;
	/* The cgroup does not say whose process it was, and other entered commands may run. */
	if ((wait_status != 0 || !meter->init->is_guest) && meter_saw_oom_kill(meter))
		return END_MEMORY;
	return END_BY_ITSELF;
}

struct command_usage meter_usage(struct meter *meter)
{
	const bool has_seen_any = meter->census.processes.count > 0;

	if (has_seen_any)
		census_take(&meter->census);
	note_cpu(meter, has_seen_any);
	meter->usage.wall_ms = clock_milliseconds() - meter->started_at;
	return meter->usage;
}
