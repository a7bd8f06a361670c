#include "run/covers/nested.h"

#include <sched.h>
#include <unistd.h>

#include "base/process.h"
#include "ops/lease.h"
#include "plan/tree.h"
#include "proxy/confine.h"

enum {
	PATIENCE_MS = 500
};

/* A shim's namespaces are closed to us. */
bool nested_may_leave_placeholders(const struct plan *plan)
{
	if (plan->may_mount && !plan_uses_shim(plan))
		LIST_EACH(op, plan->spec.mounts)
			if (tree_writes_host(op))
				return true;
	return false;
}

/* The command may have forged the records, so this has no right that the command had not. */
static int sweep(const struct plan *plan, int namespace, struct error *err)
{
	AUTO_STORE struct store store = STORE_CLOSED;

	TRY(confine_join_owner(namespace, err));
	TRY(confine_take_ids(&plan->spec.ids, -1, err));
	TRY(setns(namespace, CLONE_NEWNS));
	TRY(confine_helper("=", FILTER_SWEEPER, err));
	TRY(store_open(false, &store, err));
	leases_sweep_abandoned(&store);
	return 0;
}

void nested_sweep(const struct plan *plan, int namespace)
{
	const pid_t helper = process_fork_helper("fortify-sweep", &namespace, 1);
	struct error ignored;

	if (helper == 0)
		_exit(sweep(plan, namespace, &ignored) < 0);
	if (helper > 0 && process_await(helper, PATIENCE_MS) < 0)
		process_kill(helper, 0);
}
