/* What planning may know about the host. Only what the policy needs is filled in. */
#pragma once

#include <sys/types.h>

#include "base/parts.h"
#include "ns/spec_mount.h"
#include "plan/feature.h"
#include "plan/host_path.h"
#include "policy/policy.h"

/* A file or directory that every sandbox gets. */
struct system_path {
	const char *inside;
	struct host_path host;
	const char *link_target; /* Set if it is itself a symbolic link. */
	bool gives_way; /* It lies among other data, so a share of that decides its rights. */
};

struct descriptor_facts {
	int number;
	bool is_open;
	bool is_directory;
};

typedef LIST(gid_t) gid_list;

/* A line of /etc/passwd or /etc/group. */
struct named_id {
	const char *name;
	id_t id;
	const char *rest; /* The fields after the ID. */
};

typedef LIST(struct named_id) name_list;

struct caller_facts {
	uid_t uid;
	gid_t gid;
	const char *user;
	const char *full_name;
	const char *group;
	const char *home;
	const char *accounts_home; /* Or NULL. */
	const char *shell;
	const char *directory; /* NULL if it was deleted. */
	mode_t umask;
	gid_list groups; /* Beside GID. */
	char *const *environment;
	LIST(struct descriptor_facts) descriptors; /* 0, 1, 2, then each --keep-fd. */
};

struct root_facts {
	bool is_privileged; /* The caller is a root whose UID a sandbox should not keep. */
	uid_t spare_uid;
	gid_t spare_gid;
	const char *why_unmapped; /* Why the sandbox cannot be moved to those, or NULL. */
	bool has_range;		  /* It can hand out the IDs from ID_RANGE_BASE too. */
};

/* The UID of --identity or --user. */
struct identity_facts {
	enum id_method method;
	uid_t uid;
	gid_t gid;
	const char *account;
	gid_list groups;
	struct host_path home;	  /* That of an identity. */
	struct host_path fortify; /* This program, which sudo and systemd start again. */
	/* The command is the root of a system. Unless root calls, these give that its other IDs. */
	bool is_system;
	const char *uid_map, *gid_map; /* As newuidmap takes them; or NULL. */
};

enum cover_kind {
	COVER_PIN, /* The directory cannot be moved or deleted. */
	COVER_PROTECT,
	COVER_HIDE,
};

/* The extended attribute of a placeholder. It holds the text that a file was made with. */
#define PLACEHOLDER_MARK "user.fortify.placeholder"

/* One path that a rule holds for. */
struct cover {
	enum cover_kind kind;
	const char *path; /* On the host. Only its last component may be a link. */
	const char *origin;
	const char *placeholder; /* What a file in its place would hold; NULL for a directory. */
	mode_t mode;		 /* 0 if it is absent. */
	int error;		 /* Why it could not be looked up. */
	bool is_inside;		 /* PATH is one that the sandbox has of its own instead. */
	bool is_optional;	 /* The rule ends if the host deletes it. */
	bool is_implicit;	 /* No option asked for it. */
	bool is_program;	 /* It is hidden so that it cannot be run. */
	bool is_ban;		 /* If it is absent, it gets no placeholder, and must not appear. */
	bool needs_parent;	 /* The rule ends if the host deletes its directory. */
	bool is_protected_too;	 /* Another rule keeps what this one hides from being made. */
	const char *link;	 /* Its text, if it is one. */
	const char *hidden_rest; /* For a link to what is hidden: the way on from there. */
	enum mount_cause cause;
};

typedef LIST(struct cover) cover_list;

/* A match of --ro-try or --rw-try. */
struct share_match {
	const struct setting *setting;
	struct host_path host;
};

/* A word of the caller's that names a regular file or a directory. */
struct argument {
	size_t index;	  /* In the command. */
	const char *path; /* Absolute, and with the links that it was named through. */
	bool is_relative;
	bool is_companion; /* That word names another file, to which this one belongs. */
	struct host_path host;
};

/* A path with a shell's syntax in it, which will be taken as it stands. */
struct literal {
	const struct setting *setting;
	const char *syntax;
};

/* The limits that a cgroup can hold. */
enum limit {
	LIMIT_PIDS,
	LIMIT_MEMORY,
	LIMIT_CPU, /* In thousandths of a processor. */
	LIMIT_COUNT
};

static inline enum option_id limit_option(enum limit limit)
{
	return limit == LIMIT_PIDS     ? OPTION_PIDS
	       : limit == LIMIT_MEMORY ? OPTION_MEMORY
				       : OPTION_CPUS;
}

extern const char *const cgroup_controllers[LIMIT_COUNT];

