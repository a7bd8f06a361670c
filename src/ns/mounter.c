#include "ns/mounter.h"

#include <errno.h>
#include <malloc.h>
#include <sys/stat.h>

static void *build_tree(void *argument)
{
	struct mounter *mounter = argument;

	umask(0);
	mounter->result = mount_build_root(mounter->plan, &mounter->links, &mounter->err);
	umask(mounter->plan->umask);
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
