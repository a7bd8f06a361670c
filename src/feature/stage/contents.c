#include "feature/stage/contents.h"

#include <errno.h>
#include <fcntl.h>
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
#include "feature/stage/views.h"

#define DIGEST_START UINT64_C(0xcbf29ce484222325)
#define DIGEST_PRIME UINT64_C(0x100000001b3)

enum {
	CHUNK = 1 << 16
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

uint64_t contents_digest(int top, const char *path)
{
	AUTO_CLOSE int file = beneath_open(top, path, O_RDONLY);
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
	if (change->staged.size == change->host.size && files_are_equal(changes, change))
		return true;
	/* Settling has dropped an index that was only refreshed. */
	return !changes->is_settled && change_is_gits(change) && change->part == PART_INDEX &&
	       text_equal(beneath_name(path), "index") &&
	       views_indexes_agree(
		       changes->stage, change->repository->root, change->repository->baseline,
		       beneath_parent(&arena, beneath_rest(path, change->repository->root)));
}
