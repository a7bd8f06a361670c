/*
 * Git believes that a loose object is what its name says, and newer ones prefer it to a packed one.
 * So none may come in under the name of an object that a pack holds.
 */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

enum {
	SHA1_SIZE = 20,
	SHA256_SIZE = 32,
};

struct object_id {
	unsigned char bytes[SHA256_SIZE];
	size_t size;
};

/* Its size is 0 unless the SPOT is that of a loose object. */
static struct object_id id_of(struct spot *spot)
{
	const char *digits = arena_format(&spot->arena, "%s%s", spot->parent->name, spot->name);
	const size_t count = strspn(digits, TEXT_DIGITS "abcdefABCDEF");
	struct object_id id = {0};

	if (digits[count] || (count != 2 * SHA1_SIZE && count != 2 * SHA256_SIZE))
		return id;
	for (; *digits; digits += 2)
		id.bytes[id.size++] =
			(unsigned char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
	return id;
}

/*
 * As gitformat-pack(5) tells: a header, which version 1 lacks; for each first byte, how many IDs
 * have that or a lower one; and the sorted IDs, in version 1 each after a number.
 */
static int search_index(int file, const struct object_id *id)
{
	uint32_t start[2 + 256] = {0};

	if (pread(file, start, sizeof(start), 0) < 0)
		return -errno;

	const bool has_header = memcmp(start, "\377tOc", sizeof(*start)) == 0;
	const uint32_t *counts = has_header ? start + 2 : start;
	const size_t first = has_header ? sizeof(start) : sizeof(start) - sizeof(*start);
	const size_t step = has_header ? id->size : id->size + sizeof(*start);
	size_t low = *id->bytes ? be32toh(counts[*id->bytes - 1]) : 0;
	size_t high = be32toh(counts[*id->bytes]);

	while (low < high) {
		const size_t middle = (low + high) / 2;
		unsigned char found[SHA256_SIZE] = {0};

		if (pread(file, found, id->size, (off_t)(first + middle * step)) < 0)
			return -errno;

		const int order = memcmp(found, id->bytes, id->size);

		if (order == 0)
			return true;
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

/* Fails with ENOENT if the host has replaced a pack meanwhile. */
static int search_packs(struct spot *spot, const char *folder, const struct object_id *id)
{
	const text_list names = beneath_list(&spot->arena, spot->volume->top, folder);
	int result = errno == ENOENT ? 0 : -errno;

	LIST_EACH(name, names) {
		if (result != 0 || fnmatch("*.idx", *name, 0) != 0)
			continue;

		AUTO_CLOSE int file = beneath_open(
			spot->volume->top, beneath_join(&spot->arena, folder, *name), O_RDONLY);

		result = file < 0 ? -errno : search_index(file, id);
	}
	return result;
}

int loose_is_packed(struct spot *spot)
{
	struct arena *arena = &spot->arena;
	const struct object_id id = id_of(spot);
	const char *objects = beneath_parent(arena, beneath_parent(arena, spot->path));
	int result = id.size ? -ENOENT : false;

	while (result == -ENOENT)
		result = search_packs(spot, beneath_join(arena, objects, "pack"), &id);
	return result;
}
