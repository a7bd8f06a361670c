/* A server's life: it mounts itself over the directory, is confined, and answers requests. */
#include "feature/documents/server.h"

#include <errno.h>
#include <linux/fuse.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "helper/helper.h"
#include "mount/filesystem.h"
#include "mount/mount.h"
#include "proxy/confine.h"
#include "run/ids/maps.h"

enum {
	OPCODE_TMPFILE = 51, /* Since Linux 6.1. */
	LOCK_RETRY_MS = 10,
};

struct server server;
static int device;

/* As the caller, and in a copy of the caller's mount namespace. */
static int open_on_host(const struct document_order *order, int *proc, struct error *err)
{
	const struct plan *plan = order->plan;
	struct mount_op directory = *order->share;

	directory.bind.source = path_parent(&server.arena, directory.bind.source);
	if (mount_is_opened_by_root(&directory))
		TRY(id_maps_open_source(
			&plan->spec.ids,
			(struct id_pair){.uid = plan->ids.host_uid, .gid = plan->ids.host_gid},
			&directory, &server.host, err));
	TRY(confine_join_owner(order->namespace, err));
	if (unshare(CLONE_NEWNS) < 0 || (*proc = filesystem_clone(AT_FDCWD, "/proc")) < 0)
		return error_errno(err, "cannot make a mount namespace");
	return server.host < 0 ? mount_open_source(&directory, -1, &server.host, err) : 0;
}

/* Programs keep most of their files in these, which must exist to be left out of the server's way.
 */
static void make_settings_directories(void)
{
	static const char *const names[] = {".cache", ".config", ".local"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		mkdirat(server.top.path, names[i], S_IRWXU);
}

static bool stays_served(int place, const char *name)
{
	struct statx status;

	return document_at(&server.top, name) ||
	       statx(place, name, AT_SYMLINK_NOFOLLOW, STATX_TYPE, &status) < 0 ||
	       (!(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) &&
		(S_ISREG(status.stx_mode) || S_ISLNK(status.stx_mode)));
}

/*
 * Puts TREE on PLACE, with the mounts, directories and sockets that are there on top of it. That is
 * put together in a copy of the sandbox's namespace, so that none of them is missing for a moment.
 */
static int lay(const struct document_order *order, int tree, int place, const char *path)
{
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return -1;

	AUTO_CLOSE int copy = fd_open_exact(path, O_PATH | O_DIRECTORY);
	const text_list names = fd_list_directory(&server.arena, copy, ".", "");

	if (errno || fstat(tree, &(struct stat){0}) < 0 || filesystem_attach(tree, copy) < 0)
		return -1;
	LIST_EACH(name, names) {
		if (stays_served(copy, *name))
			continue;

		AUTO_CLOSE int entry = filesystem_clone(copy, *name);

		if ((entry < 0 ||
		     move_mount(entry, "", tree, *name, MOVE_MOUNT_F_EMPTY_PATH) < 0) &&
		    errno != ENOENT)
			return -1;
	}

	AUTO_CLOSE int whole = filesystem_clone(tree, "");

	return whole < 0 || setns(order->namespace, CLONE_NEWNS) < 0
		       ? -1
		       : filesystem_attach(whole, place);
}

/* A child does it, since the server must answer the lookups. */
static int start_laying(const struct document_order *order, int tree, int place, const char *path)
{
	signal(SIGCHLD, SIG_IGN);

	const pid_t child = fork();

	if (child != 0)
		return child;
	close(device);
	message_send(server.launcher, DOCUMENT_SERVED,
		     lay(order, tree, place, path) < 0 ? errno : 0);
	_exit(0);
}

static int enter(void *argument, int launcher, struct error *err)
{
	const struct document_order *order = argument;
	const char *path = path_parent(&server.arena, order->share->target);
	AUTO_CLOSE int tree = -1;
	int proc = -1;

	server.top = (struct inode){.shown_inode = FUSE_ROOT_ID, .fd = -1, .claim = -1};
	server.host = -1;
	server.launcher = launcher;
	server.writes = !order->share->read_only;
	served_raise_limits();
	TRY(open_on_host(order, &proc, err));
	TRY(confine_take_ids(&order->plan->spec.ids, launcher, err));
	TRY(filesystem_create_served(&tree, &device, err));
	LIST_EACH(name, order->names)
		if ((errno = -document_add(*name)))
			return error_errno(err, "cannot open %s", *name);

	AUTO_CLOSE int place = setns(order->namespace, CLONE_NEWNS) < 0
				       ? -1
				       : fd_open_exact(path, O_PATH | O_DIRECTORY);

	/* With the mounts in it: should one of them drop off the server's tree, it still holds. */
	if (place < 0 || (server.top.path = filesystem_clone(place, "")) < 0)
		return error_errno(err, "cannot open %s inside", path);
	if (text_equal(path, plan_variable(order->plan, "HOME")))
		make_settings_directories();
	/* It outlives a launcher that is killed, to finish the save that it is in. */
	if (start_laying(order, tree, place, path) < 0 || fchdir(proc) < 0 || chroot(".") < 0 ||
	    prctl(PR_SET_PDEATHSIG, 0) < 0)
		return error_errno(err, "cannot start a helper process");
	close(order->namespace);
	return 0;
}

/* Returns false if no request was waiting. */
static bool answer(void)
{
	static struct fuse_buf request;
	const int size = fuse_session_receive_buf(server.session, &request);

	if (size <= 0)
		return size == -EINTR;

	struct fuse_in_header *header = request.mem;

	/* Older libfuse does not know this one, which has the same layout and O_TMPFILE set. */
	if (header->opcode == OPCODE_TMPFILE)
		header->opcode = FUSE_CREATE;
	fuse_session_process_buf(server.session, &request);
	return true;
}

static bool hear_launcher(void)
{
	static const struct message_rule rules[] = {{.type = DOCUMENT_ADD, .phases = PHASE_ONLY},
						    {0}};
	struct message message;
	struct error ignored;

	if (message_receive(server.launcher, rules, PHASE_ONLY, &message, &ignored) < 0)
		return false;
	/* At the next lookup the kernel finds another file at the name, and drops the bind. */
	message_send(server.launcher, DOCUMENT_SERVED, -document_add(message.data));
	return true;
}

static int serve(void *argument, int launcher, struct error *err)
{
	struct pollfd polled[] = {{.fd = launcher, .events = POLLIN},
				  {.fd = device, .events = POLLIN}};

	server.session = served_start(&document_calls, NULL, device);
	if (!server.session)
		return error_errno(err, "cannot use FUSE");
	do {
		poll(polled, COUNT_OF(polled), locks_retry() ? LOCK_RETRY_MS : -1);
		if (polled[1].revents && !answer() && polled[1].revents & POLLERR)
			polled[1].fd = -1;
	} while (!polled[0].revents || hear_launcher());
	/* The command's last files may have been closed only as it ended. */
	while (answer())
		continue;
	LIST_EACH(document, server.documents)
		if ((*document)->draft.node)
			draft_end((*document)->draft.node, false);
	return 0;
}

pid_t documents_start_server(const struct document_order *order, int *socket, struct error *err)
{
	return helper_start(&(struct helper_job){.role = ROLE_DOCUMENTS,
						 .enter = enter,
						 .serve = serve,
						 .argument = (void *)order,
						 .kept = &order->namespace,
						 .kept_count = 1},
			    socket, err);
}
