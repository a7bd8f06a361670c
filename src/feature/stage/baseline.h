/*
 * A repository's refs, index and objects as they were when a run began. They lie in a layer between
 * the stage and the host, so that what the host does meanwhile neither mixes with the command's
 * work nor takes a parent from its commits. A baseline stays for as long as the stage changes that
 * repository. Mostly its files are hard links, since git replaces a file and does not write into
 * it.
 */
#pragma once

#include "store/stage.h"

struct baseline {
	const char *root;    /* The git directory, relative to the staged one. */
	const char *records; /* A directory of the stage's, for this repository. */
	uint64_t stamp;	     /* Of the host's files, when the stage last caught up with them. */
	/* The stage may differ from it by more than the command's work. */
	bool is_doubtful;
};

typedef LIST(struct baseline) baseline_list;

baseline_list baselines_read(struct arena *arena, const struct stage *stage);
const struct baseline *baselines_find(const baseline_list *all, const char *root);
/* Opens the git directory ROOT in a LAYER of the stage, or on the host if that is NULL. */
int baseline_open(const struct stage *stage, const char *layer, const char *root);

/* It changes whenever the host's refs or index do. */
uint64_t baseline_stamp(const struct stage *stage, const char *root);
/* Whether the stage has changed the refs, the index or the objects at ROOT. */
bool baseline_is_needed(const struct stage *stage, const char *root);

/* The rest is for the stage's holder. */
int baseline_record(const struct baseline *baseline, struct error *err);
/*
 * For a settled stage, before a run: takes those of the repositories at its top and directly in it,
 * of their submodules, and of those that earlier runs have changed. One that cannot be taken now is
 * taken after the run.
 */
void baselines_take(const struct stage *stage);
/* It is doubtful if the host has changed that repository SINCE then. */
int baseline_take(const struct stage *stage, const char *root, int64_t since, struct error *err);
int baseline_release(const struct stage *stage, const struct baseline *baseline, struct error *err);

/* Removes the refs, the index and the objects at ROOT from a LAYER. */
int baseline_clear(const struct stage *stage, const char *layer, const char *root,
		   struct error *err);
