/*
 * A stage's hard links to the host's objects, by which the host's git gc cannot take a parent from
 * the command's commits. They lie in the repository's baseline. For one that has none yet, they lie
 * aside until the run has ended. All this is for the stage's holder.
 */
#pragma once

#include "store/stage.h"

/*
 * For a helper, during a run: searches the directory, and keeps the objects of each repository.
 * Where no hard link can do that, it copies them once the command has changed the repository.
 */
void objects_follow_run(const struct stage *stage);
/* Gives those that lie aside to the new baseline of ROOT. */
void objects_adopt(const struct stage *stage, const char *root);
/* After a run: the baselines that are needed get all of theirs, and no others are kept. */
int objects_settle(const struct stage *stage, struct error *err);
