#include "run/grant/worker.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "plan/grant.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"
#include "run/amend.h"
#include "run/run.h"

static void code_path(struct codec *codec, void *value)
{
	struct host_path *path = value;

	codec_text(codec, &path->path);
	CODE(codec, path->error);
	CODE(codec, path->mode);
	CODE(codec, path->owner);
	CODE(codec, path->group);
	CODE_LENGTH(codec, path->links);
	LIST_EACH(link, path->links) {
		codec_text(codec, &link->path);
		codec_text(codec, &link->target);
		CODE(codec, link->owner);
	}
	CODE_LENGTH(codec, path->gates);
	LIST_EACH(gate, path->gates) {
		codec_text(codec, &gate->path);
		CODE(codec, gate->owner);
	}
}

void grant_code_change(struct codec *codec, void *value)
{
	struct grant_change *change = value;

	code_path(codec, &change->path);
	codec_flag(codec, &change->adds_rule);
	spec_code_mounts(codec, &change->mounts);
	leases_code_held(codec, &change->leases);
}

/* Of two rules on one path the stricter would win. */
static void drop_read_only(struct policy *policy, struct facts *facts, const char *path)
{
	size_t kept = 0;

	for (size_t i = 0; i < facts->paths[OPTION_RO].count; i++) {
		if (text_equal(facts->paths[OPTION_RO].items[i].path, path))
			continue;
		policy->settings[OPTION_RO].items[kept] = policy->settings[OPTION_RO].items[i];
		facts->paths[OPTION_RO].items[kept++] = facts->paths[OPTION_RO].items[i];
	}
	policy->settings[OPTION_RO].count = facts->paths[OPTION_RO].count = kept;
	kept = 0;
	LIST_EACH(match, facts->share_matches)
		if (!text_equal(match->host.path, path))
			facts->share_matches.items[kept++] = *match;
	facts->share_matches.count = kept;
}

int grant_add_rule(struct policy *policy, struct facts *facts, enum option_id id, const char *value,
		   const struct host_path *path, struct error *err)
{
	AUTO_ARENA struct arena scratch = {0};
	struct host_path copy = {0};

	TRY(codec_decode(&facts->arena, code_path, codec_encode(&scratch, code_path, path), &copy,
			 err));
	TRY(policy_add(policy, id, arena_text(&policy->arena, value), NULL, err));
	if (id == OPTION_RW)
		drop_read_only(policy, facts, path->path);
	LIST_ADD(&facts->arena, facts->paths[id], copy);
	return 0;
}

static int mount_ops(const struct grant_order *order, const mount_list *ops, struct error *err)
{
	struct helper_order change = helper_order_for(&share_mounter, order->plan, NULL);

	change.spec.mounts = *ops;
	return inner_helper_call(order->sandbox, &change, err);
}

static int mount_grant(const struct grant_order *order, const struct plan_grant *grant,
		       struct error *err)
{
	/* If this fails, as on a full disk, the share finds its directory in memory and closes it.
	 */
	if (grant->place.count > 0 && grant->make_place(order->plan, &grant->place, err) == 0)
		mount_ops(order, &grant->place, err);
	if (mount_ops(order, &grant->ops, err) == 0)
		return 0;
	return error_context(err, grant->origin);
}

int grant_carry_out(const struct grant_order *order, const struct plan_grant *grant,
		    const struct grant_change *change, int launcher, struct error *err)
{
	if (message_give_fd(launcher, GRANT_PLANNED, 0, codec_write(grant_code_change, change)) < 0)
		return error_errno(err, "cannot reach the launcher");
	TRY(message_expect(launcher, GRANT_PROCEED, NULL, err));
	if (grant->ops.count > 0)
		TRY(mount_grant(order, grant, err));
	message_send(launcher, GRANT_DONE, 0);
	return 0;
}

int grant_serve_path(const struct grant_order *order, int launcher, struct error *err)
{
	const struct host_path path = resolve_typed(order->facts, order->value);
	struct leases *leases = &order->host->leases;
	AUTO_PLAN struct plan plan = {0};

	TRY(grant_add_rule(order->policy, order->facts, order->option, order->value, &path, err));

	struct plan_grant grant = {
		.path = path.path,
		.writes = order->option == OPTION_RW,
		.origin = policy_describe(&order->facts->arena,
					  policy_get(order->policy, order->option)),
		.is_socket = S_ISSOCK(path.mode),
		.host = &path};

	TRY(run_make_plan(order->policy, order->facts, &plan, err));
	TRY(plan_grant(order->plan, order->facts, &grant, &plan, err));
	if (grant.ops.count == 0)
		return message_send(launcher, GRANT_NEEDLESS, 0) < 0
			       ? error_errno(err, "cannot reach the launcher")
			       : 0;
	leases_start_anew(leases);
	TRY(host_extend(order->host, &plan, grant.first_host_op, err));

	const struct grant_change change = {.path = path,
					    .adds_rule = grant.ops.items[0].kind != MOUNT_SYMLINK,
					    .mounts = plan.spec.mounts,

					    .leases = leases->held};

	if (claims_send(&leases->claims, launcher, GRANT_DIRECTORY) < 0)
		return error_errno(err, "cannot reach the launcher");
	return grant_carry_out(order, &grant, &change, launcher, err);
}
