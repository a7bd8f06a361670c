/*
 * The one table of options, from which flags, merge rules and --help all follow. Whatever is true
 * of an option is a column of it. The order of its rows is only that in which options are listed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum option_id {
	OPTION_RO,
	OPTION_RW,
	OPTION_DEVICE,
	OPTION_RO_AT,
	OPTION_RW_AT,
	OPTION_RO_TRY,
	OPTION_RW_TRY,
	OPTION_SCRATCH,
	OPTION_SCRATCH_TRY,
	OPTION_DISCARD_WRITES,
	OPTION_STAGE,
	OPTION_STAGE_NAME,
	OPTION_REDACT,
	OPTION_TOOLCHAINS,
	OPTION_TMPFS,
	OPTION_SYMLINK,
	OPTION_DEFAULT_FILE,
	OPTION_ROOT,
	OPTION_IMAGE,
	OPTION_HOME,
	OPTION_PERSIST,
	OPTION_PERSIST_FILE,
	OPTION_PERSIST_LOGIN,
	OPTION_STATE,
	OPTION_RESCUE,
	OPTION_SNAPSHOT,
	OPTION_SHARE_ARGS,
	OPTION_REPOSITORY,
	OPTION_PROC,
	OPTION_ENGINE,

	OPTION_HIDE,
	OPTION_PROTECT,
	OPTION_PROTECT_EXISTING,
	OPTION_UNHIDE,
	OPTION_UNPROTECT,
	OPTION_PROTECT_GIT,
	OPTION_PROTECT_GIT_IN,
	OPTION_HIDE_SOCKETS,
	OPTION_ACCEPT_WEAK_COVERS,
	OPTION_LIVE_SHARES,

	OPTION_DENY_EXEC,
	OPTION_ALLOW_EXEC,
	OPTION_KILL_ON_EXEC,
	OPTION_ACCEPT_SHARED_BINARY,

	OPTION_CHDIR,
	OPTION_ENV,
	OPTION_REDACT_ENV,
	OPTION_ENV_PATH,
	OPTION_HOSTNAME,
	OPTION_UID,
	OPTION_GID,
	OPTION_KEEP_FD,
	OPTION_NEW_SESSION,
	OPTION_DIE_WITH_PARENT,
	OPTION_LINGER,
	OPTION_TIMEOUT,
	OPTION_GRACE,
	OPTION_CPU_TIME,
	OPTION_PIDS,
	OPTION_MEMORY,
	OPTION_CPUS,
	OPTION_DISK,
	OPTION_RLIMIT,
	OPTION_OUTPUT_SIZE,
	OPTION_BEST_EFFORT_LIMITS,
	OPTION_NAME,
	OPTION_JOIN,
	OPTION_DETACH,
	OPTION_LOG_SIZE,
	OPTION_STATUS_FD,
	OPTION_MONITOR,

	OPTION_NET,
	OPTION_ALLOW_HOST,
	OPTION_DENY_HOST,
	OPTION_HOST_PORT,
	OPTION_PUBLISH,
	OPTION_ALLOW_HTTP,
	OPTION_SECRET,
	OPTION_SECRET_TRY,
	OPTION_SECRET_FILE,
	OPTION_SECRET_HEADER,
	OPTION_SSH_AGENT,
	OPTION_QUIET_HOST,
	OPTION_RELAY_RANGE,
	OPTION_ASK,
	OPTION_NETWORK_LOG,

	OPTION_OPEN_URL,
	OPTION_RUN_OUTSIDE,

	OPTION_WAYLAND,
	OPTION_WAYLAND_MODE,
	OPTION_X11,
	OPTION_X11_MODE,
	OPTION_PULSE,
	OPTION_PULSE_MODE,
	OPTION_PIPEWIRE,
	OPTION_GPU,
	OPTION_TRAY,
	OPTION_PRINT,
	OPTION_A11Y,
	OPTION_TRY,
	OPTION_THEME,

	OPTION_DBUS,
	OPTION_ID,
	OPTION_MPRIS,
	OPTION_DBUS_SEE,
	OPTION_DBUS_TALK,
	OPTION_DBUS_OWN,
	OPTION_DBUS_CONFIG,
	OPTION_DBUS_SYSTEM,
	OPTION_DBUS_LOG,

	OPTION_IDENTITY,
	OPTION_USER,
	OPTION_METHOD,

	OPTION_USERNS,
	OPTION_NEST,
	OPTION_DEVEL,
	OPTION_MULTIARCH,
	OPTION_ALLOW_SETUID,
	OPTION_ALLOW_SYSCALL,
	OPTION_DENY_SYSCALL,
	OPTION_ALLOW_SOCKET,
	OPTION_DENY_SOCKET,

	OPTION_PROFILE,
	OPTION_CONFIG,
	OPTION_CONFIG_FD,
	OPTION_APPEND,

	OPTION_COUNT
};

/* What an option takes, and what giving it again does. */
enum option_shape {
	SHAPE_SWITCH, /* Nothing; --no-NAME turns it off again. */
	SHAPE_VALUE,  /* One value; the last one counts. */
	SHAPE_LIST,   /* One value; they add up. */
	SHAPE_PAIRS,  /* Two values; they add up. */
};

