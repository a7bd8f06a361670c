#include "feature/desktop/theme/gvdb.h"

#include <endian.h>
#include <string.h>

enum {
	HEADER_SIZE = 24,
	VALUE_ALIGNMENT = 8,
	BLOOM_COUNT_MASK = (1 << 27) - 1,
};

/* As it is stored, with little-endian numbers. */
struct item {
	uint32_t hash, parent, key_start;
	uint16_t key_size;
	char type, unused;
	uint32_t start, end;
};

static uint32_t number_at(struct bytes file, size_t offset)
{
	uint32_t number;

	memcpy(&number, file.start + offset, sizeof(number));
	return le32toh(number);
}

/* A table has two counts, a Bloom filter, its buckets, and then its items. */
static struct gvdb_table table_at(struct bytes file, uint64_t start, uint64_t end)
{
	if (end > file.size || start + 8 > end)
		return (struct gvdb_table){0};

	const uint64_t words =
		(uint64_t)(number_at(file, start) & BLOOM_COUNT_MASK) + number_at(file, start + 4);
	const uint64_t first = start + 8 + 4 * words;

	return (struct gvdb_table){.file = file,
				   .first_item = first,
				   .item_count =
					   first > end ? 0 : (end - first) / sizeof(struct item)};
}

struct gvdb_table gvdb_root(struct bytes file)
{
	if (file.size < HEADER_SIZE || memcmp(file.start, "GVariant\0\0\0\0", 12) != 0)
		return (struct gvdb_table){0};
	return table_at(file, number_at(file, 16), number_at(file, 20));
}

/* Has no type if there is no such item, or if it points out of the file. */
static struct item item_at(const struct gvdb_table *table, int64_t number)
{
	struct item item;

	if (number < 0 || (uint64_t)number >= table->item_count)
		return (struct item){0};
	memcpy(&item, table->file.start + table->first_item + (size_t)number * sizeof(item),
	       sizeof(item));
	item = (struct item){.hash = le32toh(item.hash),
			     .parent = le32toh(item.parent),
			     .key_start = le32toh(item.key_start),
			     .key_size = le16toh(item.key_size),
			     .type = item.type,
			     .start = le32toh(item.start),
			     .end = le32toh(item.end)};
	if ((uint64_t)item.key_start + item.key_size > table->file.size || item.start > item.end ||
	    item.end > table->file.size)
		return (struct item){0};
	return item;
}

/* An item holds the end of its key, and its parents the rest. */
static bool has_key(const struct gvdb_table *table, struct item item, const char *key)
{
	for (size_t left = strlen(key); item.type && item.key_size > 0 && item.key_size <= left;
	     item = item_at(table, item.parent)) {
		left -= item.key_size;
		if (memcmp(key + left, table->file.start + item.key_start, item.key_size) != 0)
			return false;
		if (left == 0)
			return item_at(table, item.parent).key_size == 0;
	}
	return false;
}

int64_t gvdb_find(const struct gvdb_table *table, const char *key)
{
	uint32_t hash = 5381;

	for (const char *next = key; *next; next++)
		hash = hash * 33 + (uint32_t)(signed char)*next;
	for (size_t i = 0; i < table->item_count; i++)
		if (number_at(table->file, table->first_item + i * sizeof(struct item)) == hash &&
		    has_key(table, item_at(table, (int64_t)i), key))
			return (int64_t)i;
	return -1;
}

const char *gvdb_name(struct arena *arena, const struct gvdb_table *table, int64_t item)
{
	const struct item found = item_at(table, item);

	return found.type ? arena_copy(arena, table->file.start + found.key_start, found.key_size)
			  : "";
}

struct gvdb_table gvdb_subtable(const struct gvdb_table *table, int64_t item)
{
	const struct item found = item_at(table, item);

	return found.type == 'H' ? table_at(table->file, found.start, found.end)
				 : (struct gvdb_table){0};
}

/* A value is stored as its data, a NUL and its type. */
struct gvdb_value gvdb_get(struct arena *arena, const struct gvdb_table *table, int64_t item)
{
	const struct item found = item_at(table, item);

	if (found.type != 'v')
		return (struct gvdb_value){0};

	const char *start = table->file.start + found.start;
	const char *gap = memrchr(start, 0, found.end - found.start);

	if (!gap)
		return (struct gvdb_value){0};

	const size_t size = (size_t)(gap - start);

	return (struct gvdb_value){
		.type = arena_copy(arena, gap + 1, found.end - found.start - size - 1),
		.data = {.start = start, .size = size}};
}

struct bytes gvdb_amend(struct arena *arena, struct bytes file, const struct gvdb_change *changes,
			size_t count)
{
	size_t room = file.size;

	for (size_t i = 0; i < count; i++)
		room += VALUE_ALIGNMENT + changes[i].value.data.size + 1 +
			strlen(changes[i].value.type);

	char *copy = memcpy(arena_alloc(arena, room), file.start, file.size);
	size_t size = file.size;

	for (const struct gvdb_change *change = changes; change < changes + count; change++) {
		const struct gvdb_value *value = &change->value;
		const size_t start =
			(size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
		char *gap = mempcpy(copy + start, value->data.start, value->data.size);

		size = (size_t)((char *)mempcpy(gap + 1, value->type, strlen(value->type)) - copy);
		memcpy(copy + change->table.first_item +
			       (size_t)change->item * sizeof(struct item) +
			       offsetof(struct item, start),
		       (uint32_t[]){htole32((uint32_t)start), htole32((uint32_t)size)},
		       2 * sizeof(uint32_t));
	}
	return (struct bytes){.start = copy, .size = size};
}
