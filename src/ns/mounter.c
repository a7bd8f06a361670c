#include "ns/mounter.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "mount/filesystem.h"
#include "mount/mount.h"
#include "ns/helper_link.h"
#include "ns/protocol.h"

/* The launcher and the opener each send their sources in the spec's order. */
static int receive_source(void *context, const struct mount_op *op, int *tree, struct error *err)
{
	const struct mounter *mounter = context;
	const int socket = op->bind.is_opened_by_root ? mounter->launcher : mounter->opener;

	return socket < 0 ? 0 : message_expect(socket, INIT_SOURCE, tree, err);
}

static int hand_out(void *context, const struct mount_op *op, int fd)
{
	const int launcher = ((const struct mounter *)context)->launcher;

	if (op->kind == MOUNT_FILE)
		return message_send_fd(launcher, INIT_LIVE_FILE, (int)op->file.live, fd);
	return op->kind == MOUNT_EXPORT
		       ? message_send_fd(launcher, INIT_EXPORT, 0, fd)
		       : message_send_fd(launcher, INIT_LISTENER, (int)op->listener.server, fd);
}

/* If the server has given up, its own words are waiting on the socket. */
static int have_served(void *context, const struct mount_op *op, int *tree, struct error *err)
{
	const int link = ((const struct mounter *)context)->file_server;
	AUTO_CLOSE int source = fd_take(tree);
	AUTO_CLOSE int device = -1;

	TRY(filesystem_create_served(tree, &device, err));
	message_send_fd(link, LINK_SOURCE, (int)op->bind.served_as, source);
	/* Should the server die, nothing may keep the file system waiting for it. */
	message_give_fd(link, LINK_DEVICE, 0, fd_take(&device));
	TRY(message_expect(link, LINK_READY, NULL, err));
	/* Until the kernel has asked who owns the top, it lets nobody write there. */
	return fstat(*tree, &(struct stat){0}) < 0 ? error_errno(err, "cannot serve %s", op->target)
						   : 0;
}

static void *build_tree(void *argument)
{
	struct mounter *mounter = argument;
	const struct mount_links links = {.context = mounter,
					  .receive_source = receive_source,
					  .hand_out = hand_out,
					  .have_served = have_served,
					  .imports = mounter->imports};

	mounter->id = gettid();
	if (mounter->early)
		early_receive(mounter->early, mounter->launcher);
	umask(0);
	mounter->result = mount_build_root(mounter->spec, &links, &mounter->tmpfs, &mounter->err);
	umask(mounter->spec->command.umask);
	return NULL;
}

int mounter_start(struct mounter *mounter, struct error *err)
{
	/* A heap of the thread's own would cost more to map than it could save. */
	mallopt(M_ARENA_MAX, 1);
	errno = pthread_create(&mounter->thread, NULL, build_tree, mounter);
	return errno ? error_errno(err, "cannot start a thread") : 0;
}

int mounter_finish(struct mounter *mounter, struct error *err)
{
	pthread_join(mounter->thread, NULL);
	if (mounter->result < 0)
		*err = mounter->err;
	return mounter->result;
}

/* pthread_join() returns while the kernel is still taking the thread apart. */
void mounter_await_exit(const struct mounter *mounter)
{
	while (tgkill(getpid(), mounter->id, 0) == 0)
		sched_yield();
}