/* The numbers of --share-args, --proc, --engine, --wayland-mode and --method, in the order of their
 * placeholders. */
enum argument_access {
	ARGUMENTS_READ,
	ARGUMENTS_WRITE,
};

enum proc_mode {
	PROC_NEW,
	PROC_NONE,
	PROC_HOST,
};

enum engine {
	ENGINE_NAMESPACES,
	ENGINE_LANDLOCK,
	ENGINE_AUTO,
};

enum wayland_mode {
	WAYLAND_AUTO,
	WAYLAND_SECURE,
	WAYLAND_DIRECT,
	WAYLAND_FD,
	WAYLAND_FILTERED,
};

enum pulse_mode {
	PULSE_MODE_FULL,
	PULSE_MODE_RECORD,
	PULSE_MODE_PLAYBACK,
};

enum x11_mode {
	X11_SHARED,
	X11_PRIVATE,
	X11_FALLBACK,
};

enum {
	IDENTITY_COUNT = 10000
};

enum id_method {
	IDS_SUBUID,
	IDS_FSU,
	IDS_SUDO,
	IDS_SYSTEMD,
	IDS_SETUID, /* Root needs no other program to become an account. */
	/* Without --identity or --user: */
	IDS_CALLER, /* The command has the caller's IDs on the host too. */
	IDS_SPARE,  /* Root's command has unprivileged ones, and ID-mapped shares. */
};

/* What an option makes of the host's path that it names, or of each that it matches. */
enum option_share {
	SHARE_NONE,
	SHARE_READ_ONLY,
	SHARE_SCRATCH,
	SHARE_WRITABLE,
	SHARE_DEVICES,
	SHARE_STAGE,
	SHARE_HOME,
};

/* What fortify learn does with an option, beside copying it from its command line to the profile.
 */
enum option_learning {
	LEARNING_PLAIN,
	LEARNING_REFUSED,   /* It cannot run with it. */
	LEARNING_NOT_SAVED, /* It is for one run, and stays out of the profile. */
	LEARNING_CARRIED,   /* What the profile has of it already holds for the run too. */
	LEARNING_TRIED,	    /* A service that the run gets if it is there. */
};

/* What fortify serve does with an option. */
enum option_serving {
	SERVING_ON_DEMAND,
	/* The sandbox may be made ahead: it changes nothing on the host, and base/looks.h sees all
	 * that it depends on. */
	SERVING_AHEAD,
	SERVING_AHEAD_WITH_NEWS, /* The same, but its launcher may have a refusal or a verdict. */
	SERVING_EACH_COMMAND,	 /* It is a limit, which holds anew for each command. */
	SERVING_REFUSED,
};

