/* The part of a plan that init needs, and all that init can see. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

#include "base/codec.h"
#include "ns/spec_mount.h"
#include "seccomp/features.h"

/* The name of a sealed memfd with a command's input. That memory is its caller's. */
#define INPUT_MEMFD "fortify-input"

/* Who writes the ID maps of the sandbox's user namespace. */
enum id_mapping {
	MAPPING_OWN,	     /* Init: the command has the IDs of init's parent. */
	MAPPING_SUBORDINATE, /* newuidmap and newgidmap */
	MAPPING_SPARE,	     /* Root's launcher, to IDs that no one has. */
	MAPPING_RANGE, /* newuidmap and newgidmap. The command has the IDs of init's parent. */
};

/* The command's, inside. */
struct spec_ids {
	enum id_mapping mapping;
	uid_t uid;
	gid_t gid;
	const char *origin;
	/* More IDs than those are mapped, and the command has root's power over their files. */
	bool has_range;
	bool is_system; /* It has that power even without a range, and may become those others. */
};

static inline bool ids_override_modes(const struct spec_ids *ids)
{
	return ids->has_range || ids->is_system;
}

/* Such a range: how many IDs it has, and the host's ID for the first. */
enum {
	ID_RANGE_COUNT = 1 << 20,
	ID_RANGE_BASE = 0x70400000,
};

struct spec_landlock {
	int abi;
	bool scopes;  /* No signals and no abstract sockets to the outside. */
	bool files;   /* Nothing outside the tree gains rights by way of /proc. */
	bool sockets; /* The host's sockets can be reached only where an op allows that. */
	/* Without namespaces: */
	unsigned int seals;   /* SEAL_* bits */
	bool overrides_modes; /* Root's command keeps CAP_DAC_OVERRIDE. */
	bool has_loopback;    /* The broker makes and connects its IP sockets. */
	bool has_proxy;	      /* The relay listens there. */
	bool is_monitored;    /* The broker is shown what the spec's watch says, too. */
};

enum {
	DEFAULT_GRACE_MS = 1000
};

/* Of a command and all that it starts. An amount of 0 is none. */
struct command_limits {
	int64_t timeout_ms;
	int64_t grace_ms; /* Between SIGTERM and SIGKILL. */
	int64_t cpu_ms;
	int64_t memory_bytes;
	struct {
		bool is_set;
		rlim_t value;
	} rlimits[RLIM_NLIMITS];
};

/* What holds without a cgroup. An amount of 0 is no limit. */
struct spec_limits {
	struct command_limits whole; /* Init holds the whole sandbox to these. */
	int64_t linger_ms;
	int64_t tmpfs_size;
	int64_t measured_disk_bytes; /* In its place, where the private directories are no tmpfs. */
	/* Each process inherits these. */
	int64_t processes, processor_thousandths;
	const char *processes_origin;
	bool has_memory_cgroup;
};

struct spec_command {
	text_list words; /* Empty: build the sandbox and exit with 0. */
	text_list environment;
	const char *directory;
	const char *directory_origin; /* NULL unless an option has chosen it. */
	LIST(int) kept_fds;
	mode_t umask;
	pid_t first_pid; /* The lowest that it may get. */
	bool new_session;
	bool is_absent; /* Init starts none, and stays for those that are entered. */
};

struct spec {
	struct spec_ids ids;
	mount_list mounts; /* Parents come before what lies beneath them. */
	bool host_network;
	const char *hostname; /* NULL keeps the host's. */
	unsigned int filter;  /* FILTER_* bits */
	struct filter_calls calls;
	struct spec_landlock landlock;
	struct spec_limits limits;
	struct spec_command command;

	/* What init does for the launcher and its helpers. */
	bool has_network_agent;
	bool lends_network;  /* It hands that namespace out, for an agent that may start later. */
	bool shows_loopback; /* It hands out each enum loopback_view. */
	bool has_file_server;
	const char *guard_origin;  /* NULL if there is no guard. */
	bool announces_commands;   /* The guard has rules to judge them by. */
	struct filter_watch watch; /* What the guard is shown. */
	bool checks_access;	   /* It reports the shares that the command's UID cannot use. */
	bool waits;		   /* It asks before it starts the command. */
	bool shows_command;	   /* It hands out the command's process before that is executed. */
	bool lends_namespace;	   /* It hands its mount namespace out, for later changes. */
	bool reports_usage;
};

/* Codecs, of a struct spec and of parts that other messages have too. */
void spec_code(struct codec *codec, void *value);
void spec_code_mounts(struct codec *codec, mount_list *mounts);

/* The value that the command gets for a variable, or NULL. */
const char *spec_variable(const struct spec *spec, const char *name);
