/* --stage: a share whose writes are kept aside. */
#pragma once

#include "plan/planner.h"

struct stage_facts {
	const char *name;
	const char *path; /* Of the stage itself. */
	const char *layers;
	const char *mount;    /* One that lies beneath the staged directory, or NULL. */
	text_list unwritable; /* Near its top: what an overlay cannot copy. */
};

DECLARE_PART(facts, stage_facts);

void probe_stage(const struct policy *policy, struct facts *facts);
/* The directory that holds all stages. */
struct host_path probe_stages(struct facts *facts);
int plan_stage(struct planner *planner);
int plan_stage_gaps(struct planner *planner);
