/* A stage's changes, arranged for a person to read. */
#pragma once

#include "feature/stage/commits.h"
#include "feature/stage/risks.h"

/* In the order of reading. */
enum entry_kind {
	ENTRY_RISKY,
	ENTRY_PLAIN,
	ENTRY_SUMMARY, /* It stands for changes in a large directory. */
	ENTRY_COMMITS, /* It stands for files of .git. */
};

struct review_entry {
	enum entry_kind kind;
	const struct change *change;
	enum risk risk;
	/* Of the changes that it stands for. */
	size_t added, modified, deleted, risky;
	int64_t bytes;
};

typedef LIST(const struct review_entry *) entry_list;

struct review_request {
	const bool *shown; /* One for each change. */
	text_list tool_settings;
	bool is_in_full; /* Each change gets an entry of its own. */
	bool with_patches;
};

struct review {
	struct arena arena;
	const struct changes *changes;
	entry_list entries;
	struct review_entry **entry_of; /* For each change; NULL unless it is shown and listed. */
	struct commits commits;
};

#define AUTO_REVIEW __attribute__((cleanup(review_free)))

struct review review_make(const struct changes *changes, const struct review_request *request);
void review_free(struct review *review);
