/*
 * A guard stands between the command and one directory of the host, and passes what is on the list.
 * It is either served/ through FUSE, or is a private/ copy.
 */
#pragma once

#include "feature/git/list.h"

/* In a private copy: where the host's git directory shows, read-only. */
#define GUARD_LOAN GIT_OWN_FOLDER "/host"
#define GUARD_NOTE "it is outside this sandbox"
#define GUARD_LOCK_NOTE GUARD_NOTE "\n"
#define GUARD_NEW_REMOTE "the command has added the remote %s"

struct git_guard {
	const char *source; /* On the host. */
	/* It is protected, or is a submodule that is not checked out: there only ".git" is judged.
	 */
	bool is_work_tree;
	/* Relative to SOURCE: */
	text_list own;	  /* The git directories of the checkouts that the command can write. */
	text_list opened; /* By --unprotect. */
	text_list closed; /* By other rules. */
	text_list hidden;
	/* On the host: */
	text_list own_tops; /* For each of OWN, its checkout; or "". */
	text_list tops;	    /* All checkouts that the command can write. */
	text_list guarded;  /* All git directories that have a guard. */
};

typedef LIST(struct git_guard) guard_list;

/* Pairs of a key and a value. They are stored, too. */
text_list guard_to_words(struct arena *arena, const struct git_guard *guard);
struct git_guard guard_from_words(struct arena *arena, const text_list *words);

/* Whether the command has made the git directory OWNER. */
typedef bool guard_maker_test(const void *context, const char *owner);

/* What the list and the user's rules together say of PATH. */
struct git_entry guard_find(struct arena *arena, const struct git_guard *guard, const char *path,
			    bool is_directory, guard_maker_test *is_made, const void *context);
/* Whether it stands for the cover of a protected directory, and so passes nothing. */
bool guard_is_protected(const struct git_guard *guard);
bool guard_hides(const struct git_guard *guard, const char *path);
bool guard_has_rule_beneath(const struct git_guard *guard, const char *path);
/* The change that makes the file at PATH hold WANTED. The caller adds what the host has. */
struct git_change guard_change(struct arena *arena, const struct git_guard *guard, const char *path,
			       const struct git_entry *entry, struct bytes wanted);
/* Whether the git directory OWNER, beneath the one that is open as TOP, uses SHA-256. */
bool guard_uses_sha256(struct arena *arena, int top, const char *owner);
