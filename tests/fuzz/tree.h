/*
 * An input as a tree of files, such as a command or an image leaves. Its words come in pairs: a
 * letter for the kind and then a path, and the contents or the link's target.
 */
#pragma once

#include "fuzz/fuzz.h"

#define TREES "/tmp/trees"
/* A directory with a "file" and a "directory" in it, to which a tree's links may lead. */
#define OUTSIDE "/tmp/outside"

/* Makes the directory at PATH, which is beneath TREES, and returns it open. */
int tree_make(const struct input *input, const char *path);
/* Removes all trees. It aborts if anything in OUTSIDE has changed. */
void trees_remove(void);
