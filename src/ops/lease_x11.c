/* The command's UID in the X server's list of hosts. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "ops/lease.h"
#include "ops/x11.h"

int lease_take_x11(struct leases *leases, const struct host_op *op, uid_t uid, struct error *err)
{
	struct lease lease = {.kind = LEASE_X11_USER,
			      .path = op->path,
			      .uid = uid,
			      .display = op->display,
			      .authority = op->authority};
	struct stat socket;
	bool was_there = false;

	if (stat(op->path, &socket) < 0)
		return error_errno(err, "cannot find %s", op->path);
	TRY(leases_lock(leases, &lease, err));
	TRY(x11_connect(&leases->x11, op->path, op->display, err));
	TRY(x11_admits(&leases->x11, uid, &was_there, err));
	lease.inode = socket.st_ino;
	lease.earlier = was_there ? 1 : LEASE_NOTHING;
	TRY(leases_hold(leases, &lease, &socket, err));
	return x11_admit(&leases->x11, uid, true, err);
}

/* Runs in a child, since libXau goes by the environment and libxcb prints refusals. */
static int remove_entry(const void *argument, struct error *err)
{
	const struct lease *lease = argument;
	struct x11 x11 = {0};

	close(STDERR_FILENO);
	setenv("XAUTHORITY", lease->authority, 1);
	TRY(x11_connect(&x11, lease->path, lease->display, err));
	return x11_admit(&x11, lease->uid, false, err);
}

enum undo_result lease_undo_x11(const struct lease *lease)
{
	AUTO_CLOSE int socket = lease_open_subject(lease);
	struct error err;

	if (lease->earlier != LEASE_NOTHING)
		return UNDO_DONE;
	if (socket < 0)
		return lease_undo_failure();

	const int result = program_call(remove_entry, lease, &err);

	/* The entry lasts as long as its server does. */
	return result == 0 || result == -ECONNREFUSED ? UNDO_DONE : UNDO_LATER;
}
