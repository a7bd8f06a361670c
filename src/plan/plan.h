/* What will be done. Each op remembers its origin: the flag behind it, or ORIGIN_DEFAULT. */
#pragma once

#include "base/refusal.h"
#include "ns/spec.h"
#include "plan/facts.h"
#include "policy/host_rules.h"

/* A change to the host, made before the sandbox starts. */
enum host_op_kind {
	HOST_DIRECTORY,	    /* Make PATH and its parents; they stay. */
	HOST_IDENTITY_HOME, /* The same, with PATH given to the command's subordinate UID. */
	HOST_STATE,	    /* Make the plan's state at PATH, and hold it. */
	HOST_FOLLOW,	    /* Change nothing, but remember the share PATH in case it is renamed. */
	/* These are leases, undone when the last sandbox that needs them is gone. */
	HOST_ACL,      /* Let the command's UID cross the directory, or use the socket, PATH. */
	HOST_X11_USER, /* Let it use the X server at PATH. */
	HOST_PORTAL_INSTANCE, /* Make the directory PATH, where portals look the sandbox up. */
	HOST_PLACEHOLDER,     /* Make PATH unless it is there, and keep it there. */
};

struct host_op {
	enum host_op_kind kind;
	const char *path;
	const char *authority; /* The file with the caller's X11 cookie. */
	int display;
	const char *origin;
	const char *text; /* What a placeholder holds; NULL for a directory. */
	bool is_there;	  /* It needed none when it was looked up. */
	bool is_optional; /* It gets none if it has gone since. */
	bool is_ban; /* Nothing is made, and what has appeared at PATH by the end is removed. */
};

typedef LIST(struct host_op) host_op_list;

struct variable {
	const char *name;
	const char *value;
	const char *origin;
	bool is_passed; /* The value is the caller's, and is never printed. */
	bool is_asked;	/* By --env. */
};

enum command_action {
	COMMAND_ALLOW,
	COMMAND_DENY,
	COMMAND_KILL,
};

/* A rule that is judged at every exec. */
struct command_rule {
	enum command_action action;
	const char *program; /* A name, without a directory. */
	text_list words;
	identity_list files; /* These are that program under any name. */
	const char *origin;
};

typedef LIST(struct command_rule) command_rule_list;

struct plan_ids {
	enum id_method method;
	uid_t uid, host_uid; /* The caller's, and the command's. */
	gid_t gid, host_gid;
	uid_t inside_uid;
	gid_t inside_gid;
	bool has_range; /* See struct spec_ids. */
	const char *inside_name;
	const char *inside_origin;
	gid_list groups; /* Those that the command has on the host, under another UID. */
	int identity;
	const char *account;
	const char *fortify;
	const char *origin;
};

/* What serves the MOUNT_LISTENER: a security context of the compositor's, or the filter. */
struct plan_wayland {
	int connection;
	uint32_t manager;
	bool is_filtered;
	const char *compositor; /* Its own socket; NULL if the sandbox gets that. */
	const char *origin;
};

struct plan_sound {
	const char *server; /* Its socket; NULL if there is no filter. */
	bool records;
	const char *cookie;
	size_t cookie_size;
	const char *origin;
};

struct plan_bus {
	const char *name; /* "session", "system" or "accessibility" */
	const struct host_path *socket;
	text_list flags; /* For xdg-dbus-proxy. */
	const char *origin;
};

struct plan_proxy {
	LIST(struct plan_bus) buses;
	const char *flatpak_info;
	bool shows_log;	      /* Otherwise it is only read for refusals. */
	const char *instance; /* The HOST_PORTAL_INSTANCE, or NULL. */
};

struct plan_x11 {
	const struct private_x11_facts *facts;
	const char *title;
	const struct host_path *font_cache;
	const char *host_socket; /* The caller's own display, which no share may show; or NULL. */
};

/* In the order in which they start. */
enum sidecar_role {
	SIDECAR_BUS_PROXY,
	SIDECAR_X_SERVER,
	SIDECAR_WINDOW_MANAGER,
	SIDECAR_GATEWAY,
	SIDECAR_COUNT
};

_Static_assert((int)SIDECAR_COUNT <= (int)MOST_IMPORTS, "a role is the number of an import");

struct planner;

