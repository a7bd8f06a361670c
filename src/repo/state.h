/* A repository by value: what git says that it has, however its files store that. */
#pragma once

#include "repo/git.h"

#define VALUE_SYMBOLIC "ref: " /* Before the target, in the value of a symbolic ref. */
#define VALUE_UNKNOWN "?"      /* In a base: anything. */

/* The key of a ref is its name, and its value is an ID. Stashes and checkouts have keys too. */
struct repo_value {
	const char *key;
	const char *value;
};

typedef LIST(struct repo_value) repo_values; /* Sorted by key. */

/* A checkout's HEAD, index and unfinished operation go together. "-" stands for none. */
struct checkout_value {
	const char *branch; /* None if HEAD is detached. */
	const char *commit;
	const char *index, *operation; /* Digests. */
};

struct checkout {
	const char *name; /* As in struct repo. */
	struct checkout_value value;
	bool has_index;
	text_list entries;	   /* By path: a letter of `git ls-files -v`, then as --stage. */
	text_list intended;	   /* Those of `git add -N`, apart, with the letter N. */
	text_list operation_files; /* Relative to the repository. */
	repo_values operation_refs;
	const char *rebased; /* The branch that is being rebased, or NULL. */
};

struct repo_state {
	struct repo repo;
	repo_values values;
	repo_values stashes; /* Their IDs and messages, the newest first. */
	LIST(struct checkout) checkouts;
	text_list logged;   /* The commits in its reflogs, sorted. */
	text_list shallow;  /* Those whose parents it does not have. */
	text_list warnings; /* About broken refs, which are not among its values. */
};

/* The memory is the repository's. */
int repo_state_read(const struct repo *repo, struct repo_state *state, struct error *err);

/* These give NULL if there is none. */
const char *repo_value_of(const repo_values *values, const char *key);
const struct checkout *repo_checkout_of(const struct repo_state *state, const char *name);
/* The repository as that checkout sees it. */
struct repo repo_in_checkout(const struct repo_state *state, const char *name);

bool repo_value_is_id(const char *value);
/* Either may be NULL. */
bool repo_values_agree(const char *left, const char *right);
/* All that either has, sorted. */
text_list repo_keys_of(struct arena *arena, const repo_values *left, const repo_values *right);

const char *repo_stash_key(struct arena *arena, const char *id);
const char *repo_checkout_key(struct arena *arena, const char *name);
/* For the VALUE of such a key, which may be NULL or unknown. */
struct checkout_value repo_checkout_parse(struct arena *arena, const char *value);

/* Of all entries of its checkout's index, without their times. NULL if git cannot read it. */
const char *repo_digest_index(const struct repo *repo);

const char *repo_entry_path(const char *entry);
/* Those of an index's ENTRIES that the OTHERS lack. */
text_list repo_entries_only_in(struct arena *arena, const text_list *entries,
			       const text_list *others);

/* Whether it has nothing but its commit: no staged change and no unfinished operation. */
int repo_checkout_is_clean(const struct repo_state *state, const struct checkout *checkout,
			   struct error *err);
