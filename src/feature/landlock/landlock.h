/* What stands in for the namespaces under --engine landlock: see proxy/broker/broker.h. */
#pragma once

#include "base/loopback.h"
#include "plan/planner.h"

struct landlock_plan {
	const char *shared_memory; /* The directory that stands for /dev/shm, or NULL. */
};

DECLARE_PART(plan, landlock_plan);

int plan_stand_ins(struct planner *planner);
/* That of the sandbox's loopback. */
const struct loopback_key *landlock_key(struct launcher *launcher);