/* Another's program that serves the sandbox, from a sandbox of its own. */
struct plan_sidecar {
	const char *name;
	const struct host_path *program; /* NULL if there is none in this role. */
	const char *service;		 /* What the command has of it: "bus". */
	const char *origin;
	/* Adds its arguments, and what else its sandbox has beyond the system's directories. */
	int (*plan)(struct planner *planner);
	LIST(struct setting) options; /* The policy whose facts that needs. */
	const char *ready_line;	      /* What it prints, if it cannot write to a descriptor. */
	bool is_lazy;	/* The command need not wait for it, but its last words are waited for. */
	bool is_client; /* Of the one before it, whose sockets it imports. */
	bool is_quiet;	/* What it prints is shown only if it fails to start. */
};

struct published_port {
	int outside, inside;
	const char *origin;
};

/* The caller's HTTP proxy. */
struct plan_tunnel {
	const char *host; /* NULL if there is none. */
	int port;
	const char *credentials; /* USER:PASSWORD, or NULL. */
	host_rule_list bypassed;
	const char *variable;
};

struct plan_relay {
	bool is_used;
	/* The launcher can start it later, if it is not used from the start. Any planner may ask.
	 */
	bool is_on_call;
	bool takes_grants;
	bool only_observes; /* There are no rules: it reports each name, and the look-up fails. */
	bool waits; /* The command must not dial an address before the relay has its routes. */
	host_rule_list rules;
	port_list host_ports;
	LIST(struct published_port) published;
	struct plan_tunnel tunnel, plain_tunnel; /* The second is for port 80. */
	struct ip_range range;	  /* For the addresses of names. Its first is the sandbox's own. */
	const char *range_origin; /* NULL for the default. */
	int64_t ask_ms; /* How long a connection without a rule waits for a grant; or 0. */
	const char *ask_origin;
	host_rule_list quiet; /* The names that are never asked about. */
	const char *log;      /* The host's file, or NULL. */
	const char *log_origin;
};

/* Fails, since the variable that names the proxy cannot be understood. */
int plan_refuse_tunnel(const struct plan_tunnel *tunnel, const char *origin, struct error *err);
/* Fails if RULE allows addresses that --relay-range has taken. */
int plan_check_range(const struct plan_relay *relay, const struct host_rule *rule,
		     const char *origin, struct error *err);
/* Fails if PORT would lead back to the host. */
int plan_check_published(const struct published_port *port, const port_list *host_ports,
			 struct error *err);

#define OUTSIDE_PROGRAMS "/run/fortify/bin"
#define OUTSIDE_SOCKET "/run/fortify/outside.socket"
#define OUTSIDE_CLIENT "/run/fortify/outside"
#define OUTSIDE_OPENER "xdg-open"

struct outside_command {
	struct command_rule rule;
	const char *path; /* Of the host's program, without links. */
};

struct plan_outside {
	const char *origin; /* NULL without --run-outside and --open-url. */
	LIST(struct outside_command) commands;
	host_rule_list hosts; /* Empty without --open-url. */
	const char *browser;  /* Its path, or NULL if the host has none. */
	const char *browser_name;
};

struct plan_cgroup {
	struct cgroup_facts facts;    /* Its way is CGROUP_NONE if there is to be none. */
	int64_t amounts[LIMIT_COUNT]; /* 0 is no limit. */
};

/* Paths are relative to the tree. */
struct plan_state {
	const char *tree;	      /* The directory in the state that mirrors the home. */
	text_list kept;		      /* What --persist names. */
	text_list directories, files; /* These are mounted, and so must exist. */
	bool lends; /* One of the directories only holds what is kept. What else is made there must
		       go. */
};

/* The private directories that lie on the disk are the mount ops that are rescued. */
struct plan_rescue {
	const char *origin;    /* NULL if nothing is rescued. */
	const char *directory; /* On the host. It holds them; NULL if it cannot be made. */
};

/* A share that --share-args adds. */
struct shared_argument {
	const struct argument *argument;
	const char *origin;
	bool writes;
};

struct plan_host {
	host_op_list ops;
	struct plan_cgroup cgroup;
	struct plan_state state;
	struct plan_rescue rescue;
};

struct plan_guard {
	command_rule_list rules;
	unsigned int monitored;	      /* Bit N: refusals of kind N are looked for. */
	bool sees_addresses;	      /* There is no network whose relay would report them. */
	bool records;		      /* For fortify learn, it tells of what is allowed too. */
	const char *home, *directory; /* The caller's, for the advice. The second may be NULL. */
};

/* The options behind what has no origin of its own. */
struct plan_origins {
	const char *engine, *network, *hostname, *linger, *timeout;
	const char *limits[LIMIT_COUNT];
	text_list widenings, denials; /* Of the filter. */
};

