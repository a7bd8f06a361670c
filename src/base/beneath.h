/*
 * Work at a relative PATH beneath the directory TOP, by way of no link and no mount. "" is TOP
 * itself. Failures return -1 or NULL and set errno.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

const char *beneath_join(struct arena *arena, const char *directory, const char *name);
const char *beneath_parent(struct arena *arena, const char *path);
const char *beneath_name(const char *path);
/* What follows DIRECTORY in PATH: "" if they are equal, NULL if PATH lies elsewhere. */
const char *beneath_rest(const char *path, const char *directory);
bool beneath_any(const char *path, const text_list *directories);

/* It never waits for a FIFO. */
int beneath_open(int top, const char *path, int flags);
/* The S_IFMT bits of what is there; 0 for nothing. */
unsigned int beneath_type(int top, const char *path);
/* The names in a directory. Sets errno, to 0 if that is all of them. */
text_list beneath_list(struct arena *arena, int top, const char *path);
const char *beneath_read_link(struct arena *arena, int top, const char *path);
/* As fd_read_all(). */
char *beneath_read(struct arena *arena, int top, const char *path, size_t limit, size_t *size);

/* What root has made goes to the owner of PARENT. */
int beneath_give_away(int parent, const char *name);
/* Makes a file that does not exist yet, and gives it away. */
int beneath_write(int top, const char *path, const void *bytes, size_t size);

/*
 * These three make at PATH beneath TO what is at PATH beneath FROM, with the directories above it.
 * What they make has the mode of its model, and for root also the owner. The last two are for
 * regular files, and fail with EEXIST if TO has one.
 */
int beneath_copy_directory(int from, int to, const char *path);
int beneath_copy_file(int from, int to, const char *path);
int beneath_link_file(int from, int to, const char *path);
