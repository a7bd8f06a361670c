/*
 * What a stage would change on the host. That is always found by comparing the two, so work that is
 * cut short needs no journal. A hostile command has filled the stage: no link in it is followed.
 */
#pragma once

#include <sys/stat.h>

#include "base/beneath.h"
#include "feature/stage/baseline.h"
#include "repo/layout.h"

/* What one side has at a path. */
struct version {
	mode_t mode; /* 0 for nothing. */
	uid_t owner;
	gid_t group;
	nlink_t links;
	ino_t inode;
	int64_t size;
	int64_t modified, changed; /* In nanoseconds. */
};

/* What the host had at a path when the stage first differed from it. */
struct base {
	const char *path;
	mode_t mode;
	ino_t inode;
	nlink_t links;
	int64_t modified;
	int64_t changed; /* 0 if the host had changed it during that run already. */
	uint64_t digest; /* Of a file's contents, or 0. */
	int64_t agreed; /* The change time of a staged file that is kept without differing, or 0. */
	bool covers;	/* Nothing of the host's shows beneath the path. */
	bool is_unsynced; /* As in a change. */
	bool is_kept;	  /* From an earlier settling. */
};

/* A git directory. */
struct staged_repository {
	const char *root;
	const struct baseline *baseline; /* Or NULL. */
	bool is_new;	 /* Only the stage has it, so its files are like any others. */
	bool is_deleted; /* By the stage. */
};

struct change {
	const char *path; /* Relative to the staged directory. */
	char letter;	  /* 'A', 'M', 'D' or 'T'; 0 if the stage's entry makes no difference. */
	struct version staged, host;
	struct base base;
	const struct staged_repository *repository; /* The innermost that it is in, or NULL. */
	enum repo_part part;
	/* The contents with the host's changes merged in, or NULL. STAGED has their size. */
	const char *merged;
	size_t end; /* The index of the first later one that is not beneath it. */
	bool is_conflict;
	bool is_unsynced; /* The machine stopped during its run. It counts as a conflict. */
	bool is_implied;  /* A directory that comes or goes with the changes in it. */
	bool is_touched;  /* A file that differs only in its time, which make goes by. */
	bool is_outdated; /* The stage has what the host had, and the host has moved on. */
	bool is_newcomer; /* During the run, the host may have moved it here, with its old times. */
	bool is_whiteout;
	bool is_opaque; /* The staged directory takes the place of the host's. */
};

/* A directory comes directly before what is in it. */
typedef LIST(struct change) change_list;

struct changes {
	struct arena arena;
	const struct stage *stage;
	int upper, host; /* The tops of the two trees. The second is -1 if it has gone. */
	int baseline;	 /* The top of that layer, or -1. */
	change_list all;
	baseline_list baselines;
	LIST(const struct staged_repository *) repositories;
	int64_t started;  /* The run that is not yet settled; or 0. */
	bool is_settled;  /* Nothing has written to it since. */
	bool was_cut;	  /* The machine stopped during it. */
	bool was_written; /* By the run that is not yet settled. */
};

#define AUTO_CHANGES __attribute__((cleanup(changes_free)))
#define CHANGES_NONE ((struct changes){.upper = -1, .host = -1, .baseline = -1})

/*
 * Call ids_gain_access() first. This takes time for what is staged, and for what it deletes, but
 * not for the rest of the tree.
 */
int changes_find(const struct stage *stage, struct changes *changes, struct error *err);
void changes_free(struct changes *changes);

static inline bool change_is_listed(const struct change *change)
{
	return change->letter && !change->is_implied;
}

/* Such a file is never applied as it is: see feature/stage/repositories.h. */
static inline bool change_is_gits(const struct change *change)
{
	return change->repository && !change->repository->is_new && change->part >= PART_LOCK;
}

/* Its HOST is then the baseline's version. */
static inline bool change_has_baseline(const struct change *change)
{
	return change_is_gits(change) && change->repository->baseline &&
	       change->part > PART_OBJECTS;
}

/* The top of the tree that has its HOST. */
static inline int changes_lower(const struct changes *changes, const struct change *change)
{
	return change_has_baseline(change) ? changes->baseline : changes->host;
}

/* A file that stays in the stage, and is applied, although its contents are the host's. */
static inline bool change_is_silent(const struct change *change)
{
	return !change->letter && !change->is_outdated && !change_is_gits(change) &&
	       S_ISREG(change->staged.mode) && (change->is_touched || change->staged.links > 1);
}

/* Changes as a person counts them: one commit changes many files of .git. */
struct change_count {
	size_t outside_git;
	bool has_git;
};

void change_count_add(struct change_count *count, const struct change *change);
/* As in "2 changes and an update of .git". */
const char *change_count_describe(struct arena *arena, const struct change_count *count);

/* How many things that phrase names. */
static inline size_t change_count_total(const struct change_count *count)
{
	return count->outside_git + count->has_git;
}

/* Whether the staged directory at PATH has the mark that hides the host's. */
bool changes_is_opaque(int upper, const char *path);

/* Whether PATH is one of the relative CHOSEN, or beneath one. "" is the top. None means all. */
bool changes_choose(const text_list *chosen, const char *path);
/* Takes what is at or beneath PLACE out of CHOSEN. Returns whether any change was chosen there. */
bool changes_hold_back(const struct changes *changes, const char *place, bool *chosen);

/* Returns -1 with errno set if it cannot tell. What is absent has mode 0. */
int changes_look(int directory, const char *name, struct version *entry);
