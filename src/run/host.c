#include "run/host.h"

#include <errno.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "ops/directory.h"
#include "policy/gateway.h"
#include "run/ids/subuid.h"
#include "store/live_list.h"
#include "store/store.h"

enum {
	NAME_PATIENCE_MS = 10000
};

int host_join(struct host_state *host, struct error *err)
{
	if (host->place)
		return 0;
	TRY(store_open(true, &host->store, err));
	if (live_list_join(&host->store, &host->place, err) < 0) {
		host->place = 0;
		store_close(&host->store);
		return -err->code;
	}
	host->leases.store = &host->store;
	return 0;
}

static const char *name_setting(struct arena *arena, const struct setting *setting)
{
	return setting->text ? arena_format(arena, "%s:%s", setting->option->name, setting->text)
			     : setting->option->name;
}

static bool is_an_absent_secret(const struct plan *plan, const struct setting *setting)
{
	return setting->option->is_secret && !plan_variable(plan, setting->gateway->variable);
}

/* The profiles, and the flags beside them that give something of the host's. */
static text_list name_shares(struct arena *arena, const struct policy *policy,
			     const struct plan *plan)
{
	text_list shares = {0};

	POLICY_EACH(setting, policy, OPTION_PROFILE)
		LIST_ADD(arena, shares, name_setting(arena, setting));
	POLICY_EACH_WITH(setting, policy, is_shown_by_ps)
		if (!is_an_absent_secret(plan, setting))
			LIST_ADD(arena, shares, name_setting(arena, setting));
	OPTION_EACH_WITH(id, is_service)
		if (plan->has_service[id])
			LIST_ADD(arena, shares, option_table[id].name);
	LIST_EACH(op, plan->spec.mounts)
		if (op->kind == MOUNT_BIND && op->rank == RANK_ASKED)
			LIST_ADD(arena, shares,
				 arena_format(arena, "%s:%s",
					      op->bind.devices	    ? "device"
					      : mount_is_stage(op)  ? "stage"
					      : op->bind.is_scratch ? "scratch"
					      : op->read_only	    ? "ro"
								    : "rw",
					      op->bind.source));
	return shares;
}

static int list(struct host_state *host, const struct policy *policy, const struct plan *plan,
		int patience_ms, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct listing listing = {.id = plan->id,
					.name = plan->name,
					.uid = plan->ids.host_uid,
					.started = host->started,
					.shares = name_shares(&arena, policy, plan),
					.command = plan->spec.command.words};

	if (host->is_listed)
		return entry_revise(&host->entry, &listing);
	TRY(host_join(host, err));
	TRY(entry_create(&host->entry, host->store.directory, &listing, plan->detaches, patience_ms,
			 err));
	host->is_listed = true;
	return 0;
}

bool host_list(struct host_state *host, const struct policy *policy, const struct plan *plan)
{
	struct error err;

	if (list(host, policy, plan, 0, &err) == 0 || host->is_listed)
		return true;
	host->is_unsure |= !entry_remove(&host->entry, false);
	return err.code != EWOULDBLOCK;
}

void host_unlist(struct host_state *host, bool keeps_log)
{
	host->is_unsure |= !entry_remove(&host->entry, keeps_log);
	host->is_listed = false;
}

static int apply(struct host_state *host, const struct plan *plan, const struct host_op *op,
		 struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (op->kind == HOST_DIRECTORY)
		return directory_make(op->path, err);
	if (op->kind == HOST_STATE)
		return 0;
	if (op->kind == HOST_FOLLOW) {
		claims_open(&host->leases.claims, op->path);
		return 0;
	}
	if (op->kind == HOST_IDENTITY_HOME) {
		TRY(directory_make(path_parent(&arena, op->path), err));
		return subuid_make_home(&plan->ids, op->path, err);
	}
	/* Without a store, what is there can be no one's placeholder. */
	if (host_join(host, err) < 0)
		return op->is_there ? 0 : -err->code;

	return leases_take(&host->leases, plan, op, err);
}

int host_extend(struct host_state *host, const struct plan *plan, size_t first_op,
		struct error *err)
{
	int result = 0;

	for (size_t i = first_op; result == 0 && i < plan->host.ops.count; i++) {
		const struct host_op *op = &plan->host.ops.items[i];

		if (apply(host, plan, op, err) < 0)
			result = error_context(err, op->origin);
		if (result < 0 && op->failure_kind)
			error_classify(err, op->failure_kind);
		else if (result < 0 && op->kind == HOST_PLACEHOLDER &&
			 error_is_full_disk(err->code))
			error_classify(err, ERROR_FULL_DISK);
	}
	leases_settle(&host->leases);
	return result;
}

static int take_cgroup(struct host_state *host, const struct plan *plan, struct error *err)
{
	TRY(host_join(host, err));
	if (plan->host.cgroup.facts.way == CGROUP_SYSTEMD)
		TRY(cgroup_ask_systemd(plan, err));

	return cgroup_create(&host->cgroup, plan, &host->leases, err);
}

int host_take(struct host_state *host, const struct policy *policy, const struct plan *plan,
	      struct error *err)
{
	host->started = clock_uptime();
	if (plan->must_be_listed)
		TRY(list(host, policy, plan, NAME_PATIENCE_MS, err));
	return plan->host.cgroup.facts.way ? take_cgroup(host, plan, err) : 0;
}

void host_undo(struct host_state *host)
{
	host_unlist(host, false);
	if (host->cgroup.path)
		fd_close(&host->cgroup.leaf);

	host->is_unclean |= !leases_release(&host->leases);
}

void host_release(struct host_state *host)
{
	if (!host->place)
		return;
	if (host->is_unsure)
		leases_sweep(&host->store);
	live_list_leave(&host->store, host->place, !host->is_unsure && !host->is_unclean);
	store_close(&host->store);
	host->place = 0;
}

static bool sweep(const struct store *store)
{
	const bool is_clean = registry_sweep(store->directory);

	return leases_sweep(store) && is_clean;
}

bool host_sweep(void)
{
	AUTO_STORE struct store store = STORE_CLOSED;
	struct error ignored;

	return store_open(false, &store, &ignored) == 0 && live_list_bury(&store, sweep);
}
