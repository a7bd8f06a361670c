/*
 * An ACL entry for the command's UID. The mask is a lease of its own, because every UID's entry on
 * one file depends on it.
 */
#include <acl/libacl.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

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

/* UID counts only for ACL_USER. */
static acl_entry_t find_entry(acl_t acl, acl_tag_t tag, uid_t uid)
{
	acl_entry_t entry = NULL;

	EACH_ENTRY(entry, acl) {
		uid_t *whose = tag_of(entry) == ACL_USER ? acl_get_qualifier(entry) : NULL;
		bool found = tag_of(entry) == tag && (tag != ACL_USER || (whose && *whose == uid));

		if (whose)
			acl_free(whose);
		if (found)
			return entry;
	}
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

/* What the entries that the mask limits would allow without it, leaving out EXCEPT. */
static int masked_rights(acl_t acl, acl_entry_t except)
{
	acl_entry_t entry = NULL;
	int rights = 0;

	EACH_ENTRY(entry, acl)
		if (entry != except && tag_of(entry) & (ACL_USER | ACL_GROUP | ACL_GROUP_OBJ))
			rights |= rights_of(entry);
	return rights;
}

static int grant(struct leases *leases, const char *path, const char *link,
		 const struct stat *status, uid_t uid, struct error *err)
{
	const int needed = S_ISDIR(status->st_mode) ? ACL_EXECUTE : ACL_READ | ACL_WRITE;
	AUTO_ACL acl_t acl = acl_get_file(link, ACL_TYPE_ACCESS);

	if (!acl)
		return error_errno(err, "cannot read the ACL of %s", path);

	acl_entry_t entry = find_entry(acl, ACL_USER, uid);
	int rights = rights_of(entry);
	int mask = rights_of(find_entry(acl, ACL_MASK, 0));
	int is_first =
		leases_hold(leases, &(struct lease){LEASE_ACL_MASK, path, status->st_ino, 0, mask},
			    status, err);

	TRY(is_first);
	if (is_first && mask != LEASE_NOTHING && masked_rights(acl, entry) & needed & ~mask) {
		error_set(
			err, EPERM,
			"letting UID %u into %s would also let in others, whom its ACL mask keeps out",
			uid, path);
		return error_remedy(
			err, "take away their entries (see getfacl), or widen the mask yourself");
	}
	TRY(leases_hold(leases, &(struct lease){LEASE_ACL_ENTRY, path, status->st_ino, uid, rights},
			status, err));
	if (mask == LEASE_NOTHING)
		mask = masked_rights(acl, NULL);
	if (set_rights(&acl, ACL_USER, uid, (entry ? rights : 0) | needed) < 0 ||
	    set_rights(&acl, ACL_MASK, 0, mask | needed) < 0 ||
	    acl_set_file(link, ACL_TYPE_ACCESS, acl) < 0) {
		error_errno(err, "cannot add UID %u to the ACL of %s", uid, path);
		return error_remedy(err, "keep it on a writable file system that has ACLs");
	}
	return 0;
}

int lease_take_acl(struct leases *leases, const struct host_op *op, uid_t uid, struct error *err)
{
	AUTO_CLOSE int subject = fd_open_exact(op->path, O_PATH);
	struct stat status;

	if (subject < 0 || fstat(subject, &status) < 0)
		return error_errno(err, "cannot open %s", op->path);
	return grant(leases, op->path, fd_link(subject).path, &status, uid, err);
}

bool lease_undo_acl(const struct lease *lease)
{
	const acl_tag_t tag = lease->kind == LEASE_ACL_MASK ? ACL_MASK : ACL_USER;
	AUTO_CLOSE int subject = lease_open_subject(lease);
	struct fd_link link = fd_link(subject);
	AUTO_ACL acl_t acl = subject < 0 ? NULL : acl_get_file(link.path, ACL_TYPE_ACCESS);
	acl_entry_t entry = acl ? find_entry(acl, tag, lease->uid) : NULL;
	int rights = rights_of(entry);

	if (!entry)
		return true;
	if (lease->earlier != LEASE_NOTHING) {
		set_rights(&acl, tag, lease->uid, rights & lease->earlier);
	} else {
		/* A chmod since then has changed the mask, and meant the group. */
		if (tag == ACL_MASK)
			set_rights(&acl, ACL_GROUP_OBJ, 0,
				   rights & rights_of(find_entry(acl, ACL_GROUP_OBJ, 0)));
		acl_delete_entry(acl, entry);
	}
	/* Entries that the user has added since need the mask, so it stays. */
	return acl_valid(acl) < 0 || acl_set_file(link.path, ACL_TYPE_ACCESS, acl) == 0 ||
	       errno == EPERM;
}
