/* GVDB, the file format of dconf's databases and of GLib's compiled schemas. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/codec.h"

/* A zeroed table is empty, and so is one that is damaged. */
struct gvdb_table {
	struct bytes file;
	size_t first_item, item_count;
};

/* A GVariant. Its type is NULL if there is none. */
struct gvdb_value {
	const char *type;
	struct bytes data;
};

struct gvdb_table gvdb_root(struct bytes file);

/* The number of the item with that key, or -1. The rest accept -1. */
int64_t gvdb_find(const struct gvdb_table *table, const char *key);
/* An item's key, without those of its parents. */
const char *gvdb_name(struct arena *arena, const struct gvdb_table *table, int64_t item);
struct gvdb_table gvdb_subtable(const struct gvdb_table *table, int64_t item);
struct gvdb_value gvdb_get(struct arena *arena, const struct gvdb_table *table, int64_t item);

struct gvdb_change {
	struct gvdb_table table;
	int64_t item; /* One that has a value. */
	struct gvdb_value value;
};

/* A copy of FILE in which those items have other values. */
struct bytes gvdb_amend(struct arena *arena, struct bytes file, const struct gvdb_change *changes,
			size_t count);