/* One use of an option. */
struct setting {
	const struct option *option;
	const char *text;
	const char *second;
	int64_t number; /* What TEXT means, for options that take a number, a duration or a choice.
			 */
	const struct bus_policy *bus; /* What the file holds, for options that name a bus policy. */
	const struct host_rule *host;
	const struct gateway_rule *gateway;
	const char *source; /* The profile that it came from, or NULL. */
	/* These have no flag, and come only from profiles. */
	bool unsets;	  /* A variable. */
	bool is_optional; /* A share. */
	bool devices;	  /* A share. */
	/* These follow from a variable at the start of its path. */
	bool is_made; /* A share, if it is missing. */
	bool in_runtime_directory;
};

struct option {
	const char *name;
	enum option_shape shape;
	const char *placeholder;
	/* Validates a setting and fills in its number. */
	int (*parse)(struct arena *arena, struct setting *setting, struct error *err);
	const char *help;
	const char *heading; /* On the first option of each group in --help. */
	const char *alias;
	const char *bare; /* The value that it has without one; another must follow "=". */
	const struct option *implies; /* The service that it configures, and so asks for. */
	char letter;
	bool takes_number; /* In a profile, its value may be a JSON number. */
	bool is_flag_only; /* A profile has no such key. */
	/* A second value is refused, since replacing the first would weaken the sandbox. */
	bool is_final;

	/* What its values are. */
	bool names_host_path; /* The first is looked up on the host. */
	bool names_place;     /* The last is a path inside. */
	bool names_variable;  /* The first is NAME or NAME=VALUE, of a variable of the command's. */
	bool is_pattern;
	bool keeps_dot; /* Under --repository too, "." is the working directory. */

	/* What it gives. */
	enum option_share share;
	bool persists;
	bool brings_system;   /* Its programs and settings stand in place of the host's. */
	bool reaches_network; /* The command can connect to something outside. */
	bool is_relay_rule;   /* It is a rule on hosts or ports, which the relay enforces. */
	bool is_secret;
	bool is_service;       /* --try takes its name. */
	bool is_bus;	       /* The command gets a D-Bus connection. */
	const char *bus_right; /* What xdg-dbus-proxy calls the right that it gives to a name. */
	unsigned int filter_features; /* FILTER_* bits */

	/* Where it works. */
	bool works_with_landlock;
	/* Init may start before the plan is made (ns/early.h): the option leaves the engine, the
	 * IDs, the network namespace, the descriptors and the cgroup as they are by default. */
	bool starts_init_early;
	bool conflicts_with_image;
	bool is_grantable;	 /* fortify grant takes it; revoke too, unless it is a share. */
	bool is_for_one_command; /* fortify enter takes it. */
	bool may_differ_on_join;
	bool is_kept_with_stage; /* It holds for stage apply too. */
	bool is_used_up;	 /* After one run, its value is gone, or its descriptor closed. */
	bool is_shown_by_ps;	 /* Beside the profiles, services and shares, which all are. */
	enum option_serving serving;
	bool is_ceiling; /* It limits an amount, so that a request may lower it but not lift it. */
	enum option_learning learning;
	bool needs_consent; /* learn never adds it just because something was refused. */
};

extern const struct option option_table[OPTION_COUNT];

/* Loops over the options whose COLUMN is set. A comparison may follow it: share == SHARE_STAGE. */
#define OPTION_EACH_WITH(id, column)                                                               \
	for (enum option_id id = 0; id < OPTION_COUNT; id++)                                       \
		if (option_table[id].column)

/* By name or alias, without dashes; NULL if there is none. */
const struct option *option_find(const char *name);
const struct option *option_find_letter(char letter);

static inline enum option_id option_id(const struct option *option)
{
	return (enum option_id)(option - option_table);
}

/* Whether what the command writes there reaches the host, as a stage's files do in the end. */
static inline bool option_writes_host(const struct option *option)
{
	return option->share != SHARE_NONE && option->share != SHARE_READ_ONLY &&
	       option->share != SHARE_SCRATCH;
}
