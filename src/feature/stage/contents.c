#include "feature/stage/contents.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/sparse.h"
#include "base/text.h"
#include "feature/stage/place.h"

#define DIGEST_START UINT64_C(0xcbf29ce484222325)
#define DIGEST_PRIME UINT64_C(0x100000001b3)

enum {
	CHUNK = 1 << 16,
	LARGEST_INDEX = 1 << 30,
	/* From gitformat-index(5). An entry starts with times, device, inode, mode, owner and size.
	 */
	INDEX_HEADER = 12,
	ENTRY_MODE = 24,
	ENTRY_OBJECT = 40,
	FLAG_EXTENDED = 0x40,
};

static uint64_t digest_more(uint64_t digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest = (digest ^ ((const unsigned char *)bytes)[i]) * DIGEST_PRIME;
	return digest;
}

/* Each zero only multiplies it. */
static uint64_t digest_zeros(uint64_t digest, off_t count)
{
	for (uint64_t factor = DIGEST_PRIME; count > 0; count /= 2, factor *= factor)
		digest *= count % 2 ? factor : 1;
	return digest;
}

static uint64_t digest_file(int file)
{
	uint64_t digest = DIGEST_START;
	char chunk[CHUNK];
	struct stat status;

	if (fstat(file, &status) < 0)
		return 0;
	for (off_t at = 0;;) {
		const off_t data = sparse_next_data(file, at, status.st_size);
		const ssize_t length = pread(file, chunk, sizeof(chunk), MAX(at, data));

		digest = digest_zeros(digest, data - at);
		if (length <= 0)
			return length < 0 ? 0 : digest;
		digest = digest_more(digest, chunk, (size_t)length);
		at = MAX(at, data) + length;
	}
}

static uint32_t number_at(const char *bytes)
{
	uint32_t number;

	memcpy(&number, bytes, sizeof(number));
	return be32toh(number);
}

/* Of the extensions, those with a capital are caches. 0 unless it all fits HASH_SIZE. */
static uint64_t digest_index(const char *bytes, size_t size, size_t hash_size)
{
	if (size < INDEX_HEADER + hash_size || memcmp(bytes, "DIRC", 4) != 0)
		return 0;

	const size_t end = size - hash_size;
	const bool is_packed = number_at(bytes + 4) == 4;
	uint64_t digest = DIGEST_START;
	size_t at = INDEX_HEADER;

	for (uint32_t left = number_at(bytes + 8); left > 0; left--) {
		const size_t flags = at + ENTRY_OBJECT + hash_size;

		if (flags + 4 > end)
			return 0;

		size_t name = flags + (bytes[flags] & FLAG_EXTENDED ? 4 : 2);

		/* Version 4 first counts what to drop of the name before. */
		while (is_packed && name < end && bytes[name++] & 0x80)
			;

		const size_t after = name + strnlen(bytes + name, end - name) + 1;

		if (after > end)
			return 0;
		digest = digest_more(digest, bytes + at + ENTRY_MODE, 4);
		digest = digest_more(digest, bytes + at + ENTRY_OBJECT, after - at - ENTRY_OBJECT);
		at = is_packed ? after : at + (after - at + 7) / 8 * 8;
	}
	for (size_t length; at + 8 <= end; at += length) {
		length = 8 + (size_t)number_at(bytes + at + 4);
		if (length > end - at)
			return 0;
		if (bytes[at] < 'A' || bytes[at] > 'Z' || memcmp(bytes + at, "REUC", 4) == 0)
			digest = digest_more(digest, bytes + at, length);
	}
	return at == end ? digest : 0;
}

bool contents_is_git_index(const char *path)
{
	return text_equal(beneath_name(path), "index") &&
	       fnmatch("?(*/).git/?(@(modules|worktrees)/*/)index", path, FNM_EXTMATCH) == 0;
}

uint64_t contents_digest(int top, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int fd = beneath_open(top, path, O_RDONLY);

	if (fd >= 0 && contents_is_git_index(path)) {
		size_t size = 0;
		const char *bytes = fd_read_all(&arena, fd, LARGEST_INDEX, &size);
		const uint64_t as_sha1 = bytes ? digest_index(bytes, size, 20) : 0;
		const uint64_t found = as_sha1 || !bytes ? as_sha1 : digest_index(bytes, size, 32);

		return found || !bytes ? found : digest_more(DIGEST_START, bytes, size);
	}
	return digest_file(fd);
}

/* Their order does not count. An ACL reads differently in each user namespace. */
static uint64_t digest_attributes(int file)
{
	char names[XATTR_LIST_MAX];
	char value[XATTR_SIZE_MAX];
	const ssize_t length = flistxattr(file, names, sizeof(names));
	uint64_t sum = 0;

	for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
		const char *name = names + at;
		const ssize_t size = text_after(name, "user.") && place_keeps_attribute(name)
					     ? fgetxattr(file, name, value, sizeof(value))
					     : -1;

		if (size >= 0)
			sum += digest_more(text_digest(name), value, (size_t)size);
	}
	return sum;
}

static bool files_are_equal(const struct changes *changes, const struct change *change)
{
	const off_t size = change->host.size;
	AUTO_CLOSE int staged = beneath_open(changes->upper, change->path, O_RDONLY);
	AUTO_CLOSE int host = beneath_open(changes_lower(changes, change), change->path, O_RDONLY);
	char left[CHUNK];
	char right[CHUNK];

	/* The host's file system may hold none, and then those that the stage has make no change.
	 */
	if (digest_attributes(staged) != digest_attributes(host) &&
	    !(fgetxattr(host, "user.any", NULL, 0) < 0 && errno == ENOTSUP))
		return false;
	for (off_t at = 0;; at += CHUNK) {
		at = MIN(sparse_next_data(staged, at, size), sparse_next_data(host, at, size));

		const ssize_t length = pread(staged, left, sizeof(left), at);

		if (length < 0 || pread(host, right, sizeof(right), at) != length ||
		    memcmp(left, right, (size_t)length) != 0)
			return false;
		if (length < CHUNK)
			return true;
	}
}

bool contents_are_equal(const struct changes *changes, const struct change *change)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = change->path;

	if (S_ISLNK(change->staged.mode))
		return text_equal(beneath_read_link(&arena, changes->upper, path),
				  beneath_read_link(&arena, changes_lower(changes, change), path));
	if (!contents_is_git_index(path))
		return change->staged.size == change->host.size && files_are_equal(changes, change);

	const uint64_t digest = contents_digest(changes->upper, path);

	return digest && digest == contents_digest(changes_lower(changes, change), path);
}
