/* The caller's descriptors, on their way to the command. */
#pragma once

#include "plan/plan.h"

/* Opens /dev/null on those of 0 to 2 that are closed, so that nothing of ours lands there. */
int descriptors_fill_standard(int flags, struct error *err);

/* For an entered command, which has no plan of its own to refuse a directory among them. */
int descriptors_check_standard(struct error *err);
/* Lets a command with another UID reopen those that are pipes. */
void descriptors_open_to_other_uids(const struct plan *plan);
/* Drops our copies once the command has its own, so that pipes end when it closes them. */
void descriptors_let_go(const struct plan *plan);
