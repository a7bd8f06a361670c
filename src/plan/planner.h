/* What the planner files share. Each plan_* step adds one feature to the plan. */
#pragma once

#include "base/path.h"
#include "base/text.h"
#include "plan/plan.h"
#include "policy/bus.h"

enum {
	ID_NOBODY = 65534 /* How the kernel shows every ID that is not mapped. */
};

/* A host path that the plan relies on. */
struct path_use {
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
	LIST(struct path_use) uses;
	LIST(struct typed_place) places;
	cover_list covers; /* Beyond those in the facts. */
	mount_list pins;
	const char *setgid_share; /* The origin of a writable one, or NULL. */

	/* For a sidecar's sandbox: */
	const struct plan *served;
	enum sidecar_role role;
	int ready;
};

int plan_engine(struct planner *planner);
int plan_identity(struct planner *planner);
int plan_environment(struct planner *planner);
int plan_system(struct planner *planner);
int plan_private(struct planner *planner);
int plan_whole_home(struct planner *planner);
int plan_shares(struct planner *planner);
int plan_stage(struct planner *planner);
int plan_stage_gaps(struct planner *planner);
int plan_state(struct planner *planner);
int plan_state_places(struct planner *planner);
int plan_arguments(struct planner *planner);
int plan_user_directories(struct planner *planner);
int plan_discarded_writes(struct planner *planner);
int plan_redacted(struct planner *planner);
int plan_surprises(struct planner *planner);
int plan_git(struct planner *planner);
int plan_git_settings(struct planner *planner);
int plan_ssh_agent(struct planner *planner);
int plan_repository(struct planner *planner);
int plan_reporting(struct planner *planner);
int plan_gateway(struct planner *planner);
int plan_gateway_variables(struct planner *planner);
int plan_gateway_files(struct planner *planner);
int plan_network(struct planner *planner);
int plan_relay(struct planner *planner);
int plan_network_log(struct planner *planner);
int plan_network_log_cover(struct planner *planner);
int plan_services(struct planner *planner);
int plan_outside(struct planner *planner);
int plan_extras(struct planner *planner);
int plan_links(struct planner *planner);
int plan_overruled(struct planner *planner);
int plan_tree(struct planner *planner);
int plan_nix(struct planner *planner);
int plan_theme(struct planner *planner);

int plan_access(struct planner *planner);
int plan_process(struct planner *planner);
int plan_confinement(struct planner *planner);
int plan_asked_variables(struct planner *planner);
int plan_sidecar(struct planner *planner);

int plan_hidden_extras(struct planner *planner);
int plan_argument_rules(struct planner *planner);
int plan_service_covers(struct planner *planner);
int plan_commands(struct planner *planner);
int plan_outside_programs(struct planner *planner);
int plan_limits(struct planner *planner);
int plan_exceptions(struct planner *planner);
int plan_covers(struct planner *planner);
int plan_landlock(struct planner *planner);
int plan_views(struct planner *planner);
int plan_upkeep(struct planner *planner);
int plan_pins(struct planner *planner);
int plan_granted_sockets(struct planner *planner);
int plan_rescue(struct planner *planner);
int plan_sockets(struct planner *planner);

int plan_spec(struct planner *planner);

/* The desktop services. One that is not there fails with ERROR_ABSENT before it adds anything. */
int plan_wayland(struct planner *planner, const char *origin);
int plan_x11(struct planner *planner, const char *origin);
int plan_pulse(struct planner *planner, const char *origin);
int plan_pipewire(struct planner *planner, const char *origin);
int plan_gpu(struct planner *planner, const char *origin);
int plan_session_bus(struct planner *planner, const char *origin);
int plan_system_bus(struct planner *planner, const char *origin);
int plan_tray(struct planner *planner, const char *origin);
int plan_print(struct planner *planner, const char *origin);
int plan_a11y(struct planner *planner, const char *origin);
void plan_without_a11y(struct planner *planner);

/* Refuses the launch, since Landlock alone cannot enforce WHAT. The remedy is the caller's. */
int planner_refuse_for_landlock(struct planner *planner, const char *what);

#define X11_SOCKETS "/tmp/.X11-unix"
int plan_private_x11(struct planner *planner, const char *origin);
/* Fails with ERROR_ABSENT unless the sandbox can be given the caller's DISPLAY. */
int planner_need_display(struct planner *planner, const char *origin);
void planner_copy_x11_cookie(struct planner *planner, const char *origin);

/* One directory, seen from both sandboxes, in which the proxy makes its sockets. */
#define FILTERED_BUSES "/run/fortify/bus"
int plan_bus_proxy(struct planner *planner);
/* Fails with ERROR_ABSENT unless the bus that VARIABLE names is there, and can be filtered. */
int planner_need_bus(struct planner *planner, const struct bus_address *address,
		     const char *variable, const char *origin);
/* LINK is where programs look when the variable does not reach them. */
void planner_add_bus(struct planner *planner, struct plan_bus bus, const struct bus_policy *policy,
		     const char *variable, const char *link);
/* NULL unless it has been added. */
struct plan_bus *planner_session_bus(struct planner *planner);

/* Once the IDs are planned: gives them their names. */
void planner_add_accounts(struct planner *planner);

struct command_rule planner_read_rule(struct planner *planner, const struct setting *setting,
				      enum command_action action);
/* Warns of a rule that is written for a shell, or pasted from a web page: it would match nothing.
 */
void planner_check_spelling(struct planner *planner, const struct command_rule *rule,
			    const char *text);

/* HAProxy's sandbox, in haproxy.c. */
int plan_haproxy(struct planner *planner);

/* The command, with each argument that would not lead to its file made absolute. */
text_list planner_anchor_arguments(struct planner *planner);

void planner_add_sidecar(struct planner *planner, enum sidecar_role role,
			 struct plan_sidecar sidecar);
/* Shows the directory with that sidecar's sockets. OP gives its target, rank and origin. */
void planner_import(struct planner *planner, enum sidecar_role role, struct mount_op op);
/* In a sidecar's own sandbox: makes that directory; adds arguments, up to a NULL. */
void planner_export(struct planner *planner, const char *target);
void planner_words(struct planner *planner, const char *const *words);
/* For a session bus with these FLAGS for its proxy. */
void plan_portals(struct planner *planner, const text_list *flags, const char *origin);

/* What /.flatpak-info holds: portals and PipeWire tell a sandboxed client by that file. */
const char *planner_flatpak_info(struct planner *planner);

/* Where on the host the files of the private home are to be rescued, or NULL if they are not. */
const char *planner_rescue_home(struct planner *planner);

/* The option as the user typed it, or NULL if it was not given. */
const char *planner_origin(struct planner *planner, enum option_id id);

/* Turns a path that the user typed into a clean one inside the sandbox. */
int planner_inside_path(struct planner *planner, const char *typed, const char *origin,
			const char **path);

/* A copy of the ops so far, for the questions of plan/tree.h. */
mount_list planner_sorted_mounts(struct planner *planner);

void planner_mount(struct planner *planner, struct mount_op op);
/* Says what the newest op's target means on the host. HOST may be NULL. */
void planner_place(struct planner *planner, const struct host_path *host);
void planner_file(struct planner *planner, const char *target, const char *text,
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

/* The same with the caller's value, if there is one. */
void planner_pass_variable(struct planner *planner, const char *name, const char *origin);

void planner_warn(struct planner *planner, const char *warning);
/* For qsort(): by kind, and parents first. */
int planner_compare_host_ops(const void *left_op, const void *right_op);
