/* What the steps of repo_bring_in() share. */
#pragma once

#include "repo/bring.h"

enum verdict {
	VERDICT_TAKE,
	VERDICT_FORCE,	  /* It is taken, although INTO has changed it too. */
	VERDICT_CONFLICT, /* INTO's stays. */
};

/* A ref that FROM has changed. A value is NULL where there is no such ref. */
struct ref_change {
	const char *name;
	const char *old, *new; /* INTO's and FROM's. */
	enum verdict verdict;
	const char *kept; /* The ref that keeps the value which loses, or NULL. */
};

/* The same for a checkout. */
struct checkout_change {
	const struct checkout *old, *new; /* The first is NULL if INTO has none of that name. */
	enum verdict verdict;
	bool is_clean;	  /* FROM's. */
	const char *kept; /* For a detached HEAD. */
};

struct merger {
	struct arena *arena;
	const struct bring_request *request;
	LIST(struct ref_change) refs;
	LIST(struct checkout_change) checkouts;
	repo_values new_stashes;   /* As in struct repo_state. */
	text_list dropped_stashes; /* Their IDs. */
	struct error *err;
};

/* In decide.c. The first lists what FROM has changed, and the second needs its objects in INTO. */
void merger_list_changes(struct merger *merger);
int merger_decide(struct merger *merger);
struct ref_change *merger_find_ref(const struct merger *merger, const char *name);
struct checkout_value merger_base_of(const struct merger *merger, const char *name);
/* What INTO will have. */
const char *merger_final_value(const struct merger *merger, const char *name);

/* In import.c. Afterwards INTO has all that those changes and the LOGGED commits need. */
int merger_import(struct merger *merger, const text_list *logged);

/* In keep.c. Makes the commits that are about to lose their refs reachable in another way. */
int merger_keep(struct merger *merger, const text_list *logged);
/* Says what became of the conflicts. */
void merger_tell(const struct merger *merger);

/* In checkout.c. The first makes a linked worktree's directory. */
int merger_make_checkout(struct merger *merger, const struct checkout_change *change);
/* Turns the index of INTO's checkout of that name from one list of entries into the other. */
int merger_set_index(struct merger *merger, const char *name, const text_list *old,
		     const text_list *new);
int merger_set_head(struct merger *merger, const struct checkout_change *change);
int merger_set_operation(struct merger *merger, const struct checkout_change *change);

/* In marks.c. Once the index is set: those of `git add -N`, skip-worktree and assume-unchanged. */
int merger_set_marks(struct merger *merger, const struct checkout *new);

/* As git shows it: "main" for "refs/heads/main". */
const char *merger_short_name(const char *ref);