/* Each part names its reader. */
/* The git directory whose configuration is protected, while its other files can be written. */
struct plan_git {
	const char *directory; /* On the host; or NULL. */
	const char *origin;
};

struct plan_ssh {
	ssh_setting_list settings; /* The caller's. */
	bool is_shared;		   /* ssh has them inside too. */
};

struct plan {
	struct arena arena;
	const char *id;
	enum engine engine; /* Never ENGINE_AUTO. */
	bool is_tentative;  /* If this host refuses it, another engine is tried. */

	struct spec spec;	     /* Init */
	struct plan_ids ids;	     /* The launcher, to make init */
	struct plan_host host;	     /* src/ops */
	struct plan_guard guard;     /* The guard */
	struct plan_relay relay;     /* The network relay and its agent */
	struct plan_outside outside; /* The judge and the runner of a call to the host */
	struct plan_gateway gateway; /* The HTTP gateway, and the relay */
	struct plan_wayland wayland; /* The compositor */
	struct plan_sound sound;     /* The sound filter */
	struct plan_proxy proxy;     /* The bus proxy */
	struct plan_x11 x11;	     /* A private X server */

	/* The launcher, to start them: */
	struct plan_sidecar sidecars[SIDECAR_COUNT];

	/* The launcher, to explain refusals: */
	struct plan_git git;
	struct plan_ssh ssh;

	/* The launcher, to list the sandbox: */
	const char *name;
	bool detaches;
	int64_t log_size;		/* The most that is kept of what it then writes. */
	bool has_service[OPTION_COUNT]; /* Not set for one that was tried, and is absent. */

	/* A launch that may join another sandbox instead: */
	bool joins;
	LIST(struct shared_argument) arguments;

	/* Later planners: */
	const char *application;
	const char *runtime_directory;
	LIST(struct variable) variables;
	bool may_mount;

	/* The user: */
	struct plan_origins origins;
	text_list warnings; /* Said at every launch. */
	text_list hints;    /* The same, unless it is to be quiet. */
	text_list notes;    /* Said by explain: what this kernel cannot add. */
};

#define AUTO_PLAN __attribute__((cleanup(plan_free)))

/* These do no I/O. The plan points into POLICY and FACTS, which must outlive it. */
int plan_build(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err);
/* Finishes it, once FACTS also say what the path and command rules hold for. */
int plan_cover(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err);
/*
 * The sandbox of one of the sidecars that SERVED needs. POLICY holds its options, and FACTS are
 * that policy's. The program writes to READY when it listens.
 */
int plan_build_sidecar(const struct plan *served, enum sidecar_role role,
		       const struct policy *policy, const struct facts *facts, int ready,
		       struct plan *plan, struct error *err);
/* What --env sets for an entered command, as NAME=VALUE. Fortify has set the OWN ones there. */
text_list plan_entered_variables(struct arena *arena, const struct policy *policy,
				 const struct facts *facts, const text_list *own);
/* For an OP that keeps its place: the host directory whose share it moves with. */
const char *plan_share_behind(const struct plan *plan, const struct mount_op *op);
/* Adds what makes that place again, given where that SHARE is now. */
void plan_placeholders(struct arena *arena, const struct plan *plan, const struct mount_op *op,
		       const char *share, host_op_list *placeholders);
/* The warning for a SHARE that changes PATH past a STAGE. Those two are origins. */
const char *plan_describe_stage_gap(struct arena *arena, const char *share, const char *path,
				    const char *stage);
void plan_free(struct plan *plan);

/* The value that the command gets for a variable, or NULL. */
const char *plan_variable(const struct plan *plan, const char *name);

/* Whether the command can connect to the host's socket that shows at PATH inside. */
bool plan_reaches_socket(const struct plan *plan, const char *path);

/* Whether the command may call ptrace(). */
bool plan_may_trace(const struct spec *spec);

/* Whether the sandbox is made by a second fortify, running as the command's UID. */
static inline bool plan_uses_shim(const struct plan *plan)
{
	return plan->ids.method == IDS_FSU || plan->ids.method == IDS_SUDO ||
	       plan->ids.method == IDS_SYSTEMD || plan->ids.method == IDS_SETUID;
}

static inline bool guard_monitors(const struct plan_guard *guard, enum refusal_kind kind)
{
	return guard->monitored & 1U << kind;
}

static inline bool plan_has_guard(const struct plan *plan)
{
	return plan->guard.rules.count > 0 || plan->guard.monitored & ~(1U << REFUSAL_DBUS);
}
