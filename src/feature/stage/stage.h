/* What planning may know about the stage of --stage. */
#pragma once

#include "base/arena.h"

struct stage_facts {
	const char *name;
	const char *path; /* Of the stage itself. */
	const char *layers;
	const char *mount;    /* One that lies beneath the staged directory, or NULL. */
	text_list unwritable; /* Near its top: what an overlay cannot copy. */
};