/* How the sandbox can get a cgroup. */
enum cgroup_way {
	CGROUP_NONE,
	CGROUP_BENEATH,	     /* PARENT can have children with controllers. */
	CGROUP_MOVE_CALLERS, /* It can, once its own processes are in a child. */
	CGROUP_SYSTEMD,	     /* The user's systemd can give the launcher such a one. */
};

struct cgroup_facts {
	enum cgroup_way way;
	const char *parent;
	const char
		*source; /* PARENT, or the cgroup above it that has to hand the controllers down. */
	bool offers[LIMIT_COUNT];
	int64_t callers[LIMIT_COUNT]; /* The limits that the caller is under; or 0. */
	const char *left;	      /* The caller's cgroup, unless PARENT is that. */
	text_list lost;		      /* What holds there, and not in PARENT. */
};

/* Judged by the release, since trying each would slow every launch. */
struct kernel_facts {
	bool counts_processes; /* RLIMIT_NPROC holds for the command, and counts only its sandbox.
				*/
	bool lacks_tmpfs_id_maps;
	bool lacks_peer_pidfd;
	bool lacks_tmpfs_attributes; /* The "user." ones, in which an overlay keeps its marks. */
};

/* A directory or file that ordinary programs look for, beyond the system's own. */
struct extra {
	const char *inside;
	const char *source; /* On the host. */
	const char *bytes;  /* For a file. */
	size_t size;
};

struct engine_facts {
	enum engine kind;    /* The one to try now; never ENGINE_AUTO. */
	bool borrows_proc;   /* A new /proc was refused. */
	const char *why_not; /* Why --engine auto has given namespaces up, or NULL. */
	const char *temporary_directory;
};

struct facts {
	struct arena arena;
	feature_list features; /* Those that the policy calls for. */
	part_list parts;
	LIST(int) descriptors; /* They are closed with the facts. */
	const char *sandbox_id;
	struct caller_facts caller;
	name_list accounts, groups; /* The host's, or those of --root. */
	struct root_facts root;
	struct identity_facts identity;
	const char *store;
	int landlock_abi;
	struct engine_facts engine;
	struct kernel_facts kernel;
	struct cgroup_facts cgroup;

	LIST(struct system_path) system;
	LIST(struct host_link) system_links; /* From /opt, /usr/local, /home and /root. */
	LIST(struct system_path) devices;
	LIST(struct extra) machine;    /* Its descriptions, and the caller's cgroups. */
	const char *terminfo_database; /* The directory that has the next. */
	struct extra terminfo;	       /* The terminal's, if it is not the system's. */
	LIST(struct host_path) paths[OPTION_COUNT]; /* One for each setting that names one. */
	LIST(const struct host_path *) places[OPTION_COUNT]; /* See facts_place(). */
	struct host_path home;
	const struct host_path *home_place;
	const char *project; /* A directory above the working one, which "." then stands for; or
				NULL. */
	const char *group_directory; /* One that has a setgid directory, where tools pass that bit
					on. */
	struct host_path resolv_conf;
	const char *hosts; /* The text of /etc/hosts: that of --root, unless the network is the
			      host's. */
	const char *hostname;

	LIST(struct share_match) share_matches;
	text_list holding_mounts; /* Those of --discard-writes's that have a mount beneath. */
	LIST(struct literal) literals;
	LIST(struct argument) arguments;

	struct host_path doubt; /* One that could not be looked at, for no reason of its own. */

	const char *too_wide; /* The origin of a pattern that has too many matches. */

	/* These depend on what is shared. */
	cover_list covers;
	text_list without_placeholder; /* Sorted: the paths for which the disk has no room. */
	/* What --unhide and --unprotect match. The covers at and beneath them are left out already.
	 */
	cover_list exceptions;
	/* What a view has to mind. Mount points are listed only where the kernel would not say. */
	text_list mount_points;
};

#define AUTO_FACTS __attribute__((cleanup(facts_free)))

void facts_free(struct facts *facts);

/* Where the sandbox's /nix/store is on the host, or NULL if it has none. */
const char *facts_nix_store(const struct facts *facts);

/* The caller's value of a variable, or NULL. */
const char *facts_variable(const struct facts *facts, const char *name);

/* The same, with an empty value counting as none. */
const char *facts_nonempty_variable(const struct facts *facts, const char *name);

/* The first of NAMES that has this ID, or NULL. */
const struct named_id *facts_name(const name_list *names, id_t id);

/* The host path that SETTING, one of POLICY's, names. */
const struct host_path *facts_path(const struct facts *facts, const struct policy *policy,
				   const struct setting *setting);

/*
 * What the path inside that SETTING names means on the host, if it is relative or crosses a link
 * there. Otherwise NULL.
 */
const struct host_path *facts_place(const struct facts *facts, const struct policy *policy,
				    const struct setting *setting);
