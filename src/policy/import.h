/* The settings of Fence and of sandbox-runtime (srt), as a policy. */
#pragma once

#include "policy/policy.h"

enum import_format {
	IMPORT_FENCE,
	IMPORT_SRT,
};

/*
 * Fills in a zeroed POLICY. Adds to REMARKS a line for each key that allows something which the
 * policy will not. Fails on one that forbids something which the policy cannot.
 */
int import_file(enum import_format format, const char *path, struct policy *policy,
		text_list *remarks, struct error *err);
