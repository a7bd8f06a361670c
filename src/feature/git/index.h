/* Reads git's index, as gitformat-index(5) tells. It takes only what git can read in just one way.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/codec.h"

enum {
	LARGEST_INDEX = 1 << 30
};

struct git_index {
	const char *flaw;   /* NULL, or why it cannot be trusted. The rest may then be partial. */
	text_list gitlinks; /* The paths of the submodules. */
	const char *shared; /* The name of the file that has most of its entries, or NULL. */
	bool is_sparse;	    /* It has whole trees, in which there may be more submodules. */
	text_list picked;   /* "ID PATH", for each file that was asked for. */
};

/* PICKED are those at or beneath the WANTED paths, which may be NULL. No bytes are an empty index.
 */
struct git_index index_read(struct arena *arena, struct bytes bytes, bool uses_sha256,
			    const text_list *wanted);
/* The same by parser_run(), for the index of that git DIRECTORY together with its shared part. */
int index_read_confined(struct arena *arena, const char *directory, bool uses_sha256,
			const text_list *wanted, struct git_index *index, struct error *err);
