/*
 * An ACL entry for the command's UID. The mask is a lease of its own, because every UID's entry on
 * one file depends on it.
 */
#include <acl/libacl.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "ops/lease.h"

#define AUTO_ACL __attribute__((cleanup(free_acl)))
#define EACH_ENTRY(entry, acl)                                                                     \
	for (int which = ACL_FIRST_ENTRY; acl_get_entry(acl, which, &(entry)) == 1;                \
	     which = ACL_NEXT_ENTRY)

static const acl_perm_t all_rights[] = {ACL_READ, ACL_WRITE, ACL_EXECUTE};

static void free_acl(acl_t *acl)
{
	if (*acl)
		acl_free(*acl);
}

static acl_tag_t tag_of(acl_entry_t entry)
{
	acl_tag_t tag = ACL_UNDEFINED_TAG;

	acl_get_tag_type(entry, &tag);
	return tag;
}

static id_t id_of(acl_entry_t entry)
{
	id_t *qualifier = tag_of(entry) & (ACL_USER | ACL_GROUP) ? acl_get_qualifier(entry) : NULL;
	id_t id = qualifier ? *qualifier : ACL_UNDEFINED_ID;

	if (qualifier)
		acl_free(qualifier);
	return id;
}

/* UID counts only for ACL_USER. */
static acl_entry_t find_entry(acl_t acl, acl_tag_t tag, uid_t uid)
{
	acl_entry_t entry = NULL;

	EACH_ENTRY(entry, acl)
		if (tag_of(entry) == tag && (tag != ACL_USER || id_of(entry) == uid))
			return entry;
	return NULL;
}

static int rights_of(acl_entry_t entry)
{
	acl_permset_t set = NULL;
	int rights = 0;

	if (!entry || acl_get_permset(entry, &set) < 0)
		return LEASE_NOTHING;
	for (size_t i = 0; i < COUNT_OF(all_rights); i++)
		rights |= acl_get_perm(set, all_rights[i]) == 1 ? (int)all_rights[i] : 0;
	return rights;
}

static int set_rights(acl_t *acl, acl_tag_t tag, uid_t uid, int rights)
{
	acl_entry_t entry = find_entry(*acl, tag, uid);
	acl_permset_t set = NULL;

	if (!entry && (acl_create_entry(acl, &entry) < 0 || acl_set_tag_type(entry, tag) < 0 ||
		       (tag == ACL_USER && acl_set_qualifier(entry, &uid) < 0)))
		return -1;
	if (acl_get_permset(entry, &set) < 0 || acl_clear_perms(set) < 0)
		return -1;
	return acl_add_perm(set, (acl_perm_t)rights);
}

/* What the UID may do without an entry of its own, which would take the place of these. */
static int rights_by_group(acl_t acl, const struct stat *file, const struct plan_ids *ids)
{
	acl_entry_t entry = NULL;
	bool is_member = false;
	int rights = 0;

	EACH_ENTRY(entry, acl) {
		LIST_EACH(group, ids->groups) {
			if (tag_of(entry) == ACL_GROUP_OBJ
				    ? *group != file->st_gid
				    : tag_of(entry) != ACL_GROUP || *group != id_of(entry))
				continue;
			is_member = true;
			rights |= rights_of(entry);
		}
	}
	return is_member ? rights & rights_of(find_entry(acl, ACL_MASK, 0))
			 : rights_of(find_entry(acl, ACL_OTHER, 0));
}

/* What the mask may be keeping from others: the rights of the entries that are not our leases. */
static int rights_of_others(struct leases *leases, acl_t acl, const struct stat *file, uid_t uid)
{
	acl_entry_t entry = NULL;
	int rights = 0;

	EACH_ENTRY(entry, acl) {
		struct lease lease = {
			.kind = LEASE_ACL_ENTRY, .inode = file->st_ino, .uid = id_of(entry)};

		if (tag_of(entry) == ACL_USER
			    ? lease.uid != uid && !leases_exist(leases, &lease, file)
			    : tag_of(entry) & (ACL_GROUP | ACL_GROUP_OBJ))
			rights |= rights_of(entry);
	}
	return rights;
}

