/* What the files of this feature share. */
#pragma once

#include "feature/checkout/checkout.h"
#include "feature/git/git.h"
#include "run/report.h"
#include "store/inventory.h"

enum {
	INSTALL_QUIET_MS = 300 /* By then one is taken to be over. */
};

/* All that another fortify needs to do the work at exit. */
struct run_record {
	const char *id;
	const char *top;
	const char *scope;	      /* The directory beneath it that the inventories cover. */
	const char *git_directory;    /* The common one; NULL outside a repository. */
	const char *worktree;	      /* As the checkout of a struct repo. */
	const char *command, *undoes; /* As in struct snapshot. Without a command, none is made. */
	bool disarms;
	uint64_t excludes;  /* A digest of git's info/exclude. */
	text_list patterns; /* Of what the host's tools obey, at any depth. */
	text_list guarded;  /* The nested git directories that are, relative to the top. */
	bool is_over;	    /* Only its report is left, which no one has heard. */
	text_list lines;
};

struct checkout {
	struct arena *arena;
	struct run_record run; /* Its top is NULL if the sandbox shows no checkout. */
	const char *all;       /* The directory of all checkouts' stores. */
	const char *store;
	int top;
	int record; /* It is locked while the run lasts; 0 if there is none. */
	struct inventory before, after;
	struct inventory_entry cache; /* The file that BEFORE has started from. */
	bool has_stored;	      /* The store has grown. */
	bool has_snapshot;	      /* The run has left one. */
	bool is_written;	      /* The command can change it on the host. */
	bool is_running;
	bool may_be_stale;	    /* Something may have changed since AFTER was taken. */
	git_settings_list settings; /* Of the nested repositories, at the start. */
	struct sought_files sought; /* Only in a repository. */
	text_list obeyed;	    /* The new or changed files that match the patterns. */
};

DECLARE_PART(facts, checkout);

/* store.c */
const char *checkouts_directory(struct facts *facts);
const char *checkout_store_path(struct arena *arena, const char *all, const char *top);
/* Makes the store, and returns a descriptor that holds its lock; or -1 with errno set. */
int checkout_lock(const struct checkout *checkout);
const char *checkout_cache(const struct checkout *checkout);
/* The files of the latest inventory, and of the first of each run that lasts. */
text_list checkout_list_inventories(const struct checkout *checkout);
bool checkout_is_in_use(const struct checkout *checkout);
/* These three need that lock. Without a record, the run is only not recovered. */
void checkout_write_record(struct checkout *checkout);
void checkout_remove_record(struct checkout *checkout);
/* Leaves the record to the next command, as a kill does, unless the run is too long ago. */
bool checkout_postpone(struct checkout *checkout);
/* Saves the INVENTORY for the next launch, or removes a store that is not worth having. */
void checkout_keep(struct checkout *checkout, struct inventory *inventory);
/* Leaves the report for the next fortify to say. */
void checkout_leave_lines(struct checkout *checkout, const text_list *lines);
/* Calls FINISH for each record that no launcher holds. */
void checkouts_each_left(struct arena *arena, const char *all,
			 void (*finish)(struct checkout *checkout, text_list *lines),
			 text_list *lines);
/* Removes the stores that have not been used for long. It looks once a day. */
void checkouts_expire(const char *all);

/* run.c */
/* Finds the part that the PLAN shows, or with ONLY_WRITTEN the part that it can change. */
void checkout_locate(struct checkout *checkout, struct facts *facts, const struct policy *policy,
		     const struct plan *plan, bool only_written);
/* Takes the first inventory, unless it has one and the store has not changed since. */
void checkout_survey(struct checkout *checkout);
/* One of the present moment, which shares with the first what is the same. */
struct inventory checkout_look(const struct checkout *checkout);
void checkout_say_now(struct report *report, enum run_voice voice, const char *line);
void checkout_begin(struct checkout *checkout, const struct facts *facts, const struct plan *plan,
		    struct report *report);
/* The work at exit. The git feature's own comes between the two. */
void checkout_disarm(struct checkout *checkout, text_list *lines);
void checkout_conclude(struct checkout *checkout, text_list *lines);
/* For a report that is heard later, without the plan. */
void checkout_name_obeyed(const struct checkout *checkout, text_list *lines);
void checkout_finish_left(struct checkout *checkout, text_list *lines);

/* links.c: these two return whether they have copied any. The second is for a helper. */
bool checkout_separate_links(struct checkout *checkout, const struct plan *plan,
			     struct report *report);
bool checkout_separate_new_links(struct launcher *launcher);

/* nested.c: the paths of each ".git" and each bare repository, in the order of path_compare(). */
text_list checkout_list_repositories(const struct checkout *checkout,
				     const struct inventory *inventory);
bool checkout_is_guarded(const struct checkout *checkout, const char *path);
void checkout_note_nested(struct checkout *checkout);
void checkout_disarm_nested(struct checkout *checkout, text_list *lines);

/* ignored.c: git ls-files of those that are, with MORE words. Outside a repository, none is. */
int checkout_ask_ignored(const struct checkout *checkout, const text_list *excludes,
			 const char *const *more, text_list *paths, struct error *err);
/* Passes on those of the relative PATHS that are sought. */
int checkout_tell_of_ignored(struct launcher *launcher, const text_list *paths, struct error *err);

/* watcher.c */
void checkout_ask_for_copies(struct launcher *launcher);
void checkout_watch(struct launcher *launcher, struct loop *loop);
void checkout_stop_watching(struct launcher *launcher);

/* new_files.c */
bool checkout_has_name(const text_list *patterns, const char *name);
/* The watcher's work, with a new inotify descriptor or -1. It returns only if that fails. */
int checkout_follow(struct launcher *launcher, int notices, struct error *err);

/* matches.c */
text_list matches_relative_patterns(struct arena *arena, const struct policy *policy);
/* The first of PATTERNS that a file with this relative PATH and MODE matches, or NULL. */
const char *matches_find(const text_list *patterns, const char *path, mode_t mode);
/* Says which files the host's tools would obey, beside those that were protected. */
void matches_report(struct launch *launch, const struct plan *plan, struct checkout *checkout);
/* "a, b and 3 more", for host paths. */
const char *checkout_name_some(struct arena *arena, const text_list *paths);
