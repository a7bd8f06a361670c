/* What the planner files share. Each plan_* step adds one feature to the plan. */
#pragma once

#include "base/path.h"
#include "base/text.h"
#include "plan/plan.h"

enum {
	ID_NOBODY = 65534 /* How the kernel shows every ID that is not mapped. */
};

/* A host path that the plan relies on. */
struct relied_path {
	const struct host_path *host;
	const char *origin;
};

/* What the target of a mount op, as it was typed, means on the host. */
struct typed_place {
	size_t op;
	const struct host_path *host;
};

struct planner {
	const struct policy *policy;
	const struct facts *facts;
	struct plan *plan;
	struct arena *arena;
	struct error *err;

	const char *runtime_directory; /* $XDG_RUNTIME_DIR inside. */
	LIST(struct relied_path) uses;
	LIST(struct typed_place) places;
	cover_list covers; /* Beyond those in the facts. */
	mount_list pins;
	/* Without namespaces, for a private home: */
	const char *kept_home;	  /* The host's directory that is to hold it, or NULL. */
	bool closes_home;	  /* It must be read-only, since it cannot be kept. */
	const char *setgid_share; /* The origin of a writable one, or NULL. */

	/* For a sidecar's sandbox: */
	const struct plan *served;
	unsigned int role;
	int ready;
};

int plan_engine(struct planner *planner);
int plan_identity(struct planner *planner);
int plan_environment(struct planner *planner);
int plan_system(struct planner *planner);
int plan_private(struct planner *planner);
int plan_whole_home(struct planner *planner);
int plan_shares(struct planner *planner);
int plan_arguments(struct planner *planner);
int plan_user_directories(struct planner *planner);
int plan_discarded_writes(struct planner *planner);
int plan_likely_mistakes(struct planner *planner);
int plan_reporting(struct planner *planner);
int plan_network(struct planner *planner);
int plan_extras(struct planner *planner);
int plan_links(struct planner *planner);
int plan_overruled(struct planner *planner);
int plan_tree(struct planner *planner);

int plan_access(struct planner *planner);
int plan_process(struct planner *planner);
int plan_confinement(struct planner *planner);
int plan_asked_variables(struct planner *planner);
int plan_sidecar(struct planner *planner);

int plan_hidden_extras(struct planner *planner);
int plan_argument_rules(struct planner *planner);
int plan_limits(struct planner *planner);
int plan_exceptions(struct planner *planner);
int plan_covers(struct planner *planner);
int plan_landlock(struct planner *planner);
int plan_views(struct planner *planner);
int plan_upkeep(struct planner *planner);
int plan_pins(struct planner *planner);
int plan_granted_sockets(struct planner *planner);
int plan_sockets(struct planner *planner);

int plan_spec(struct planner *planner);

/* Refuses the launch, since Landlock alone cannot enforce WHAT. The remedy is the caller's. */
int planner_refuse_for_landlock(struct planner *planner, const char *what);

/* Adds a WEAKNESS to the one warning of that engine. */
void planner_warn_of_engine(struct planner *planner, const char *weakness);

/* Once the IDs are planned: gives them their names. */
void planner_add_accounts(struct planner *planner);

/* The command, with each argument that would not lead to its file made absolute. */
text_list planner_anchor_arguments(struct planner *planner);

void planner_add_sidecar(struct planner *planner, unsigned int role, struct plan_sidecar sidecar);
/* Shows the directory with that sidecar's sockets. OP gives its target, rank and origin. */
void planner_import(struct planner *planner, unsigned int role, struct mount_op op);
/* In a sidecar's own sandbox: makes that directory; adds arguments, up to a NULL. */
void planner_export(struct planner *planner, const char *target);
void planner_words(struct planner *planner, const char *const *words);

/* The option as the user typed it, or NULL if it was not given. */
const char *planner_origin(struct planner *planner, enum option_id id);

/* Turns a path that the user typed into a clean one inside the sandbox. */
int planner_inside_path(struct planner *planner, const char *typed, const char *origin,
			const char **path);

/* A copy of the ops so far, for the questions of plan/tree.h. */
mount_list planner_sorted_mounts(struct planner *planner);

void planner_mount(struct planner *planner, struct mount_op op);
/* For the ops from the FIRST on. ARGUMENT counts only for CAUSE_ARGUMENT. */
void planner_set_cause(struct planner *planner, size_t first, enum mount_cause cause,
		       size_t argument);
/* Says what the newest op's target means on the host. HOST may be NULL. */
void planner_place(struct planner *planner, const struct host_path *host);
/* Returns the op, which stays where it is until the next is added. */
struct mount_op *planner_file(struct planner *planner, const char *target, const char *text,
			      const char *origin);

/* Has plan_links() look at the links that HOST was reached through. */
void planner_rely_on(struct planner *planner, const struct host_path *host, const char *origin);

/* Decides whether root's bind of HOST is ID-mapped, and who opens it. */
void planner_map_ids(struct planner *planner, const struct host_path *host, struct mount_op *op);

/* Makes the links that HOST was reached through, so that the name that was typed leads there. */
void planner_repeat_links(struct planner *planner, const struct host_path *host,
			  const char *origin);

/* Adds a bind of HOST, which the user asked for. OP gives its target, flags and origin.
 * One that could not be looked up is taken for a directory. */
void planner_share(struct planner *planner, const struct host_path *host, struct mount_op op);

/* Fails with ERROR_ABSENT and REMEDY unless a server listens on SOCKET. */
int planner_need_server(struct planner *planner, const struct host_path *socket, const char *origin,
			const char *remedy);
void planner_share_socket(struct planner *planner, const struct host_path *socket,
			  const char *inside, const char *origin);

/* NAME in the runtime directory inside. */
const char *planner_runtime_path(struct planner *planner, const char *name);

/* A copy for the command alone. It is writable, since libpulse opens its cookie that way. */
void planner_secret(struct planner *planner, const char *target, const char *bytes, size_t size,
		    const char *origin);
void planner_link(struct planner *planner, const char *link, const char *leads_to,
		  const char *origin);

/* Whether the command has another UID than the caller, on the host. */
bool planner_has_other_uid(const struct planner *planner);

/* Whether HOST is closed to the caller but may be open to the shim. It must be a directory then. */
bool planner_leaves_to_shim(const struct planner *planner, const struct host_path *host);

/* A later value for one name replaces an earlier one. A NULL value sets nothing. */
void planner_variable(struct planner *planner, const char *name, const char *value,
		      const char *origin);

/* From PLAN_VARIABLES on. NULL if there is none. */
struct variable *plan_find_variable(struct plan *plan, const char *name);
void planner_replace_variable(struct planner *planner, const char *name, const char *value,
			      const char *origin);
/* For each JVM inside. Where the user has a setting too, that one holds. */
void planner_java_options(struct planner *planner, const char *options, const char *origin);

/* As planner_variable(), with the caller's value, if there is one. */
void planner_pass_variable(struct planner *planner, const char *name, const char *origin);

/*
 * From PLAN_VARIABLES on: as `git -c SETTING`, for each git inside, unless the user has unset the
 * variable that carries those. SETTING has no single quote.
 */
void planner_git_setting(struct planner *planner, const char *setting, const char *origin);

void planner_warn(struct planner *planner, const char *warning);
/* For qsort(): by kind, and parents first. */
int planner_compare_host_ops(const void *left_op, const void *right_op);
