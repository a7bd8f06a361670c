#include "run/covers/nested.h"

#include <sched.h>

#include "helper/helper.h"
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

struct sweep {
	const struct spec_ids *ids;
	int namespace;
};

/* The command may have forged the records, so this has no right that the command had not. */
static int move_in(void *self, int socket, struct error *err)
{
	const struct sweep *sweep = self;

	TRY(confine_join_owner(sweep->namespace, err));
	TRY(confine_take_ids(sweep->ids, socket, err));
	if (setns(sweep->namespace, CLONE_NEWNS) < 0)
		return error_errno(err, "cannot enter the sandbox's mount namespace");
	return 0;
}

static int sweep_store(void *self, int socket, struct error *err)
{
	AUTO_STORE struct store store = STORE_CLOSED;

	TRY(store_open(false, &store, err));
	leases_sweep_abandoned(&store);
	return 0;
}

void nested_sweep(const struct plan *plan, int namespace)
{
	struct sweep sweep = {.ids = &plan->spec.ids, .namespace = namespace};
	struct error ignored;
	const pid_t helper = helper_start(&(struct helper_job){.role = ROLE_SWEEPER,
							       .enter = move_in,
							       .serve = sweep_store,
							       .argument = &sweep,
							       .kept = &namespace,
							       .kept_count = 1},
					  NULL, &ignored);

	if (helper > 0 && process_await(helper, PATIENCE_MS) < 0)
		process_kill(helper, 0);
}
