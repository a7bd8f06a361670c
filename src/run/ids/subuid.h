/* Subordinate IDs, which newuidmap and newgidmap grant. */
#pragma once

#include "plan/plan.h"

/* In the user namespace of PROCESS, makes the caller's numbers stand for the subordinate IDs. */
int subuid_map(pid_t process, const struct plan_ids *ids, struct error *err);

/*
 * Moves this process into a user namespace that has both the caller's IDs and the subordinate ones,
 * each under its own number. It and the programs that it runs may then treat all their files as
 * their own. Where IDS has maps, both functions use those.
 */
int subuid_join(const struct plan_ids *ids, struct error *err);

/* Makes the clean PATH, whose parent exists, for the subordinate IDs. */
int subuid_make_home(const struct plan_ids *ids, const char *path, struct error *err);
