/* The limits that each process inherits. */
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>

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

/* RLIMIT_AS would also count what runtimes reserve and never use. */
int init_limit_process(const struct spec_limits *limits)
{
	if (lower(RLIMIT_NPROC, limits->processes) < 0)
		return -1;
	if (lower(RLIMIT_DATA, limits->data_bytes) < 0)
		return -1;
	return limits->processor_thousandths ? narrow_affinity(limits->processor_thousandths) : 0;
}
