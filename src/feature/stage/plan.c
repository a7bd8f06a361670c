/* --stage: an overlay whose upper layer is on the disk. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "feature/stage/stage.h"
#include "plan/tree.h"

static int check_directory(struct planner *planner, const struct host_path *host,
			   const char *origin)
{
	const struct stage_facts *stage = stage_facts(planner->facts);
	const struct plan_ids *ids = &planner->plan->ids;
	struct error *err = planner->err;

	if (host->error || !S_ISDIR(host->mode)) {
		const int code = host->error ? host->error : ENOTDIR;

		error_set(err, code, "%s: cannot stage %s: %s", origin, host->path, strerror(code));
		return error_remedy(err, "name a directory");
	}
	if (ids->method != IDS_CALLER && ids->method != IDS_SPARE) {
		error_set(err, ENOTSUP, "%s: an overlay cannot change your files for another UID",
			  origin);
		return error_remedy(err, "leave %s out", ids->origin);
	}
	if (ids->method == IDS_CALLER && (host->owner != ids->uid || host->group != ids->gid)) {
		error_set(
			err, EOVERFLOW,
			"%s: it belongs to %u:%u, and an overlay can only change what belongs to you and your first group, %u:%u",
			origin, host->owner, host->group, ids->uid, ids->gid);
		return error_remedy(err, "stage a copy of it, or run chown -R %u:%u %s", ids->uid,
				    ids->gid, text_quote(planner->arena, host->path));
	}
	if (path_beneath(stage->path, host->path)) {
		error_set(err, ELOOP, "%s: the stage itself would be kept in it, at %s", origin,
			  stage->path);
		return error_remedy(
			err, "stage a project's directory, or set XDG_DATA_HOME to another place");
	}
	if (stage->mount) {
		error_set(err, EINVAL, "%s: another file system is mounted beneath it, at %s",
			  origin, stage->mount);
		return error_remedy(err, "unmount that, or stage a directory beside it");
	}
	return 0;
}

int plan_stage(struct planner *planner)
{
	const struct setting *setting = policy_get(planner->policy, OPTION_STAGE);
	const struct stage_facts *stage = stage_facts(planner->facts);

	if (!setting && policy_get(planner->policy, OPTION_STAGE_NAME)) {
		error_set(planner->err, EINVAL, "%s: no directory is staged",
			  planner_origin(planner, OPTION_STAGE_NAME));
		return error_remedy(planner->err, "add --stage .");
	}
	if (!setting)
		return 0;

	const struct host_path *host = facts_path(planner->facts, planner->policy, setting);
	const char *origin = policy_describe(planner->arena, setting);

	TRY(check_directory(planner, host, origin));
	if (stage->unwritable.count > 0)
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: a stage cannot change what has another owner or group, and may fail on an ACL: %s; mend that with chown -R %u:%u and setfacl -R -b",
				origin, text_quote_all(planner->arena, &stage->unwritable),
				planner->plan->ids.uid, planner->plan->ids.gid));
	planner_repeat_links(planner, host, origin);
	planner_share(planner, host,
		      (struct mount_op){.target = host->path,
					.origin = origin,
					.bind = {.is_scratch = true, .layers = stage->layers}});
	return 0;
}

/* Another share can lead to the same files, and its writes are final. */
int plan_stage_gaps(struct planner *planner)
{
	const struct setting *setting = policy_get(planner->policy, OPTION_STAGE);

	if (!setting)
		return 0;

	const char *staged = facts_path(planner->facts, planner->policy, setting)->path;
	const mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(op, *ops) {
		if (!tree_writes_host(op))
			continue;

		const char *rest = path_beneath(staged, op->bind.source);

		if (rest ? tree_holder(ops, path_clean(planner->arena,
						       path_join(planner->arena, op->target,
								 rest))) == op
			 : path_beneath(op->bind.source, staged) != NULL)
			planner_warn(planner, plan_describe_stage_gap(
						      planner->arena, op->origin,
						      rest ? staged : op->bind.source,
						      policy_describe(planner->arena, setting)));
	}
	return 0;
}
