/*
 * The list: what a command may do to each file of a git directory. Whatever is not on it is
 * refused. Nothing here looks at a file system. Paths are relative to the outermost git directory.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/codec.h"

/* In a git directory: where fortify keeps what it has to bring in, or has refused. */
#define GIT_OWN_FOLDER "fortify"

enum {
	LARGEST_GIT_FILE = 16 << 20
};

enum git_kind {
	/* These three are refused. */
	GIT_UNKNOWN,
	GIT_REFUSED, /* Git would obey it. */
	GIT_HOOK,
	GIT_BUSY,    /* A lock that is always taken, so that git does not tidy up unasked. */
	GIT_DRAFT,   /* A lock or a temporary file. It belongs to whoever has made it. */
	GIT_NOTE,    /* It can be written and removed. */
	GIT_KEPT,    /* It can be written. Removing it succeeds, and changes nothing. */
	GIT_VALUE,   /* It is replaced or removed whole, by whoever holds its lock. */
	GIT_LOG,     /* It can grow, and is otherwise like a value. */
	GIT_OBJECT,  /* It can be added. Replacing or removing it succeeds, and changes nothing. */
	GIT_TABLE,   /* The same, until it is no longer among the reftables. */
	GIT_DROPPED, /* Git believes it unchecked, and can do without. No change has an effect. */
	/* Directories: */
	GIT_FIXED_FOLDER, /* Git needs it, even if it is empty. */
	GIT_FOLDER,
	GIT_REPOSITORY, /* A linked worktree's or a submodule's, or one on the way to that. */
};

/* What in a file could make git run a program, or look elsewhere. */
enum git_content {
	CONTENT_ANY,
	CONTENT_HEAD,
	CONTENT_REF,
	CONTENT_SETTINGS,
	CONTENT_INDEX,
	CONTENT_TODO,
	CONTENT_STRATEGY,
	CONTENT_APPLY_OPTIONS,
	CONTENT_COMMONDIR,
	CONTENT_GITFILE,
};

struct git_entry {
	enum git_kind kind;
	enum git_content content;
	bool is_shared;	   /* By all worktrees. Otherwise it belongs to one. */
	bool is_only_new;  /* It is refused, except in a git directory that the command has made. */
	const char *owner; /* The git directory that it lies in: "", "worktrees/a", "modules/b". */
	/* Only from guard_find(): */
	bool is_new;	 /* The command has made that git directory. */
	bool is_foreign; /* It belongs to a worktree that the command does not work in. */
	bool is_free;	 /* It is no part of git's, and can be a program or a link. */
};

struct git_entry list_find_file(struct arena *arena, const char *path);
struct git_entry list_find_directory(struct arena *arena, const char *path);
/* The worktree whose work the git directory OWNER is for: "", or one that ends in worktrees/NAME.
 */
const char *list_checkout_of(struct arena *arena, const char *owner);

/* A file as the command wants it to be. All bytes have a NUL after them. */
struct git_change {
	const char *path;
	enum git_content content;
	struct bytes wanted;
	bool is_new; /* The command has made its git directory. */
	/* For settings; a rebase's list has only PRESENT: */
	const char *base;    /* What the command has started from. */
	const char *present; /* What the host has now. */
	text_list tops;	     /* The checkouts in which the command can plant a repository. */
	text_list remotes;   /* Those that it has added before. */
	/* For an index: */
	bool uses_sha256;
	const text_list *
		gitlinks; /* Sorted: those that it may have, and "" if it may be sparse; or NULL. */
	/* For a ".git" file, whose PATH is absolute: */
	text_list guarded; /* Git directories. */
};

struct git_verdict {
	const char *objection; /* NULL, or what is not on the list, in words. */
	struct bytes stored;   /* What the host gets. For settings, the part that passes. */
	text_list remotes;     /* The names of those that it adds. */
};

struct git_verdict list_judge(struct arena *arena, const struct git_change *change);
/* The same, by parser_run(). */
int list_judge_confined(struct arena *arena, const struct git_change *change,
			struct git_verdict *verdict, struct error *err);
/* Turns the stored TEXT of a rebase's list back into what the command has written. */
void list_restore_todo(char *text, size_t size);

/* In list_settings.c */
struct git_verdict list_judge_settings(struct arena *arena, const struct git_change *change);
