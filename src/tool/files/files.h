/* Reaching the files of an identity. */
#pragma once

#include "plan/plan.h"

/* The variable that holds the path of its home. */
#define FILES_HOME_VARIABLE "FORTIFY_HOME"

/*
 * POLICY has --identity, perhaps --method, and a command. For a subordinate UID, this process
 * becomes the command, on the host. For fsu, the policy becomes that of a sandbox for the caller to
 * run.
 */
int files_reach(struct policy *policy, struct error *err);
