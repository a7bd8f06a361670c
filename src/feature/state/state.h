/* --persist and --rescue: what outlasts a run without being shared. */
#pragma once

#include "plan/grant.h"
#include "plan/planner.h"
#include "proxy/login/login.h"

/* A path of --persist. */
struct persisted {
	const struct setting *setting;
	const char *rest; /* Beneath the home; NULL if it lies elsewhere. */
	bool is_directory;
};

/* A setting of --persist-login. */
struct login_part {
	const struct setting *setting;
	const char *rest; /* As above. */
	const char *key;  /* NULL for the whole file. */
};

struct state_facts {
	const char *checkout;	    /* The one that the state is for, or NULL. */
	struct host_path directory; /* That of the state. */
	const char *tree; /* The name of the one in it that mirrors the home, for this UID. */
	LIST(struct persisted) paths; /* One for each setting. */
	LIST(struct login_part) logins;
	text_list unmade; /* Sorted: those in the tree for which the disk has no room. */
};

struct rescue_facts {
	struct host_path states; /* No path if the policy cannot want a rescue. */
	bool is_given_up;	 /* No directory could be made there. */
};

/* Paths are relative to the tree. */
struct state_plan {
	const char *tree;	      /* The directory in the state that mirrors the home. */
	text_list kept;		      /* What --persist names. */
	text_list directories, files; /* These are mounted, and so must exist. */
	bool lends; /* One of the directories only holds what is kept. What else is made there must
		       go. */
	const char *profile, *checkout; /* Those that the state is for, or NULL. */
	login_files logins;
	const char *login_state; /* The directory of the state that they are shared by, or NULL. */
	const char *login_origin;
};

/* The private directories that lie on the disk are the mount ops that are rescued. */
struct rescue_plan {
	const char *origin;    /* NULL if nothing is rescued. */
	const char *directory; /* On the host. It holds them; NULL if it cannot be made. */
};

DECLARE_PART(facts, state_facts);
DECLARE_PART(facts, rescue_facts);
DECLARE_PART(plan, state_plan);
DECLARE_PART(plan, rescue_plan);

/* Once git's facts are there: the path that a checkout and its worktrees go by. */
const char *state_find_checkout(struct facts *facts);
const char *state_name_in(struct arena *arena, const char *profile, const char *checkout);

/* The directory of all states. */
struct host_path probe_states(struct facts *facts);
void probe_state(const struct policy *policy, struct facts *facts);
void probe_login(const struct policy *policy, struct facts *facts);
void probe_rescue(const struct policy *policy, struct facts *facts);
void probe_state_covers(const struct plan *plan, struct facts *facts);

int plan_state(struct planner *planner);
int plan_login(struct planner *planner);
void explain_login(struct explainer *explainer);
int plan_state_places(struct planner *planner);
int plan_rescue(struct planner *planner);
/* Sets the marks of the granted share, and has a directory around it put on the disk. */
void rescue_beside_grant(const struct plan *running, struct plan_grant *grant, struct plan *wider);
