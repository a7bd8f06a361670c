/* --gpu. */
#pragma once

#include "feature/desktop/desktop.h"

struct gpu_facts {
	LIST(struct host_path) devices;
	LIST(struct host_path) descriptions; /* The directories that drivers read. */
};

DECLARE_PART(facts, gpu_facts);

int probe_gpu(const struct policy *policy, struct facts *facts, struct error *err);
int plan_gpu(struct planner *planner, const char *origin);
