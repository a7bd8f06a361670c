#include "feature/stage/place.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/sparse.h"
#include "base/text.h"
#include "feature/stage/overlay_marks.h"

/* Always the same, so that the next try finds one that a kill has left. */
#define DRAFT ".fortify-stage-apply"
#define ACL "system.posix_acl_access"

enum {
	MOST_ACL_ENTRIES = XATTR_SIZE_MAX / sizeof(struct posix_acl_xattr_entry)
};

bool place_keeps_attribute(const char *name)
{
	return text_after(name, "user.")
		       ? !text_after(name, OVERLAY_PREFIX) && !text_after(name, "user.fortify.")
		       : text_equal(name, ACL);
}

/* Copies the harmless extended attributes but the ACL to TO; or, if that is -1, removes the others.
 */
static int sort_attributes(int file, int to)
{
	char names[XATTR_LIST_MAX];
	char value[XATTR_SIZE_MAX];
	const ssize_t length = flistxattr(file, names, sizeof(names));

	if (length < 0)
		return errno == ENOTSUP ? 0 : -1;
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		if (to < 0 && !place_keeps_attribute(name) && fremovexattr(file, name) < 0)
			return -1;

		const ssize_t size = to >= 0 && place_keeps_attribute(name)
					     ? fgetxattr(file, name, value, sizeof(value))
					     : -1;

		if (size >= 0 && !text_equal(name, ACL) &&
		    fsetxattr(to, name, value, (size_t)size, 0) < 0 && errno != ENOTSUP)
			return -1;
	}
	return 0;
}

/*
 * In our user namespace, no other user or group can be named. A file gets such entries from its
 * directory's default ACL, or else goes without them.
 */
static int copy_acl(struct placer *placer, const struct change *change, int from, int to)
{
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[MOST_ACL_ENTRIES];
	} acl;
	char inherited[sizeof(acl)];
	const ssize_t size = fgetxattr(from, ACL, &acl, sizeof(acl));
	size_t kept = 0;

	if (size < 0) {
		if (S_ISREG(change->host.mode))
			fremovexattr(to, ACL);
		return 0;
	}
	if (fsetxattr(to, ACL, &acl, (size_t)size, 0) == 0 || errno == ENOTSUP)
		return 0;
	if (errno != EINVAL)
		return -1;
	if (fchmod(to, change->staged.mode & ACCESSPERMS) == 0 &&
	    fgetxattr(to, ACL, inherited, sizeof(inherited)) == size &&
	    memcmp(inherited, &acl, (size_t)size) == 0)
		return 0;
	for (size_t i = 0; i < ((size_t)size - sizeof(acl.header)) / sizeof(*acl.entries); i++)
		if (!(le16toh(acl.entries[i].e_tag) & (ACL_USER | ACL_GROUP)) ||
		    acl.entries[i].e_id != UINT32_MAX)
			acl.entries[kept++] = acl.entries[i];
	placer->has_cut_acl = true;
	return fsetxattr(to, ACL, &acl, sizeof(acl.header) + kept * sizeof(*acl.entries), 0);
}

static int rename_to_host(int from, const char *name, const struct placer *placer,
			  const struct change *change, bool replaces)
{
	const char *own = beneath_name(change->path);
	const int result =
		renameat2(from, name, placer->host, own, replaces ? 0 : RENAME_NOREPLACE);

	/* NFS and some FUSE file systems take no flags. */
	return result < 0 && errno == EINVAL ? renameat(from, name, placer->host, own) : result;
}

/* With a second name left in the stage, a later sandbox could write to the host's file. */
static int move(const struct placer *placer, const struct change *change, bool replaces)
{
	const char *name = beneath_name(change->path);
	const struct version *staged = &change->staged;

	if (!placer->may_move || change->merged || staged->links > 1 ||
	    staged->mode & (S_ISUID | S_ISGID))
		return errno = EXDEV, -1;
	if (S_ISREG(staged->mode)) {
		AUTO_CLOSE int file =
			openat(placer->staged, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

		if (file < 0 || sort_attributes(file, -1) < 0)
			return errno = EXDEV, -1;
	}
	return rename_to_host(placer->staged, name, placer, change, replaces);
}

static int draft_copy(struct placer *placer, const struct change *change)
{
	const struct version *staged = &change->staged;
	AUTO_CLOSE int from = openat(placer->staged, beneath_name(change->path),
				     O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_CLOSE int to = from < 0 ? -1
				     : openat(placer->host, DRAFT,
					      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct stat status;

	if (to < 0 || fstat(from, &status) < 0 ||
	    (change->merged ? fd_write_all(to, change->merged, (size_t)staged->size)
			    : sparse_copy(from, to, staged->size)) < 0 ||
	    sort_attributes(from, to) < 0 || copy_acl(placer, change, from, to) < 0 ||
	    (geteuid() == 0 && fchown(to, staged->owner, staged->group) < 0) ||
	    fchmod(to, staged->mode & (S_ISVTX | ACCESSPERMS)) < 0)
		return -1;
	if (change->merged)
		return fdatasync(to);
	return futimens(to, (struct timespec[]){status.st_atim, status.st_mtim});
}

static int draft(struct placer *placer, const struct change *change, const char *twin)
{
	AUTO_ARENA struct arena arena = {0};

	if (twin) {
		AUTO_CLOSE int directory =
			beneath_open(placer->changes->host, beneath_parent(&arena, twin), O_PATH);

		return linkat(directory, beneath_name(twin), placer->host, DRAFT, 0);
	}
	if (S_ISREG(change->staged.mode))
		return draft_copy(placer, change);

	const char *text = beneath_read_link(&arena, placer->staged, beneath_name(change->path));

	if (!text || symlinkat(text, placer->host, DRAFT) < 0)
		return -1;
	return geteuid() == 0 ? fchownat(placer->host, DRAFT, change->staged.owner,
					 change->staged.group, AT_SYMLINK_NOFOLLOW)
			      : 0;
}

int place_file(struct placer *placer, const struct change *change, const char *twin, bool replaces)
{
	placer->has_cut_acl = false;
	if (move(placer, change, replaces) == 0)
		return 0;
	if (errno != EXDEV)
		return -1;

	int result = draft(placer, change, twin);

	placer->has_copied = true;
	if (result < 0 && errno == EEXIST && unlinkat(placer->host, DRAFT, 0) == 0)
		result = draft(placer, change, twin);
	if (result == 0)
		result = rename_to_host(placer->host, DRAFT, placer, change, replaces);

	/* A rename onto another name of the same file leaves both. */
	if (result < 0 || twin) {
		const int code = errno;

		unlinkat(placer->host, DRAFT, 0);
		errno = code;
	}
	return result;
}

void place_remove_drafts(const struct changes *changes)
{
	unlinkat(changes->host, DRAFT, 0);
	LIST_EACH(change, changes->all) {
		if (!S_ISDIR(change->staged.mode) || !S_ISDIR(change->host.mode))
			continue;

		AUTO_CLOSE int directory = beneath_open(changes->host, change->path, O_PATH);

		unlinkat(directory, DRAFT, 0);
	}
}
