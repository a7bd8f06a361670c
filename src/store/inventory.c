/* Looking things up in an inventory, comparing two, and keeping one in a file. */
#include "store/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"
#include "base/sort.h"

#define VERSION "fortify inventory 2\n"

/* The records follow it. */
struct header {
	char version[24];
	uint64_t size; /* Of the file. */
	struct inventory_entry attached;
};

bool inventory_is_private_copy(const char *path)
{
	const char *found = strstr(path, "/.git/fortify");

	return found && strcmp(found, "/.git/fortify") == 0;
}

int inventory_open(int top, const char *path, int flags)
{
	return kernel_openat2(top, *path ? path : ".",
			      flags | O_NOFOLLOW | O_CLOEXEC |
				      (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY),
			      RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS);
}

const char *inventory_path(struct arena *arena, const struct inventory_directory *directory,
			   const struct inventory_entry *entry)
{
	return beneath_join(arena, inventory_name(&directory->self), inventory_name(entry));
}

struct inventory_entry inventory_describe(const struct stat *status)
{
	return (struct inventory_entry){.inode = status->st_ino,
					.size = status->st_size,
					.stamp = clock_nanoseconds(status->st_ctim),
					.links = (uint32_t)status->st_nlink,
					.mode = (uint16_t)status->st_mode};
}

bool inventory_is_same_file(const struct inventory_entry *left, const struct inventory_entry *right)
{
	return left->stamp == right->stamp && left->inode == right->inode &&
	       left->size == right->size && left->mode == right->mode &&
	       left->links == right->links;
}

static int compare_with_directory(const void *path, const void *directory)
{
	return path_compare(
		path, inventory_name(&(*(struct inventory_directory *const *)directory)->self));
}

struct inventory_directory *inventory_find(const struct inventory *inventory, const char *path)
{
	struct inventory_directory **found =
		inventory->directories.count
			? bsearch(path, inventory->directories.items, inventory->directories.count,
				  sizeof(void *), compare_with_directory)
			: NULL;

	return found ? *found : NULL;
}

static int compare_with_entry(const void *name, const void *entry)
{
	return strcmp(name, inventory_name(entry));
}

const struct inventory_entry *inventory_find_entry(const struct inventory_directory *directory,
						   const char *name)
{
	return directory ? bsearch(name, directory->entries, directory->count,
				   sizeof(*directory->entries), compare_with_entry)
			 : NULL;
}

static const struct inventory_entry *find_file(const struct inventory_directory *directory,
					       const char *name)
{
	const struct inventory_entry *entry = inventory_find_entry(directory, name);

	return entry && !S_ISDIR(entry->mode) ? entry : NULL;
}

/* One of them may be NULL. */
static void compare_directories(struct arena *arena, const struct inventory_directory *before,
				const struct inventory_directory *after, inventory_changes *changes)
{
	const struct inventory_directory *either = after ? after : before;
	struct inventory_change change = {.path = inventory_name(&either->self),
					  .before = before ? &before->self : NULL,
					  .after = after ? &after->self : NULL,
					  .is_bulk = either->is_bulk};

	if (!before || !after || before->self.mode != after->self.mode ||
	    before->self.inode != after->self.inode)
		LIST_ADD(arena, *changes, change);
	for (size_t i = 0; after && i < after->count; i++) {
		change.after = &after->entries[i];
		change.before = find_file(before, inventory_name(change.after));
		if (S_ISDIR(change.after->mode) ||
		    (change.before && inventory_is_same_file(change.before, change.after)))
			continue;
		change.path = inventory_path(arena, after, change.after);
		LIST_ADD(arena, *changes, change);
	}
	change.after = NULL;
	for (size_t i = 0; before && i < before->count; i++) {
		change.before = &before->entries[i];
		if (S_ISDIR(change.before->mode) || find_file(after, inventory_name(change.before)))
			continue;
		change.path = inventory_path(arena, before, change.before);
		LIST_ADD(arena, *changes, change);
	}
}

static int compare_changes(const void *left, const void *right)
{
	return path_compare(((const struct inventory_change *)left)->path,
			    ((const struct inventory_change *)right)->path);
}

