/*
 * Running git on one repository, in a sandbox. It reads none of the user's or the machine's
 * settings, and runs no hook.
 */
#pragma once

#include "base/arena.h"

#define GIT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define GIT_EMPTY_TREE_SHA1 "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
#define GIT_EMPTY_TREE_SHA256 "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"

/* Its paths are absolute and cross no link. */
struct repo {
	struct arena *arena;
	const char *path;      /* Of the git directory. */
	const char *checkout;  /* NULL or "" for its own, or else "worktrees/NAME". */
	const char *work_tree; /* Unless NULL, git reads that, and can write nowhere. */
	text_list borrowed;    /* Other directories of objects that git may read. */
	bool is_copy;	       /* Otherwise git finishes its work if fortify is killed. */
	bool is_bounded;       /* Git's memory, time and files are, as suits a mere look. */
};

/* One whose settings can be trusted. */
struct repo repo_at(struct arena *arena, const char *path);
/* Lets git read this directory of OBJECTS, and its alternates, which must be trusted. */
void repo_borrow(struct repo *repo, const char *objects);

/* A helper must call this before it runs git. */
int git_prepare_helper(struct error *err);

/* WORDS follow "git". INPUT may be -1, and so may OUTPUT; otherwise they are files. */
int git_run(const struct repo *repo, const char *const *words, int input, int output,
	    struct error *err);

/* For a command that answers no by exiting with 1. Returns whether it says yes. */
int git_test(const struct repo *repo, const char *const *words, struct error *err);

struct git_talk {
	const char *const *words;
	text_list input;
	bool has_nuls; /* They end the items of the input and the output; otherwise newlines. */
	text_list *warnings; /* NULL, or where its lines on standard error go. */
	bool may_say_no;     /* Exiting with 1 is no failure. */
};

/* SAID, which may be NULL, gets the items that are not empty. */
int git_talk(const struct repo *repo, struct git_talk talk, text_list *said, struct error *err);

/* Whether TEXT starts with an object's whole ID; then that ID, or else NULL. */
const char *git_leading_id(struct arena *arena, const char *text);
