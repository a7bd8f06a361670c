/*
 * Guards without FUSE. The command works on a copy that borrows the host's objects, and what passes
 * the list is brought in when it has ended. The copies lie in the git directory, so that they move
 * with the checkout and outlast a launcher that is killed:
 *
 *   fortify/run-ID/record   the version, then the guard's words, each with a NUL after it
 *   fortify/run-ID/base     what the copy started from
 *   fortify/run-ID/own      what the command sees
 *   fortify/kept-ID         what did not pass
 */
#pragma once

#include "feature/git/git.h"
#include "run/launcher.h"

#define RECORD_VERSION "1"
#define RUN_PREFIX "run-"
#define KEPT_PREFIX "kept-"

/* Turns the binds of the plan's guards towards their copies. */
void private_plan(struct planner *planner);
/* Whether OP shows something of the host's within the copy at TARGET. */
bool private_is_loan(const struct mount_op *op, const char *target);
int private_enter(struct launch *launch, const struct plan *plan, struct error *err);
bool private_give_way(struct launch *launch, const struct plan *plan, const struct error *failure);
void private_leave(struct launch *launch);

/* A run's directory. */
struct private_run {
	struct arena *arena;
	struct git_guard guard;
	const char *path;
	const char *kept_path;
	int host, base, own;
	text_list *lines;
};

/* Copies are made and brought in one at a time. Returns the open git DIRECTORY, or -1. */
int private_take_turn(const char *directory);
/* In copy.c. TARGET is its place inside; the OPS beneath that need something to lie on. */
int private_copy(const struct private_run *run, const char *target, const mount_list *ops,
		 struct error *err);
/* In changes.c. Leaves in the copy only what passes, and lists what the command has changed. */
int private_sift(const struct private_run *run, text_list *changed, struct error *err);
struct git_entry private_find(const struct private_run *run, const char *path, bool is_directory);
bool private_files_agree(int left, int right, const char *path);
/* Moves the command's file at PATH to where it is kept, and says WHAT was refused. */
int private_keep(const struct private_run *run, const char *path, const char *what,
		 struct error *err);
/*
 * In reflogs.c. For a reflog that the host had left alone until its ref was brought in. It does
 * nothing unless the command has only added to it, and the ref is where the command left it.
 */
int private_bring_steps(const struct private_run *run, const char *path, struct error *err);
/* In repositories.c */
int private_bring_in(const struct private_run *run, struct error *err);