/* A file that has become a directory was found twice, and so was the opposite. */
static void join_halves(inventory_changes *changes)
{
	size_t count = 0;

	LIST_EACH(change, *changes) {
		struct inventory_change *last = count ? &changes->items[count - 1] : NULL;

		if (!last || strcmp(last->path, change->path) != 0)
			changes->items[count++] = *change;
		else if (change->before)
			last->before = change->before;
		else
			last->after = change->after;
	}
	changes->count = count;
}

inventory_changes inventory_compare(struct arena *arena, const struct inventory *before,
				    const struct inventory *after)
{
	inventory_changes changes = {0};

	for (size_t i = 0, j = 0; i < before->directories.count || j < after->directories.count;) {
		const struct inventory_directory *old =
			i < before->directories.count ? before->directories.items[i] : NULL;
		const struct inventory_directory *new =
			j < after->directories.count ? after->directories.items[j] : NULL;
		const int order = old == new ? 0
				  : !old     ? 1
				  : !new     ? -1
					     : path_compare(inventory_name(&old->self),
							    inventory_name(&new->self));

		if (old != new)
			compare_directories(arena, order <= 0 ? old : NULL, order >= 0 ? new : NULL,
					    &changes);
		i += order <= 0;
		j += order >= 0;
	}
	LIST_SORT(changes, compare_changes);
	join_halves(&changes);
	return changes;
}

static bool is_named_within(const struct inventory_entry *entry, const char *end)
{
	return entry->name < (size_t)(end - (const char *)entry);
}

/* After a crash, a part of the file may be missing. */
static bool is_whole(const struct inventory_directory *directory, size_t room)
{
	if (room < sizeof(*directory) || directory->size > room ||
	    directory->size % alignof(struct inventory_directory) ||
	    directory->size <= sizeof(*directory) + directory->count * sizeof(*directory->entries))
		return false;

	const char *end = (const char *)directory + directory->size;

	INVENTORY_EACH(entry, directory)
		if (!entry->name || !is_named_within(entry, end))
			return false;
	return is_named_within(&directory->self, end) && !end[-1];
}

static bool index_records(struct arena *arena, struct inventory *inventory, char *bytes,
			  size_t size)
{
	const struct header *header = (void *)bytes;

	if (memcmp(header->version, VERSION, sizeof(VERSION)) != 0 || header->size != size)
		return false;
	inventory->attached = header->attached;
	for (size_t at = sizeof(*header); at < size;) {
		struct inventory_directory *directory = (void *)(bytes + at);

		if (!is_whole(directory, size - at))
			return false;
		LIST_ADD(arena, inventory->directories, directory);
		at += directory->size;
	}
	return true;
}

struct inventory inventory_load(struct arena *arena, const char *path)
{
	AUTO_CLOSE int file = fd_open_exact(path, O_RDONLY);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0 || (size_t)status.st_size < sizeof(struct header))
		return (struct inventory){0};

	const size_t size = (size_t)status.st_size;
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	struct inventory inventory = {0};

	if (bytes == MAP_FAILED || !index_records(arena, &inventory, bytes, size))
		return (struct inventory){0};
	return inventory;
}

int inventory_save(struct inventory *inventory, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const char *draft = arena_format(&arena, "%s.new", path);
	struct header header = {
		.version = VERSION, .size = sizeof(header), .attached = inventory->attached};
	AUTO_CLOSE int fd = fd_create_exact(draft, O_WRONLY | O_TRUNC, 0600);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	char buffer[1 << 16];

	if (!file)
		return -1;
	fd_take(&fd);
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	LIST_EACH(each, inventory->directories)
		header.size += (*each)->size;

	bool is_written = fwrite(&header, sizeof(header), 1, file) == 1;

	LIST_EACH(each, inventory->directories)
		is_written = is_written && fwrite(*each, (*each)->size, 1, file) == 1;
	if (fclose(file) == 0 && is_written && rename(draft, path) == 0) {
		inventory->is_unsaved = false;
		return 0;
	}

	const int cause = errno;

	unlink(draft);
	return errno = cause, -1;
}
