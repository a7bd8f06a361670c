/*
 * How the core reaches an optional feature. Each hook may be NULL. Features keep their own data as
 * parts (base/parts.h) of the facts, the plan, the launch and the launcher.
 */
#pragma once

#include "policy/policy.h"

struct explainer;
struct facts;
struct inner_helper;
struct launch;
struct launcher;
struct loop;
struct message;
struct plan;
struct plan_grant;
struct planner;
struct run_outcome;

/* plan/plan.c shows what the core has planned before each. */
enum plan_phase {
	PLAN_SHARES,	/* Shares that count as the user's own. */
	PLAN_ADDITIONS, /* What depends on all of those. */
	PLAN_NETWORK,
	PLAN_SERVICES,
	PLAN_GAPS,	/* The mounts are sorted now, and must be left so. */
	PLAN_VARIABLES, /* All other variables are there. */
	/* Without namespaces, the next two are left out. */
	PLAN_RULES,		 /* More covers. */
	PLAN_COVERED,		 /* The covers are in their places. */
	PLAN_WHOLE,		 /* The tree is whole. */
	PLAN_WITHOUT_NAMESPACES, /* Only then. The ops are Landlock's rules now. */
	PLAN_PHASE_COUNT
};

/* Where explain has room for a feature's steps. */
enum explain_section {
	EXPLAIN_SIDECARS,
	EXPLAIN_FILTERS,
	EXPLAIN_NETWORK,
	EXPLAIN_RULES,
	EXPLAIN_SECTION_COUNT
};

#define FEATURE_OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_COUNT})

struct feature {
	/* Unless one of these is given, implied or tried, no hook is called. NULL for always. */
	const enum option_id *options;

	/* Before any path that an option names is looked up. */
	void (*locate)(const struct policy *policy, struct facts *facts);
	int (*probe)(const struct policy *policy, struct facts *facts, struct error *err);
	/* After that, and not for a sidecar. Unless it only FORESEES, it may have effects. */
	int (*prepare)(const struct policy *policy, struct facts *facts, bool foresees,
		       struct error *err);
	/* Adds covers, or other facts that depend on the shares of the unfinished PLAN. */
	int (*probe_covers)(const struct policy *policy, const struct plan *plan,
			    struct facts *facts, struct error *err);

	int (*plan[PLAN_PHASE_COUNT])(struct planner *planner);
	/* The first of the GRANT's ops is a share that the RUNNING sandbox is to get. */
	void (*plan_grant)(const struct plan *running, struct plan_grant *grant,
			   struct plan *wider);
	/* May refuse the finished plan for what only I/O can show. */
	int (*check)(const struct facts *facts, const struct plan *plan, struct error *err);
	void (*explain[EXPLAIN_SECTION_COUNT])(struct explainer *explainer);
	/* What --join must compare beside the options. */
	void (*add_terms)(struct arena *arena, const struct policy *policy,
			  const struct facts *facts, text_list *terms);

	/* A launch may take several tries. This comes before each, and leave() after the last. */
	int (*enter)(struct launch *launch, const struct plan *plan, struct error *err);
	/* Whether it has changed the facts, so that another try may get past the FAILURE. */
	bool (*give_way)(struct launch *launch, const struct plan *plan,
			 const struct error *failure);
	void (*leave)(struct launch *launch);
	/* NULL, or why the command may have failed. */
	const char *(*hint)(struct facts *facts, const struct plan *plan,
			    const struct run_outcome *outcome);

	/* Before the sandbox is made. Even if it fails, stop() and finish() follow. */
	int (*start)(struct launcher *launcher, struct error *err);
	/* Gets each message of init's before the core acts on it, and may take its descriptor. */
	int (*hear)(struct launcher *launcher, struct message *message, struct error *err);
	/* Before each turn of the loop. */
	void (*watch)(struct launcher *launcher, struct loop *loop);
	/* A grant has changed the plan's mounts. */
	void (*follow_grant)(struct launcher *launcher);
	/* The sandbox has ended. Fails if a rule of the feature's may not have held. */
	int (*conclude)(struct launcher *launcher, struct error *err);
	/* The sandbox and the leases are gone. It gives back what it has on the host. */
	void (*stop)(struct launcher *launcher);
	/* After the command's last output. It may wait, and speak. */
	void (*finish)(struct launcher *launcher);

	/* These are asked of every feature, whatever the options; see run/grant/grant.h. */
	int (*grant)(struct launcher *launcher, struct error *err);
	int (*decline)(struct launcher *launcher, int question, struct error *err);
	const struct inner_helper *helper;
};

typedef LIST(const struct feature *) feature_list;

/* Up to a NULL. It is in feature/list.c. */
extern const struct feature *const all_features[];

/* Those that POLICY calls for. */
feature_list features_of(struct arena *arena, const struct policy *policy);
bool feature_has_option(const struct feature *feature, enum option_id id);

/* These call HOOK of each of the FEATURES that has one. */
#define FEATURES_CALL(features, hook, ...)                                                         \
	LIST_EACH(each_feature, features)                                                          \
		if ((*each_feature)->hook)                                                         \
	(*each_feature)->hook(__VA_ARGS__)

#define FEATURES_TRY(features, hook, ...)                                                          \
	LIST_EACH(each_feature, features)                                                          \
		if ((*each_feature)->hook)                                                         \
	TRY((*each_feature)->hook(__VA_ARGS__))

#define FEATURES_CALL_BACKWARDS(features, hook, ...)                                               \
	for (size_t each_feature = (features).count; each_feature-- > 0;)                          \
		if ((features).items[each_feature]->hook)                                          \
	(features).items[each_feature]->hook(__VA_ARGS__)
