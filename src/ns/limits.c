/* The limits that each process inherits. */
#include <fcntl.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/rlimit_names.h"
#include "ns/state.h"

static int lower(int resource, int64_t amount)
{
	struct rlimit limit;

	if (amount == 0)
		return 0;
	if (getrlimit(resource, &limit) < 0)
		return -1;
	limit.rlim_cur = MIN(limit.rlim_cur, (rlim_t)amount);
	limit.rlim_max = MIN(limit.rlim_max, (rlim_t)amount);
	return setrlimit(resource, &limit);
}

/* It counts from the current processor, so that sandboxes spread out. */
static int narrow_affinity(int64_t thousandths)
{
	int current = MAX(sched_getcpu(), 0);
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return -1;
	for (int i = 0; i < CPU_SETSIZE; i++) {
		int processor = (current + i) % CPU_SETSIZE;

		if (thousandths <= 0)
			CPU_CLR(processor, &allowed);
		else if (CPU_ISSET(processor, &allowed))
			thousandths -= 1000;
	}
	return sched_setaffinity(0, sizeof(allowed), &allowed);
}

int init_set_rlimits(const struct command_limits *limits, struct error *err)
{
	for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
		const rlim_t value = limits->rlimits[resource].value;

		if (!limits->rlimits[resource].is_set ||
		    setrlimit(resource, &(struct rlimit){.rlim_cur = value, .rlim_max = value}) ==
			    0)
			continue;
		error_errno(err, "--rlimit %s: cannot set it", rlimit_name(resource));
		return error_remedy(err,
				    "ask for no more than the hard limit, which ulimit -Ha shows");
	}
	return 0;
}

void init_take_limits(struct init *init)
{
	init->limits = init->spec->limits.whole;
	if (init->spec->limits.has_memory_cgroup)
		init->oom_score = open("/proc/self/oom_score_adj", O_RDWR | O_CLOEXEC);
}

int init_limit_process(const struct spec_limits *limits)
{
	if (lower(RLIMIT_NPROC, limits->processes) < 0)
		return -1;
	return limits->processor_thousandths ? narrow_affinity(limits->processor_thousandths) : 0;
}
