/* What planning may know about the host. Only what the policy needs is filled in. */
#pragma once

#include <sys/types.h>

#include "feature/gateway/gateway.h"
#include "feature/redact/redact.h"
#include "feature/stage/stage.h"
#include "plan/desktop_facts.h"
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
	struct host_path host;
};

/* A path of --persist. */
struct persisted {
	const struct setting *setting;
	const char *rest; /* Beneath the home; NULL if it lies elsewhere. */
	bool is_directory;
};

struct state_facts {
	struct host_path directory; /* That of the state. */
	const char *tree; /* The name of the one in it that mirrors the home, for this UID. */
	LIST(struct persisted) paths; /* One for each setting. */
	text_list unmade; /* Sorted: those in the tree for which the disk has no room. */
};

struct rescue_facts {
	struct host_path states; /* No path if the policy cannot want a rescue. */
	bool is_given_up;	 /* No directory could be made there. */
};

/* A path with a shell's syntax in it, which will be taken as it stands. */
struct literal {
	const struct setting *setting;
	const char *syntax;
};

struct git_facts {
	const char *top;	    /* Of the checkout; NULL outside a repository. */
	struct host_path elsewhere; /* Its git directory, if a ".git" file leads there. */
	bool points_back;
	const char *group_top; /* A checkout whose ".git" is setgid, by core.sharedRepository. */
	const char *common;    /* Under --protect-git, the directory that has its configuration. */
	bool sets_upstreams;   /* Some push.autoSetupRemote is on. */
	text_list remotes;     /* Only then. */
	bool has_push_rule;    /* The caller has chosen what a bare push sends, and where. */
	const char *objection; /* Why --repository may not share TOP, or NULL. */
	bool is_widened; /* By --repository: TOP stands for the working directory beneath it. */
	/* Git directories with no ".git" here: a bare repository, or $GIT_DIR. Then those found. */
	text_list others;
	size_t own_count;      /* How many of them git would use in the working directory. */
	const char *named_top; /* The work tree that $GIT_WORK_TREE or $GIT_DIR gives those. */
};

struct file_identity {
	dev_t device;
	ino_t inode;
};

typedef LIST(struct file_identity) identity_list;

/* The program of a command rule, wherever the sandbox has it. */
struct program_facts {
	text_list paths; /* On the host, with their hard links. */
	identity_list files;
	text_list
		sharers; /* If essential commands share a file: all its other names, those first. */
};

/* The limits that a cgroup can hold, in the order of their options. */
enum limit {
	LIMIT_PIDS,
	LIMIT_MEMORY,
	LIMIT_CPU, /* In thousandths of a processor. */
	LIMIT_COUNT
};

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

#define OUTSIDE_LOGIN_SCRIPTS "/etc/profile.d"

struct outside_program {
	const char *name; /* As it was typed. */
	struct host_path host;
	bool is_writable; /* For the sandbox. */
};

struct outside_facts {
	struct host_path fortify; /* This program, which is also the client inside. */
	const char *copy;	  /* What it holds, if another account makes the sandbox. */
	size_t copy_size;
	bool needs_libraries;
	bool has_login_scripts;
	/* These depend on what is shared. */
	LIST(struct outside_program) programs; /* One for each --run-outside. */
	struct outside_program browser;
};

/* One value in the caller's ssh configuration. */
struct ssh_setting {
	text_list hosts;     /* The patterns of its Host line; none after Match. */
	const char *keyword; /* In lower case. */
	const char *value;
};

typedef LIST(struct ssh_setting) ssh_setting_list;

struct ssh_facts {
	struct host_path agent;	    /* No path if SSH_AUTH_SOCK is not set. */
	struct host_path directory; /* ~/.ssh */
	LIST(struct extra) files;
	const char *excess; /* One that is too large, or one too many. */
	ssh_setting_list settings;
};

struct engine_facts {
	enum engine kind;    /* The one to try now; never ENGINE_AUTO. */
	bool borrows_proc;   /* A new /proc was refused. */
	const char *why_not; /* Why --engine auto has given namespaces up, or NULL. */
	const char *temporary_directory;
};

struct facts {
	struct arena arena;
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
	LIST(struct system_path) nix_profiles; /* The caller's own. */
	LIST(struct extra) machine;	       /* Its descriptions, and the caller's cgroups. */
	LIST(struct extra) ssh_includes;
	const char *terminfo_database;		    /* The directory that has the next. */
	struct extra terminfo;			    /* The terminal's, if it is not the system's. */
	LIST(struct host_path) paths[OPTION_COUNT]; /* One for each setting that names one. */
	LIST(const struct host_path *) places[OPTION_COUNT]; /* See facts_place(). */
	struct host_path home;
	const struct host_path *home_place;
	struct host_path resolv_conf;
	const char *hosts; /* The text of /etc/hosts. */
	const char *hostname;

	struct wayland_facts wayland;
	struct x11_facts x11;
	struct private_x11_facts private_x11;
	struct pulse_facts pulse;
	struct host_path pipewire, pipewire_manager;
	struct gpu_facts gpu;
	struct theme_facts theme;
	struct bus_facts bus;
	struct portal_facts portal;
	pid_t tray_pid; /* The first of its block; 0 if none is free. */
	struct print_facts print;
	struct outside_facts outside;
	LIST(struct share_match) share_matches;
	LIST(struct redacted) redacted;
	text_list holding_mounts; /* Those of --discard-writes's that have a mount beneath. */
	LIST(struct literal) literals;
	struct git_facts git;
	struct ssh_facts ssh;
	struct state_facts state;
	struct rescue_facts rescue;
	struct stage_facts stage;
	struct gateway_facts gateway;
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
	LIST(struct program_facts) programs[OPTION_COUNT]; /* One for each rule that refuses. */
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
