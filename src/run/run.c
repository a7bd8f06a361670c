#include "run/run.h"

#include <errno.h>
#include <signal.h>

#include "base/path.h"
#include "ns/ids.h"
#include "ns/subuid.h"
#include "ops/directory.h"
#include "ops/lease.h"
#include "ops/probe.h"
#include "run/descriptors.h"
#include "run/diagnose.h"
#include "run/launcher.h"

int run_adopt_process(struct error *err)
{
	/* While SIGCHLD is ignored, the kernel reaps children and their status is lost. */
	signal(SIGCHLD, SIG_DFL);
	TRY(descriptors_fill_standard(err));
	leases_sweep();
	return 0;
}

static int apply_host_op(const struct plan *plan, const struct host_op *op, struct leases *leases,
			 struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (op->kind == HOST_DIRECTORY)
		return directory_make(op->path, err);
	if (op->kind != HOST_IDENTITY_HOME)
		return leases_take(leases, plan, op, err);
	TRY(directory_make(path_parent(&arena, op->path), err));
	return subuid_make_home(&plan->ids, op->path, err);
}

static int make_plan(const struct policy *policy, struct facts *facts, struct plan *plan,
		     struct error *err)
{
	TRY(plan_build(policy, facts, plan, err));
	TRY(probe_covers(policy, plan, facts, err));
	return plan_cover(policy, facts, plan, err);
}

/* Whether root's shares can be ID-mapped shows only in trying. If not, the plan changes. */
static int plan_without_id_mapping(const struct policy *policy, struct facts *facts,
				   struct plan *plan, struct error *err)
{
	if (err->kind != ERROR_ID_MAPPING || facts->root.obstacle)
		return -err->code;
	facts->root.obstacle = arena_text(&facts->arena, err->text);
	plan_free(plan);
	return make_plan(policy, facts, plan, err);
}

static int run_plan(const struct run_request *request, struct plan *plan,
		    struct run_outcome *outcome, struct error *err)
{
	__attribute__((cleanup(leases_release))) struct leases leases = {0};
	sigset_t all;

	if (request->set_up_only)
		plan->command.count = 0;
	else
		request->announce(request->listener, plan);
	/* From here on, signals wait for the command, so that none keeps us from cleaning up. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	LIST_EACH(op, plan->host_ops)
		if (apply_host_op(plan, op, &leases, err) < 0)
			return error_context(err, op->origin);
	leases_settle(&leases);
	return launcher_run(request, plan, outcome, err);
}

int run_policy(const struct run_request *request, struct run_outcome *outcome, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};

	TRY(probe_facts(request->policy, &facts, err));
	TRY(make_plan(request->policy, &facts, &plan, err));
	if (run_plan(request, &plan, outcome, err) < 0 &&
	    (plan_without_id_mapping(request->policy, &facts, &plan, err) < 0 ||
	     run_plan(request, &plan, outcome, err) < 0))
		return diagnose_failure(&facts, &plan, err);

	const char *hint = diagnose_exit(&facts, &plan, outcome->wait_status);

	if (hint)
		run_say(request, RUN_HINT, hint);
	return 0;
}

int run_foresee(const struct policy *policy, struct facts *facts, struct plan *plan,
		struct error *err)
{
	TRY(probe_facts(policy, facts, err));
	TRY(make_plan(policy, facts, plan, err));
	if (ids_rehearse(plan, err) == 0 || err->kind != ERROR_ID_MAPPING)
		return 0;
	return plan_without_id_mapping(policy, facts, plan, err);
}
