/* Gathers facts about the host. Probing changes nothing; what it cannot find, planning reports. */
#pragma once

#include "plan/facts.h"
#include "plan/namespace_errors.h"
#include "plan/plan.h"

/* Fills in zeroed FACTS with what planning POLICY takes. */
int probe_facts(const struct policy *policy, struct facts *facts, struct error *err);

/* Adds what the path and command rules hold for, given the shares in PLAN. */
int probe_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		 struct error *err);

struct namespace_facts probe_namespaces(struct arena *arena);
/* The kernel's Landlock ABI version; 0 if it has none; or -1 with errno set. */
int probe_landlock(void);
/* The caller's first one. */
int probe_subordinate_range(struct facts *facts, bool of_groups, int64_t *start, int64_t *count,
			    struct error *err);

struct kernel_facts probe_kernel(void);

/* The parts of probe_facts(). */
void probe_caller(const struct policy *policy, struct facts *facts);
void probe_machine(struct facts *facts);
void probe_terminfo(struct facts *facts);
void probe_root(struct facts *facts);
int probe_identity(const struct policy *policy, struct facts *facts, struct error *err);
void probe_matches(const struct policy *policy, struct facts *facts);
/* Forgets those that have gone since. */
void probe_matches_again(struct facts *facts);
void probe_literals(const struct policy *policy, struct facts *facts);
void probe_limits(const struct policy *policy, struct facts *facts);
void probe_arguments(const struct policy *policy, struct facts *facts);

/* Replaces the covers by those that --protect-existing would lay now. */
void probe_existing_again(const struct policy *policy, const struct plan *plan,
			  struct facts *facts);

/* The parts of probe_covers(). */
void probe_exceptions(const struct policy *policy, const struct plan *plan, struct facts *facts);
void probe_views(const struct policy *policy, const struct plan *plan, struct facts *facts);
void probe_wrappers(const struct policy *policy, const struct plan *plan, struct facts *facts);
/* Adds COVER for what was FOUND, and protects the links on the way there. */
void probe_cover(struct facts *facts, struct cover cover, const struct host_path *found);

/* If ERROR leaves it open what is at PATH, probe_covers() will fail: a rule might miss it. */
void probe_doubt(struct facts *facts, const char *path, int error);
text_list probe_list(struct facts *facts, const char *directory, const char *prefix);
/* Has an error unless a server listens there. */
struct host_path probe_socket(struct facts *facts, const char *typed);

/* NAME in the caller's $XDG_DATA_HOME. */
struct host_path probe_data_path(struct facts *facts, const char *name);
/* The same in $XDG_CONFIG_HOME. */
struct host_path probe_config_path(struct facts *facts, const char *name);

/* Turns FACTS into those of a sandbox without namespaces. WHY_NOT may be NULL. */
void probe_for_landlock(struct facts *facts, const char *why_not);
void probe_roots_secrets(const struct plan *plan, struct facts *facts);

/* Whether a sandbox could open /dev/fuse. */
bool probe_fuse(void);
