/*
 * A stage holds the writes to one directory until they are applied.
 * src/feature/stage/README.md lists its files.
 * Whoever changes one holds a lock on its directory.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define STAGES "fortify/stages"
#define STAGE_DEFAULT_NAME "default"
#define STAGE_ORIGINALS "originals"
#define STAGE_LAYERS "layers"
#define STAGE_UPPER STAGE_LAYERS "/upper"
#define STAGE_BASELINE STAGE_LAYERS "/baseline"
#define STAGE_WORK STAGE_LAYERS "/work"

struct stage {
	const char *path;
	const char *directory; /* The one that is staged. */
	const char *name;
	int64_t created; /* In seconds. */
	/* Of that directory, whatever its name. NULL where any directory at that path will do. */
	const char *identity;
	const char *former; /* The path in its record, if that needs writing anew; or NULL. */
};

typedef LIST(struct stage) stage_list;

/* Where among ALL the stage of this DIRECTORY and NAME belongs. After a failure, STAGE goes by the
 * path. */
int stage_for(struct arena *arena, const char *all, const char *directory, const char *name,
	      struct stage *stage, struct error *err);
/* Where it is. Fails with ENOENT if there is none. */
int stage_find(struct arena *arena, const char *all, const char *directory, const char *name,
	       struct stage *stage, struct error *err);
/* " --stage-name NAME" for a command that is to mean it; or "" if it needs none. */
const char *stage_name_flag(struct arena *arena, const struct stage *stage);
/* Fails with ENOENT also if another directory has taken its place. */
int stage_open_directory(const struct stage *stage);
/* Opens a PART of the stage itself, with O_PATH. Returns -1 with errno set if it cannot. */
int stage_open(const struct stage *stage, const char *part);

/* Fails with ENOENT if there is none at PATH. */
int stage_read(struct arena *arena, const char *path, struct stage *stage, struct error *err);
int stage_read_all(struct arena *arena, const char *all, stage_list *stages, struct error *err);

/* A file that is missing has none. */
int stage_read_words(struct arena *arena, const struct stage *stage, const char *name,
		     text_list *words, struct error *err);

/* Holds the existing directory of STAGE until *LOCK is closed. Fails with EBUSY if another does, or
 * with ESTALE if it was removed meanwhile. */
int stage_hold(const struct stage *stage, int *lock, struct error *err);
bool stage_is_held(const struct stage *stage);
bool stage_is_empty(const struct stage *stage);

/* These are for its holder. The first makes whatever is missing of it. */
int stage_make(const struct stage *stage, struct error *err);
/* For one with a former path: writes its record in this version, and moves it where it belongs. */
int stage_renew(struct arena *arena, struct stage *stage, struct error *err);
/* Replaces one of its files at a stroke. */
int stage_write_file(const struct stage *stage, const char *name, const char *bytes, size_t size,
		     struct error *err);
/* The same for WORDS, with a NUL after each. */
int stage_write_words(const struct stage *stage, const char *name, const text_list *words,
		      struct error *err);
int stage_remove(const struct stage *stage, struct error *err);
