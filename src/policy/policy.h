/* What the user asked for, as a plain value. A zeroed policy is the sandbox with no options. */
#pragma once

#include "base/arena.h"
#include "policy/option.h"

enum {
	/* Half of the kernel's default limit on mounts in one namespace. */
	POLICY_MAX_SETTINGS = 50000
};

struct user_directory {
	const char *name; /* XDG_DOWNLOAD_DIR */
	const char *path; /* It may start with "~". */
};

struct policy {
	struct arena arena;
	LIST(struct setting) settings[OPTION_COUNT];
	bool turned_off[OPTION_COUNT];
	size_t setting_count;
	bool is_for_learning; /* What the command uses is recorded. It needs --monitor. */
	const struct feature *extra_feature; /* Unless NULL, it takes part, after all others. */
	bool has_state_per_checkout;	     /* Then --state is the name of the profile. */
	text_list command;		     /* Empty for the user's shell. */
	size_t argument_count; /* How many of its last words the caller gave, the program aside. */
	text_list desktop_entries; /* The names that the application's own entry may have. */
	const char *desktop_entry_profile; /* The name of the profile that gave them, or NULL. */
	text_list profile_names;	   /* Of those that were loaded by name. */
	text_list
		profiles; /* Those loaded: the real paths of files, and other words for the rest. */
	const char *source;   /* The profile that is being loaded. */
	bool has_bad_setting; /* One was refused, in an error that names its source. */
	LIST(struct user_directory) user_directories; /* Those that its paths name. */
};

#define AUTO_POLICY __attribute__((cleanup(policy_free)))
#define POLICY_EACH(setting, policy, id) LIST_EACH(setting, (policy)->settings[id])
/* The same for the settings of all options that have this column of the table set. */
#define POLICY_EACH_WITH(setting, policy, column)                                                  \
	OPTION_EACH_WITH(each_option, column)                                                      \
		POLICY_EACH(setting, policy, each_option)

/* Validates one use of an option and merges it in. The texts must outlive the policy. */
int policy_add(struct policy *policy, enum option_id id, const char *text, const char *second,
	       struct error *err);
int policy_add_setting(struct policy *policy, struct setting setting, struct error *err);
void policy_turn_off(struct policy *policy, enum option_id id);
void policy_free(struct policy *policy);

/* The option's last setting, or NULL if it was not given. */
const struct setting *policy_get(const struct policy *policy, enum option_id id);

/* --root or --image, or NULL if the system is the host's. */
const struct setting *policy_system(const struct policy *policy);

/* Whether all its options have that column of the table set. */
bool policy_starts_init_early(const struct policy *policy);

/* How many paths --persist and --persist-file name. */
size_t policy_count_persisted(const struct policy *policy);

/* What asks for a desktop service: its switch, a --try, or an option that implies it. Or NULL. */
const struct setting *policy_service(const struct policy *policy, enum option_id id);

/* The modes of --pulse and --x11. Unless one is named, it is the one that gives the least. */
enum pulse_mode policy_pulse_mode(const struct policy *policy);
enum x11_mode policy_x11_mode(const struct policy *policy);

/* Whether --id has that value: then the application is whichever the command is. */
#define POLICY_AUTO_ID "auto"
bool policy_has_auto_id(const struct policy *policy);

/* How the command gets its UID: IDS_CALLER, unless --identity or --user is given. */
int policy_id_method(const struct policy *policy, enum id_method *method, struct error *err);

/* The setting as the user would type it: "--ro-at ./data /data", or "profile ci: rw .". */
const char *policy_describe(struct arena *arena, const struct setting *setting);
