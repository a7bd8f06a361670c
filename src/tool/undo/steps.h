/* What the files of fortify undo share. */
#pragma once

#include "tool/undo/undo.h"

struct undoer {
	struct arena *arena;
	const struct undo_request *request;
	const struct snapshot *snapshot;
	struct repo store;
	int top;
	const struct inventory *now;
	text_list paths; /* The request's, from the top. */
	size_t kept;	 /* How many things stay as they are, since the user has changed them. */
	size_t failed;
};

/* In files.c. */
int undo_fetch(const struct undoer *undoer, const struct inventory_entry *entry,
	       struct bytes *contents, struct error *err);
int undo_files(struct undoer *undoer, struct error *err);

/* In refs.c. */
int undo_refs(struct undoer *undoer, struct error *err);
/* Git rewrites its files without changing a ref or an entry, even in git status. */
bool undo_has_same_refs(const struct undoer *undoer);
