/* --protect-git and --repository. */
#pragma once

#include <time.h>

#include "feature/git/config.h"
#include "feature/git/guard.h"
#include "plan/planner.h"

/* A git directory that --protect-git has found. */
struct git_place {
	const char *directory;
	const char *top; /* Its checkout, or NULL. */
	bool has_hooks;
};

/* The index of the working directory's checkout, at the launch. */
struct git_index_facts {
	const char *directory; /* NULL if it was not read. */
	bool uses_sha256;
	struct timespec changed;
	text_list picked; /* Sorted: the entries of the protected files. */
};

/* One of the user's that a setting names, or that git reads without. */
struct git_users_file {
	const char *path, *text;
};

struct git_facts {
	const char *top;	    /* Of the checkout; NULL outside a repository. */
	struct host_path elsewhere; /* Its git directory, if a ".git" file leads there. */
	bool points_back;
	const char *objection; /* Why --repository may not share TOP, or NULL. */
	/* Git directories with no ".git" here: a bare repository, or $GIT_DIR. Then those found. */
	text_list others;
	size_t own_count;      /* How many of them git would use in the working directory. */
	const char *named_top; /* The work tree that $GIT_WORK_TREE or $GIT_DIR gives those. */
	LIST(struct git_place) places;
	text_list empty_modules; /* The directories of submodules that are not checked out. */
	struct git_index_facts index;
	struct git_users_file attributes, excludes;
	bool lacks_fuse;
	const char *why_no_copy; /* NULL, or what has kept a private copy from being made. */
	bool needs_no_guard;	 /* The plan is only to show which files are protected. */
	text_list news;		 /* Of what killed runs have left. */
};

/* Without namespaces: a path of the host that is put back at exit, and the share that it is in. */
struct restored_path {
	const char *path, *share, *origin;
};

struct git_plan {
	const char *origin;
	guard_list guards;
	mount_list ops; /* For each guard, the bind that it stands behind. */
	bool is_served;
	LIST(struct restored_path) restored;
};

DECLARE_PART(facts, git_facts);
DECLARE_PART(plan, git_plan);

void probe_checkout(const struct policy *policy, struct facts *facts);
void probe_group_checkout(struct facts *facts);
void probe_git(const struct policy *policy, struct facts *facts);
int probe_git_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		     struct error *err);

int plan_git(struct planner *planner);
int plan_repository(struct planner *planner);
int plan_guard_covers(struct planner *planner);
int plan_guards(struct planner *planner);
void plan_granted_guards(const struct plan *running, struct plan_grant *grant, struct plan *wider);

/* Hooks, in restore.c. */
int restore_plan(struct planner *planner);
int restore_start(struct launcher *launcher, struct error *err);
void restore_stop(struct launcher *launcher);

/* In tracked.c. The paths are relative to the top of the checkout. */
text_list tracked_list_protected(struct arena *arena, const struct facts *facts, bool only_present);
/* Whether git tracks a protected file beneath this DIRECTORY of the host. */
bool tracked_is_beneath(const struct facts *facts, const char *directory);
void tracked_plan(struct planner *planner, const char *origin);
void tracked_conclude(struct facts *facts, text_list *lines);

/* The git directory that all worktrees of the checkout share. NULL outside a repository. */
const char *git_common_directory(struct arena *arena, const struct git_facts *git);
/* The settings of a repository before a run. */
struct git_settings {
	const char *path, *text;
};

typedef LIST(struct git_settings) git_settings_list;

/* What is known of the surroundings of a repository. Paths are the host's. */
struct git_surroundings {
	text_list directories;	   /* Git directories that are guarded, or are disarmed too. */
	const text_list *changed;  /* Unless NULL, files that are not among these sorted paths are
				      left alone. */
	git_settings_list earlier; /* What these had stays. */
};

/*
 * Keeps the repository whose top or git directory is at PATH from making git run anything. What
 * would do so is renamed, and gets one of the LINES.
 */
void git_disarm(struct arena *arena, const char *path, const struct git_surroundings *known,
		text_list *lines);
/* Brings in what runs that are over have left in their private copies of that git DIRECTORY. */
void git_bring_in_left(struct arena *arena, const char *directory, text_list *lines);
