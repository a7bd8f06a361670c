/* What the files of fortify learn share. */
#pragma once

#include "plan/places.h"
#include "run/run.h"
#include "run/usage.h"

/* One thing to add to the profile: an item of a list, a member of "env", or a key's value. */
struct learned_entry {
	const char *key;
	const char *json;
};

typedef LIST(struct learned_entry) entry_list;

struct lesson {
	struct arena arena;
	struct places places;
	const char *file;	/* The profile's path, with its links followed. */
	struct policy *trial;	/* What the command runs under. */
	struct policy dev;	/* The built-in profile of that name. */
	text_list bus_services; /* The names that it was allowed to call. */
	text_list settled;	/* The shares that options have settled, and ".". Sorted. */
	text_list caches;	/* Sorted. */
	text_list run_places;	/* What the host's programs are known to run or obey. */
	bool keeps_work;	/* It was not given --no-rescue. */
	struct usage usage;
	bool has_failed;
	bool starts_app;     /* This run makes the profile extend "app". */
	text_list documents; /* The paths that the profile's "share-args" stands for. */

	entry_list entries;
	text_list omissions; /* What is left out, and why. */
	text_list exposed;   /* The new writable shares in hidden directories, as spelt. */
	text_list retries;   /* Options that the run lacked, and that the profile now has. */
};

/* The sandbox that the profile would give, with the entries so far. */
struct baseline {
	struct policy policy;
	struct facts facts;
	struct plan plan;
};

#define AUTO_BASELINE __attribute__((cleanup(baseline_free)))

/* draft.c. TEXT is NULL for a switch. Returns false if KEY has too many already. */
bool draft_add(struct lesson *lesson, const char *key, const char *text);
void draft_turn_off(struct lesson *lesson, const char *key);
void draft_add_setting(struct lesson *lesson, const struct setting *setting);
void draft_omit(struct lesson *lesson, const char *format, ...) PRINTF_LIKE(2);
/* PATH with "~" or ".", where it can have one. */
const char *draft_spell(struct lesson *lesson, const char *path);
/* The file as it is now, with the entries and the omissions added. */
int draft_compose(struct lesson *lesson, const char **text, struct error *err);
int draft_save(const struct lesson *lesson, const char *text, struct error *err);
/* Loads that text as if it were the file. */
int draft_load(struct lesson *lesson, struct policy *policy, struct error *err);
int baseline_make(struct lesson *lesson, struct baseline *baseline, struct error *err);
void baseline_free(struct baseline *baseline);

/* moved.c */
void moved_find(struct arena *arena, struct places *places);

/* changes.c. Paths are clean, and only their last name may be a link. */
void changes_prepare(struct lesson *lesson);
/* Whether a write to PATH changes what the user has, so that the sandbox's own copy would not do.
 */
bool changes_is_users(struct arena *arena, const struct lesson *lesson, const char *path);
bool changes_is_cache(const struct lesson *lesson, const char *path);
bool changes_is_an_argument(struct arena *arena, const struct lesson *lesson, const char *path);
/* The one of the lesson's that PATH lies in or leads to, or NULL. */
const char *changes_run_place(struct arena *arena, const struct lesson *lesson, const char *path);

/* keep.c: rescues from the mount NAMESPACE of a trial that has ended, and says where to. */
void keep_work(struct lesson *lesson, int namespace, const struct run_request *request);

/* given.c: adds the options and the command that the user gave, less their secrets. */
void given_keep(struct lesson *lesson, const struct policy *policy);
/* Moves the files at the end of that command to the lesson's documents. */
void given_drop_documents(struct lesson *lesson);

/* trial.c: opens the trial's policy up. EARLIER is what the file has. */
int trial_prepare(struct lesson *lesson, const struct policy *earlier, struct error *err);
int trial_add_files(struct lesson *lesson, struct error *err);

/* services.c and paths.c: these add the entries that BASELINE lacks. */
bool services_had_window(const struct lesson *lesson);
void services_learn(struct lesson *lesson, const struct baseline *baseline);
void paths_learn(struct lesson *lesson, const struct baseline *baseline);

/* bus_names.c */
text_list bus_names_list(struct arena *arena);
/* Those of NAMES that were called, by that name or by their owner's unique one. */
text_list bus_names_called(struct arena *arena, const text_list *names, const text_list *callees);
