/* Init's set-up: only what was asked for, and everything else as it came. */
#include <errno.h>
#include <fcntl.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/status.h"
#include "bwrap/init.h"
#include "ns/ids.h"
#include "ns/network.h"

/* In a user namespace that was joined. */
static int change_ids(const struct bwrap_plan *plan, struct error *err)
{
	if (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) < 0 ||
	    setresgid(plan->gid, plan->gid, plan->gid) < 0 ||
	    setresuid(plan->uid, plan->uid, plan->uid) < 0 || prctl(PR_SET_SECUREBITS, 0) < 0)
		return error_errno(err, "cannot take those IDs in that user namespace");
	return 0;
}

static int set_network_up(const struct bwrap_init *init, struct error *err)
{
	AUTO_CLOSE int maker = init->network;
	AUTO_CLOSE int namespace = -1;

	if (maker < 0)
		return network_raise_loopback(err);
	TRY(message_expect(maker, BWRAP_TO_NETWORK, &namespace, err));
	return setns(namespace, CLONE_NEWNET) < 0
		       ? error_errno(err, "cannot enter the network namespace")
		       : 0;
}

static int build(const struct bwrap_init *init, struct error *err)
{
	const struct bwrap_plan *plan = init->plan;

	umask(0);
	TRY(bwrap_build_root(plan, err));
	umask(plan->umask);
	if (plan->namespaces & CLONE_NEWNET)
		TRY(set_network_up(init, err));
	return network_name_host(plan->hostname, err);
}

static int nest(const struct bwrap_plan *plan, int proc)
{
	if (plan->disables_nesting &&
	    fd_write_file_at(proc, "sys/user/max_user_namespaces", "1") < 0)
		return -1;
	if (unshare(CLONE_NEWUSER) < 0)
		return -1;
	return ids_write_maps(proc, "self", (struct id_pair){.uid = plan->uid, .gid = plan->gid},
			      plan->first_ids);
}

static int settle_user_namespace(const struct bwrap_plan *plan, int proc, struct error *err)
{
	if (plan->later_user_namespace >= 0 && setns(plan->later_user_namespace, CLONE_NEWUSER) < 0)
		return error_errno(err, "--userns2: cannot join that namespace");
	if (plan->nests && nest(plan, proc) < 0)
		return error_errno(err, "cannot make the command's user namespace");
	if (plan->checks_nesting && unshare(CLONE_NEWUSER) == 0)
		return error_set(err, EPERM, "the command could still make user namespaces");
	return 0;
}

static int set_up(const struct bwrap_init *init, struct error *err)
{
	const struct bwrap_plan *plan = init->plan;
	AUTO_CLOSE int proc = open("/proc", O_PATH | O_CLOEXEC);

	close(init->launchers_end);
	/* Its reader may wait for the end, and we for the reader. */
	if (plan->info > STDERR_FILENO)
		close(plan->info);
	if (plan->dies_with_parent)
		TRY(process_die_with_parent(init->socket, err));
	if (bwrap_describes_itself(plan))
		TRY(message_expect(init->socket, BWRAP_TO_PROCEED, NULL, err));
	if (plan->namespaces & CLONE_NEWUSER && plan->map_block < 0)
		TRY(ids_map_self(plan->first_ids, plan->host_ids, err));
	if (plan->user_namespace >= 0)
		TRY(change_ids(plan, err));
	TRY(build(init, err));
	TRY(settle_user_namespace(plan, proc, err));
	if (plan->dies_with_parent)
		TRY(process_die_with_parent(init->socket, err));
	if (plan->exec_label && fd_write_file_at(proc, "self/attr/exec", plan->exec_label) < 0)
		return error_errno(err, "--exec-label: cannot set %s", plan->exec_label);
	return 0;
}

void bwrap_init_main(struct bwrap_init *init)
{
	struct error err;

	if (set_up(init, &err) < 0 || bwrap_start_command(init, &err) < 0)
		message_send_failure(init->socket, &err);
	_exit(STATUS_BWRAP);
}
