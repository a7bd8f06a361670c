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

struct kernel_facts probe_kernel(void);

/* The parts of probe_facts(). */
void probe_caller(const struct policy *policy, struct facts *facts);
void probe_machine(struct facts *facts);
void probe_terminfo(struct facts *facts);
void probe_ssh(struct facts *facts);
void probe_ssh_agent(const struct policy *policy, struct facts *facts);
void probe_root(struct facts *facts);
int probe_identity(const struct policy *policy, struct facts *facts, struct error *err);
int probe_wayland(const struct policy *policy, struct facts *facts, struct error *err);
/* Adds to FACTS what the compositor at the other end of their fresh connection offers. */
int probe_compositor(struct wayland_facts *facts, struct error *err);
void probe_x11(const struct policy *policy, struct facts *facts);
void probe_private_x11(const struct policy *policy, struct facts *facts);
/* A number that no X server of the host has. */
int probe_unused_display(struct facts *facts);
struct host_path probe_wayland_socket(struct facts *facts);
void probe_pulse(struct facts *facts);
void probe_pipewire(struct facts *facts);
void probe_nix(struct facts *facts);
void probe_gpu(struct facts *facts);
void probe_theme(const struct policy *policy, struct facts *facts);
void probe_gsettings(struct facts *facts);
void probe_buses(const struct policy *policy, struct facts *facts);
void probe_portal(struct facts *facts);
void probe_tray(struct facts *facts);
void probe_print(struct facts *facts);
void probe_outside(const struct policy *policy, struct facts *facts);
void probe_matches(const struct policy *policy, struct facts *facts);
/* Forgets those that have gone since. */
void probe_matches_again(struct facts *facts);
void probe_literals(const struct policy *policy, struct facts *facts);
void probe_checkout(const struct policy *policy, struct facts *facts);
void probe_group_checkout(struct facts *facts);
void probe_git(const struct policy *policy, struct facts *facts);
void probe_limits(const struct policy *policy, struct facts *facts);
void probe_state(const struct policy *policy, struct facts *facts);
void probe_rescue(const struct policy *policy, struct facts *facts);
void probe_arguments(const struct policy *policy, struct facts *facts);

/* Replaces the covers by those that --protect-existing would lay now. */
void probe_existing_again(const struct policy *policy, const struct plan *plan,
			  struct facts *facts);

/* The parts of probe_covers(). */
void probe_state_covers(const struct plan *plan, struct facts *facts);
void probe_exceptions(const struct policy *policy, const struct plan *plan, struct facts *facts);
void probe_views(const struct policy *policy, const struct plan *plan, struct facts *facts);
int probe_git_covers(const struct policy *policy, struct facts *facts, struct error *err);
void probe_programs(const struct policy *policy, const struct plan *plan, struct facts *facts);
void probe_outside_programs(const struct policy *policy, const struct plan *plan,
			    struct facts *facts);
void probe_wrappers(const struct policy *policy, const struct plan *plan, struct facts *facts);
/* Adds COVER for what was FOUND, and protects the links on the way there. */
void probe_cover(struct facts *facts, struct cover cover, const struct host_path *found);

/* If ERROR leaves it open what is at PATH, probe_covers() will fail: a rule might miss it. */
void probe_doubt(struct facts *facts, const char *path, int error);
text_list probe_list(struct facts *facts, const char *directory, const char *prefix);
/* Has an error unless a server listens there. */
struct host_path probe_socket(struct facts *facts, const char *typed);

/* NAME in the caller's runtime directory. */
const char *probe_runtime_path(struct facts *facts, const char *name);

/* NAME in the caller's $XDG_DATA_HOME. */
struct host_path probe_data_path(struct facts *facts, const char *name);
/* The same in $XDG_CONFIG_HOME. */
struct host_path probe_config_path(struct facts *facts, const char *name);
/* The caller's $XDG_DATA_DIRS. */
text_list probe_data_directories(struct facts *facts);
/* The directory of all states. */
struct host_path probe_states(struct facts *facts);

/* Turns FACTS into those of a sandbox without namespaces. */
void probe_for_landlock(struct facts *facts);
void probe_roots_secrets(const struct plan *plan, struct facts *facts);
void probe_redacted(const struct policy *policy, struct facts *facts);
void probe_stage(const struct policy *policy, struct facts *facts);
/* The directory that holds all stages. */
struct host_path probe_stages(struct facts *facts);

/* gateway.c */
void probe_gateway_programs(struct facts *facts);
void probe_trust(struct facts *facts);
