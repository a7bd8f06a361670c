/* $XDG_RUNTIME_DIR/.flatpak/INSTANCE, without which newer portals refuse a sandbox. */
#include "ops/lease_portal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/whole_file.h"
#include "ops/directory.h"
#include "ops/lease.h"

#define DESCRIPTION "bwrapinfo.json"
#define DRAFT DESCRIPTION ".new"
#define SAVED DESCRIPTION ".saved"

int lease_take_portal(struct leases *leases, const struct host_op *op, struct error *err)
{
	const char *instances = path_parent(&leases->arena, op->path);

	TRY(leases_lock(leases, &(struct lease){.kind = LEASE_DIRECTORY, .path = instances}, err));

	int earlier = access(instances, F_OK) == 0 ? 1 : LEASE_NOTHING;

	TRY(leases_hold(
		leases,
		&(struct lease){.kind = LEASE_DIRECTORY, .path = instances, .earlier = earlier},
		NULL, err));
	TRY(leases_hold(leases,
			&(struct lease){.kind = LEASE_PORTAL_INSTANCE,
					.path = op->path,
					.earlier = LEASE_NOTHING},
			NULL, err));
	return directory_make(op->path, err);
}

int lease_describe_instance(const char *directory, pid_t process, struct error *err)
{
	AUTO_CLOSE int instance = fd_open_exact(directory, O_PATH);
	AUTO_ARENA struct arena arena = {0};
	const char *text = arena_format(&arena, "{\"child-pid\": %d}\n", process);

	if (whole_file_write(&(struct whole_file){.directory = instance,
						  .path = DESCRIPTION,
						  .draft = DRAFT,
						  .mode = 0600},
			     text, strlen(text)) < 0)
		return error_errno(err, "cannot write %s/" DESCRIPTION, directory);
	return 0;
}

int lease_save_instance(const char *directory, struct error *err)
{
	AUTO_CLOSE int instance = fd_open_exact(directory, O_PATH);

	if (instance < 0 || linkat(instance, DESCRIPTION, instance, SAVED, 0) < 0)
		return error_errno(err, "cannot write %s/" SAVED, directory);
	return 0;
}

int lease_restore_instance(const char *directory, struct error *err)
{
	AUTO_CLOSE int instance = fd_open_exact(directory, O_PATH);

	if (instance < 0 || renameat(instance, SAVED, instance, DESCRIPTION) < 0)
		return error_errno(err, "cannot write %s/" DESCRIPTION, directory);
	return 0;
}

enum undo_result lease_undo_directory(const struct lease *lease)
{
	/* In this order, a lease_restore_instance() that comes late can leave nothing behind. */
	static const char *const files[] = {SAVED, DRAFT, DESCRIPTION};
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = fd_open_exact(lease->path, O_PATH);

	if (directory < 0)
		return lease_undo_failure();
	for (size_t i = 0; lease->kind == LEASE_PORTAL_INSTANCE && i < COUNT_OF(files); i++)
		if (unlinkat(directory, files[i], 0) < 0 && lease_undo_failure() == UNDO_LATER)
			return UNDO_LATER;
	if (lease->earlier != LEASE_NOTHING)
		return UNDO_DONE;

	AUTO_CLOSE int parent = fd_open_exact(path_parent(&arena, lease->path), O_PATH);

	if (parent < 0 || unlinkat(parent, path_name(lease->path), AT_REMOVEDIR) < 0)
		return errno == ENOTEMPTY ? UNDO_IN_USE : lease_undo_failure();
	return UNDO_DONE;
}