static int grant(struct leases *leases, const char *path, const char *link, const struct stat *file,
		 const struct plan_ids *ids, struct error *err)
{
	const int needed = S_ISDIR(file->st_mode) ? ACL_EXECUTE : ACL_READ | ACL_WRITE;
	const uid_t uid = ids->host_uid;
	AUTO_ACL acl_t acl = acl_get_file(link, ACL_TYPE_ACCESS);

	if (!acl)
		return error_errno(err, "cannot read the ACL of %s", path);

	const int own = rights_of(find_entry(acl, ACL_USER, uid));
	const int mask = rights_of(find_entry(acl, ACL_MASK, 0));
	const int held = own == LEASE_NOTHING ? rights_by_group(acl, file, ids) : own;
	const int others = rights_of_others(leases, acl, file, uid);

	if (own == LEASE_NOTHING && (held & needed) == needed)
		return 0;
	if (mask != LEASE_NOTHING && others & needed & ~mask) {
		error_set(
			err, EPERM,
			"letting UID %u into %s would also let in others, whom its ACL mask keeps out",
			uid, path);
		return error_remedy(
			err, "take away their entries (see getfacl), or widen the mask yourself");
	}
	TRY(leases_hold(leases,
			&(struct lease){.kind = LEASE_ACL_MASK,
					.path = path,
					.inode = file->st_ino,
					.earlier = mask},
			file, err));
	TRY(leases_hold(leases,
			&(struct lease){.kind = LEASE_ACL_ENTRY,
					.path = path,
					.inode = file->st_ino,
					.uid = uid,
					.earlier = own,
					.granted = held | needed},
			file, err));
	if (set_rights(&acl, ACL_USER, uid, held | needed) < 0 ||
	    set_rights(&acl, ACL_MASK, 0, (mask == LEASE_NOTHING ? others | held : mask) | needed) <
		    0 ||
	    acl_set_file(link, ACL_TYPE_ACCESS, acl) < 0) {
		error_errno(err, "cannot add UID %u to the ACL of %s", uid, path);
		return error_remedy(err, "keep it on a writable file system that has ACLs");
	}
	return 0;
}

int lease_take_acl(struct leases *leases, const struct host_op *op, const struct plan_ids *ids,
		   struct error *err)
{
	AUTO_CLOSE int subject = fd_open_exact(op->path, O_PATH);
	struct stat status;

	if (subject < 0 || fstat(subject, &status) < 0)
		return error_errno(err, "cannot open %s", op->path);
	TRY(leases_lock(
		leases,
		&(struct lease){.kind = LEASE_ACL_ENTRY, .path = op->path, .inode = status.st_ino},
		err));
	return grant(leases, op->path, fd_link(subject).path, &status, ids, err);
}

enum undo_result lease_undo_acl(const struct lease *lease)
{
	const acl_tag_t tag = lease->kind == LEASE_ACL_MASK ? ACL_MASK : ACL_USER;
	AUTO_CLOSE int subject = lease_open_subject(lease);
	struct fd_link link = fd_link(subject);
	AUTO_ACL acl_t acl = subject < 0 ? NULL : acl_get_file(link.path, ACL_TYPE_ACCESS);

	if (!acl)
		return lease_undo_failure();

	acl_entry_t entry = find_entry(acl, tag, lease->uid);
	int rights = rights_of(entry);
	struct stat status;

	/* In a user namespace that lacks some of its UIDs, the ACL can be neither read nor written.
	 */
	if (find_entry(acl, ACL_USER, ACL_UNDEFINED_ID))
		return UNDO_LATER;
	/* An entry that the user has changed since is the user's. */
	if (!entry || (tag == ACL_USER && rights != lease->granted))
		return UNDO_DONE;
	if (lease->earlier != LEASE_NOTHING) {
		set_rights(&acl, tag, lease->uid, rights & lease->earlier);
	} else {
		/* A chmod since then has changed the mask, and meant the group. */
		if (tag == ACL_MASK)
			set_rights(&acl, ACL_GROUP_OBJ, 0,
				   rights & rights_of(find_entry(acl, ACL_GROUP_OBJ, 0)));
		acl_delete_entry(acl, entry);
	}
	/* Other entries need the mask. */
	if (acl_valid(acl) < 0)
		return UNDO_IN_USE;
	if (acl_set_file(link.path, ACL_TYPE_ACCESS, acl) == 0)
		return UNDO_DONE;
	/* A file that has been given away is no longer ours to change. */
	return errno == EPERM && fstat(subject, &status) == 0 && status.st_uid != geteuid()
		       ? UNDO_DONE
		       : UNDO_LATER;
}
