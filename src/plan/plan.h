/* What will be done. Each op remembers its origin: the flag behind it, or ORIGIN_DEFAULT. */
#pragma once

#include "base/refusal.h"
#include "ns/spec.h"
#include "plan/facts.h"

/* A change to the host, made before the sandbox starts. */
enum host_op_kind {
	HOST_DIRECTORY,	    /* Make PATH and its parents; they stay. */
	HOST_IDENTITY_HOME, /* The same, with PATH given to the command's subordinate UID. */
	HOST_STATE,	    /* Only for explain: a feature keeps its files at PATH. */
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
	const char *serves; /* The target of the pin or share whose place it keeps, or NULL. */
	const char *text;   /* What a placeholder holds; NULL for a directory. */
	enum error_kind failure_kind; /* If it fails. */
	bool is_there;		      /* It needed none when it was looked up. */
	bool is_optional;	      /* It gets none if it has gone since. */
	bool is_ban; /* Nothing is made, and what has appeared at PATH by the end is removed. */
};

typedef LIST(struct host_op) host_op_list;

struct variable {
	const char *name;
	const char *value;
	const char *origin;
	bool is_passed; /* The value is the caller's, and is never printed. */
	bool is_asked;	/* By --env. */
	bool is_path;	/* By --env-path. */
};

struct plan_ids {
	enum id_method method;
	uid_t uid, host_uid; /* The caller's, and the command's. */
	gid_t gid, host_gid;
	uid_t inside_uid;
	gid_t inside_gid;
	bool stays_root;	   /* The command is the host's root, alone in a user namespace. */
	bool has_range, is_system; /* See struct spec_ids. */
	const char *uid_map, *gid_map; /* See struct identity_facts. */
	const char *inside_name;
	const char *inside_origin;
	gid_list groups; /* Those that the command has on the host, under another UID. */
	int identity;
	const char *account;
	const char *fortify;
	const char *origin;
};

struct sidecar_hooks;

/* Another's program that serves the sandbox, from a sandbox of its own. */
struct plan_sidecar {
	const char *name;
	const struct host_path *program; /* NULL if there is none in this role. */
	const char *service;		 /* What the command has of it: "bus". */
	const char *origin;
	/* Adds its arguments, and what else its sandbox has beyond the system's directories. */
	int (*plan)(struct planner *planner);
	const struct sidecar_hooks *hooks; /* For the launcher; or NULL. */
	LIST(struct setting) options;	   /* The policy whose facts that needs. */
	const char *ready_line;		   /* What it prints, if it cannot write to a descriptor. */
	bool is_deferred; /* Not the launcher starts it, but a helper of its feature's. */
	bool is_lazy;	  /* The command need not wait for it. */
	bool is_client;	  /* Of the one before it, whose sockets it imports. */
	bool is_quiet;	  /* What it prints is shown only if it fails to start. */
};

struct plan_cgroup {
	struct cgroup_facts facts;    /* Its way is CGROUP_NONE if there is to be none. */
	int64_t amounts[LIMIT_COUNT]; /* 0 is no limit. */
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
};

/* The options behind what has no origin of its own. */
struct plan_origins {
	const char *engine, *network, *hostname, *linger, *timeout, *grace, *cpu_time, *disk;
	const char *output_size;
	text_list rlimits;
	const char *limits[LIMIT_COUNT];
	text_list widenings, denials; /* Of the filter. */
};

struct plan {
	struct arena arena;
	feature_list features;
	part_list parts;
	const char *id;
	enum engine engine;	/* Never ENGINE_AUTO. */
	bool is_tentative;	/* If this host refuses it, another engine is tried. */
	const char *why_closed; /* Why root's command cannot use a share in this engine; or NULL. */

	struct spec spec;      /* Init */
	struct plan_ids ids;   /* The launcher, to make init */
	struct plan_host host; /* src/ops */

	/* The launcher, to start them: */
	struct plan_sidecar sidecars[MOST_IMPORTS]; /* By role, in the order of their start. */

	/* The launcher, to list the sandbox: */
	const char *name;
	bool must_be_listed;	/* The launch fails if other commands could not find it. */
	bool has_status_stream; /* Then standard error is the command's alone. */
	bool detaches;
	int64_t log_size;		/* The most that is kept of what it then writes. */
	bool has_service[OPTION_COUNT]; /* Not set for one that was tried, and is absent. */

	/* A launch that may join another sandbox instead: */
	bool joins;
	LIST(struct shared_argument) arguments;

	/* Later planners: */
	const char *runtime_directory;
	LIST(struct variable) variables;
	bool may_mount;

	/* Whatever reports a refusal: */
	unsigned int monitored;	      /* Bit N: refusals of kind N are looked for. */
	const char *home, *directory; /* The caller's, for the advice. The second may be NULL. */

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
int plan_build_sidecar(const struct plan *served, unsigned int role, const struct policy *policy,
		       const struct facts *facts, int ready, struct plan *plan, struct error *err);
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
/* Whether POLICY has that option, and the Landlock engine can never enforce it. */
bool plan_landlock_refuses(const struct policy *policy, enum option_id id);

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

static inline bool plan_monitors(const struct plan *plan, enum refusal_kind kind)
{
	return plan->monitored & 1U << kind;
}

/* What the options ask for one command and all that it starts. */
struct command_limits plan_command_limits(const struct policy *policy);

/* Refuses a --status-fd that the command would have too. */
int plan_check_status(const struct policy *policy, struct error *err);
