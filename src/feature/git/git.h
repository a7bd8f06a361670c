/* --protect-git and --repository. */
#pragma once

#include "feature/git/config.h"
#include "plan/planner.h"

struct git_facts {
	const char *top;	    /* Of the checkout; NULL outside a repository. */
	struct host_path elsewhere; /* Its git directory, if a ".git" file leads there. */
	bool points_back;
	const char *common;    /* Under --protect-git, the directory that has its configuration. */
	bool sets_upstreams;   /* Some push.autoSetupRemote is on. */
	text_list remotes;     /* Only then. */
	bool has_push_rule;    /* The caller has chosen what a bare push sends, and where. */
	const char *objection; /* Why --repository may not share TOP, or NULL. */
	/* Git directories with no ".git" here: a bare repository, or $GIT_DIR. Then those found. */
	text_list others;
	size_t own_count;      /* How many of them git would use in the working directory. */
	const char *named_top; /* The work tree that $GIT_WORK_TREE or $GIT_DIR gives those. */
};

/* The git directory whose configuration is protected, while its other files can be written. */
struct git_plan {
	const char *directory; /* On the host; or NULL. */
	const char *origin;
};

DECLARE_PART(facts, git_facts);
DECLARE_PART(plan, git_plan);

void probe_checkout(const struct policy *policy, struct facts *facts);
void probe_group_checkout(struct facts *facts);
void probe_git(const struct policy *policy, struct facts *facts);
int probe_git_covers(const struct policy *policy, struct facts *facts, struct error *err);

int plan_git(struct planner *planner);
int plan_repository(struct planner *planner);
int plan_git_settings(struct planner *planner);
