/* --gpu. */
#pragma once

#include "feature/desktop/desktop.h"

struct gpu_facts {
	LIST(struct host_path) devices;
	LIST(struct host_path) descriptions; /* The directories that drivers read. */
};

DECLARE_PART(facts, gpu_facts);

void probe_gpu(struct facts *facts);
int plan_gpu(struct planner *planner, const char *origin);
