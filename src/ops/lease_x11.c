/* The command's UID in the X server's list of hosts. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "ops/lease.h"
#include "ops/x11.h"

enum {
	PATIENCE_SECONDS = 2
};

int lease_take_x11(struct leases *leases, const struct host_op *op, uid_t uid, struct error *err)
{
	struct stat socket;
	bool was_there = false;

	if (stat(op->path, &socket) < 0)
		return error_errno(err, "cannot find %s", op->path);
	TRY(x11_connect(op->path, op->display, &leases->x11, err));
	TRY(x11_admits(leases->x11, uid, &was_there, err));
	TRY(leases_hold(leases,
			&(struct lease){LEASE_X11_USER, op->path, socket.st_ino, uid,
					was_there ? 1 : LEASE_NOTHING, op->display, op->authority},
			&socket, err));
	return x11_admit(leases->x11, uid, true, err);
}

/* Runs in a child, which an alarm can end: libxcb would wait for a frozen server for ever. */
static int remove_entry(const void *argument, struct error *err)
{
	const struct lease *lease = argument;
	struct xcb_connection_t *connection = NULL;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	alarm(PATIENCE_SECONDS);
	close(STDERR_FILENO);
	setenv("XAUTHORITY", lease->authority, 1);
	TRY(x11_connect(lease->path, lease->display, &connection, err));
	return x11_admit(connection, lease->uid, false, err);
}

bool lease_undo_x11(const struct lease *lease)
{
	AUTO_CLOSE int socket = lease_open_subject(lease);
	struct error err;

	return socket < 0 || lease->earlier != LEASE_NOTHING ||
	       program_call(remove_entry, lease, &err) != -EINTR;
}
