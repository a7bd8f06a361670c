/* Merging a text file that the host and the stage have changed in different lines. */
#pragma once

#include "feature/stage/changes.h"

/* For settling: keeps the version that each changed file started from, while it can be had. */
void merge_keep_originals(const struct changes *changes);

/* Turns the conflicts that git can merge into changes with those contents. */
void merge_conflicts(struct changes *changes);
