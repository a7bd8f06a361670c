/* The settings of Fence, of sandbox-runtime (srt) and of Claude Code's sandbox, as a policy. */
#pragma once

#include "policy/policy.h"

enum import_format {
	IMPORT_FENCE,
	IMPORT_SRT,
	IMPORT_CLAUDE,
};

/* The formats' names, in that order. */
#define IMPORT_FORMATS "fence|srt|claude"

/*
 * Fills in a zeroed POLICY. Adds to REMARKS a line for each thing that the settings allow and the
 * policy will not. Fails on a key that forbids something which the policy cannot.
 */
int import_file(enum import_format format, const char *path, struct policy *policy,
		text_list *remarks, struct error *err);
