/* What the planner files share. Each plan_* step adds one feature to the plan. */
#pragma once

#include "base/path.h"
#include "base/text.h"
#include "plan/plan.h"

/* A host path that the plan relies on. */
struct path_use {
	const struct host_path *host;
	const char *origin;
};

struct planner {
	const struct policy *policy;
	const struct facts *facts;
	struct plan *plan;
	struct arena *arena;
	struct error *err;

	const char *runtime_directory; /* $XDG_RUNTIME_DIR inside. */
	LIST(struct path_use) uses;
};

int plan_identity(struct planner *planner);
int plan_environment(struct planner *planner);
int plan_system(struct planner *planner);
int plan_private(struct planner *planner);
int plan_shares(struct planner *planner);
int plan_network(struct planner *planner);
int plan_wayland(struct planner *planner);
int plan_pulse(struct planner *planner);
int plan_links(struct planner *planner);
int plan_tree(struct planner *planner);
int plan_process(struct planner *planner);
int plan_confinement(struct planner *planner);
int plan_asked_variables(struct planner *planner);

/* The option as the user typed it, or NULL if it was not given. */
const char *planner_origin(struct planner *planner, enum option_id id);

/* Turns a path that the user typed into a clean one inside the sandbox. */
int planner_inside_path(struct planner *planner, const char *typed, const char *origin,
			const char **path);

void planner_mount(struct planner *planner, struct mount_op op);
void planner_file(struct planner *planner, const char *target, const char *text,
		  const char *origin);

/* Has plan_links() look at the links that HOST was reached through. */
void planner_rely_on(struct planner *planner, const struct host_path *host, const char *origin);

/* Decides whether root's bind of HOST is ID-mapped. */
void planner_map_ids(struct planner *planner, const struct host_path *host, struct mount_op *op);

/* Makes the links that HOST was reached through, so that the name that was typed leads there. */
void planner_repeat_links(struct planner *planner, const struct host_path *host,
			  const char *origin);

/* Adds a bind of HOST, which the user asked for. OP gives its target, flags and origin. */
void planner_share(struct planner *planner, const struct host_path *host, struct mount_op op);

/* Shares a service's socket at NAME in the runtime directory; returns its path inside. */
int planner_share_socket(struct planner *planner, const struct host_path *socket, const char *name,
			 const char *origin, const char **inside);

/* A later value for one name replaces an earlier one. A NULL value sets nothing. */
void planner_variable(struct planner *planner, const char *name, const char *value,
		      const char *origin);

void planner_warn(struct planner *planner, const char *warning);
