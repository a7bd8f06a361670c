#include "ns/amend.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"

struct amendment {
	const struct plan *plan;
	int namespace;
	enum mount_repin repin;
};

/* It stays out of the PID namespace, so nothing in the sandbox can see it. */
static int amend(const void *argument, struct error *err)
{
	const struct amendment *amendment = argument;
	const struct plan_ids *ids = &amendment->plan->ids;
	AUTO_CLOSE int owner = ioctl(amendment->namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 ||
	    setresgid(ids->gid, ids->gid, ids->gid) < 0 ||
	    setresuid(ids->uid, ids->uid, ids->uid) < 0)
		return error_errno(err, "cannot enter the sandbox's user namespace");
	umask(0);
	return mount_restore_covers(amendment->plan, amendment->namespace, amendment->repin, err);
}

int amend_covers(const struct plan *plan, int namespace, enum mount_repin repin, struct error *err)
{
	return program_call(amend, &(struct amendment){plan, namespace, repin}, err);
}
