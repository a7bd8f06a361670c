/* Profiles: policies in JSON, whose keys are the long options. */
#pragma once

#include "policy/policy.h"

struct cJSON;

/* These merge a profile into POLICY. A PATH of "-" is standard input. */
int profile_load_named(struct policy *policy, const char *name, struct error *err);
int profile_load_file(struct policy *policy, const char *path, struct error *err);
/* Reads FD to its end, and closes it. */
int profile_load_descriptor(struct policy *policy, int fd, struct error *err);
/* LABEL names it in errors; a second profile with the same one is passed over. OBJECT may be freed
 * afterwards. */
int profile_load_object(struct policy *policy, const struct cJSON *object, const char *label,
			struct error *err);

int profile_check_name(const char *name, struct error *err);

/* Where names are looked up, in order: the user's fortify directory, then the machine's. */
text_list profile_directories(struct arena *arena);

struct profile_entry {
	const char *name;
	const char *path; /* NULL if it is built in. */
};

typedef LIST(struct profile_entry) profile_list;

/* What each name stands for, sorted by name. */
profile_list profile_list_all(struct arena *arena);

/* Merges OBJECT's option keys and its command, in keys.c. */
int profile_apply_keys(struct policy *policy, const struct cJSON *object, struct error *err);

int profile_apply_option(struct policy *policy, const struct option *option,
			 const struct cJSON *value, struct error *err);
int profile_apply_command(struct policy *policy, const struct cJSON *object, struct error *err);

/* Merges a configuration of Fortify 0.0.10, in legacy.c. */
int profile_apply_legacy(struct policy *policy, const struct cJSON *object, struct error *err);

/* The opposite of loading, and the JSON schema of a profile, in export.c. The caller frees them. */
struct cJSON *profile_export(const struct policy *policy);
struct cJSON *profile_schema(void);
/* The form of an option's value in a profile, with its placeholders. */
const char *profile_example(struct arena *arena, const struct option *option);
