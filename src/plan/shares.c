/* The paths that the user names: shares of every kind, --tmpfs and --symlink. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plan/planner.h"
#include "plan/tree.h"

static int check_source(struct planner *planner, const struct host_path *host,
			const struct mount_op *op)
{
	if (text_after(path_name(host->path), "pipe:[")) {
		error_set(planner->err, EINVAL, "%s: a pipe has no path that could be shared",
			  op->origin);
		return error_remedy(planner->err,
				    "pass it with --keep-fd, and use /dev/fd/N inside");
	}
	if (host->error && !planner_leaves_to_shim(planner, host)) {
		error_set(planner->err, host->error, "%s: cannot share %s: %s", op->origin,
			  host->path, strerror(host->error));
		return error_remedy(planner->err, host->error == ENOENT
							  ? "check the spelling, or create it first"
							  : "name a path that you can reach");
	}
	if (!op->bind.devices && (S_ISCHR(host->mode) || S_ISBLK(host->mode))) {
		error_set(planner->err, EINVAL,
			  "%s: it is a device, and could not be opened inside", op->origin);
		return error_remedy(planner->err, "use --device %s",
				    text_quote(planner->arena, host->path));
	}
	return 0;
}

static bool owns(const struct planner *planner, const struct host_path *host)
{
	const struct plan_ids *ids = &planner->plan->ids;

	return ids->method == IDS_SPARE ||
	       (host->owner == ids->host_uid && host->group == ids->host_gid);
}

/* An overlay copies a file before the first write, and cannot give the copy an unmapped owner. */
static int check_scratch(struct planner *planner, const struct host_path *host, const char *origin)
{
	const struct plan_ids *ids = &planner->plan->ids;

	if (!S_ISDIR(host->mode)) {
		error_set(planner->err, ENOTDIR, "%s: it is not a directory", origin);
		return error_remedy(planner->err, "name the directory that holds it");
	}
	if (planner->facts->kernel.lacks_tmpfs_attributes)
		LIST_ADD(
			planner->arena, planner->plan->notes,
			arena_format(
				planner->arena,
				"%s: before Linux 6.6, removing a directory that held files, or making a removed one again, gives EIO",
				origin));
	if (owns(planner, host))
		return 0;
	error_set(
		planner->err, EOVERFLOW,
		"%s: it belongs to %u:%u, and an overlay can only change what belongs to the command's %u:%u",
		origin, host->owner, host->group, ids->host_uid, ids->host_gid);
	return error_remedy(planner->err,
			    "share it with --ro, and put a --tmpfs where the command writes");
}

/* What a program saves there must not go to the private home instead. */
static const struct host_path *make_on_host(struct planner *planner, const struct host_path *absent,
					    const char *origin)
{
	struct host_path *made = arena_alloc(planner->arena, sizeof(*made));

	*made = *absent;
	made->error = 0;
	made->mode = S_IFDIR;
	made->owner = planner->facts->caller.uid;
	made->group = planner->facts->caller.gid;
	LIST_ADD(planner->arena, planner->plan->host.ops,
		 (struct host_op){.kind = HOST_DIRECTORY, .path = made->path, .origin = origin});
	return made;
}

/* The command's runtime directory is not always where the caller's is. */
static void link_from_runtime_directory(struct planner *planner, const struct mount_op *op)
{
	const char *host = facts_nonempty_variable(planner->facts, "XDG_RUNTIME_DIR");
	const char *rest = host ? path_beneath(op->target, path_clean(planner->arena, host)) : NULL;

	if (rest && *rest && !path_beneath(op->target, planner->runtime_directory))
		planner_link(planner, planner_runtime_path(planner, rest), op->target, op->origin);
}

static int add_share(struct planner *planner, const struct setting *setting,
		     const struct host_path *host)
{
	const enum option_share share = setting->option->share;
	struct mount_op op = {.target = host->path,
			      .read_only = share == SHARE_READ_ONLY,
			      .bind.devices = share == SHARE_DEVICES || setting->devices ||
					      text_equal(host->path, "/dev/null"),
			      .bind.is_scratch = share == SHARE_SCRATCH,
			      .cause = setting->second ? CAUSE_PLACED_SHARE : CAUSE_OTHER,

			      .origin = policy_describe(planner->arena, setting)};

	if (setting->is_optional && (host->error == ENOENT || host->error == ENOTDIR))
		return 0;
	if (setting->second)
		TRY(planner_inside_path(planner, setting->second, op.origin, &op.target));
	else
		planner_repeat_links(planner, host, op.origin);
	if (setting->is_made && host->error == ENOENT)
		host = make_on_host(planner, host, op.origin);
	TRY(check_source(planner, host, &op));
	if (op.bind.is_scratch)
		TRY(check_scratch(planner, host, op.origin));
	planner_share(planner, host, op);
	planner_place(planner, facts_place(planner->facts, planner->policy, setting));
	if (setting->in_runtime_directory && !setting->second)
		link_from_runtime_directory(planner, &op);
	return 0;
}

static int add_made(struct planner *planner, const struct setting *setting, struct mount_op op)
{
	op.rank = RANK_ASKED;

	op.origin = policy_describe(planner->arena, setting);
	TRY(planner_inside_path(planner, setting->second ? setting->second : setting->text,
				op.origin, &op.target));
	planner_mount(planner, op);
	planner_place(planner, facts_place(planner->facts, planner->policy, setting));
	return 0;
}

/* It shares nothing itself, and leaves alone what can have no overlay. */
int plan_discarded_writes(struct planner *planner)
{
	if (!policy_get(planner->policy, OPTION_DISCARD_WRITES))
		return 0;

	const mount_list others = planner_sorted_mounts(planner);

	POLICY_EACH(setting, planner->policy, OPTION_DISCARD_WRITES) {
		const struct host_path *host = facts_path(planner->facts, planner->policy, setting);
		const struct mount_op *holder = tree_holder(&others, host->path);
		struct mount_op op = {.kind = MOUNT_BIND,
				      .rank = RANK_DEFAULT,
				      .target = host->path,
				      .origin = policy_describe(planner->arena, setting),
				      .is_directory = true,
				      .bind = {.source = host->path, .is_scratch = true}};

		if (!holder || holder->kind != MOUNT_BIND || !holder->read_only ||
		    !text_equal(holder->bind.source, holder->target) ||
		    tree_at(&others, host->path))
			continue;
		if (host->error == ENOENT && !policy_get(planner->policy, OPTION_LIVE_SHARES)) {
			planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
								 .rank = RANK_DEFAULT,
								 .target = op.target,
								 .origin = op.origin,
								 .tmpfs.mode = 0755});
		} else if (S_ISDIR(host->mode) && owns(planner, host) &&
			   !text_find(&planner->facts->holding_mounts, host->path)) {
			planner_map_ids(planner, host, &op);
			planner_mount(planner, op);
		} else {
			LIST_ADD(planner->arena, planner->plan->notes,
				 arena_format(planner->arena,
					      "%s: it can have no overlay, and stays read-only",
					      op.origin));
		}
	}
	return 0;
}

/* An administrator's file counts, even one that the caller cannot read. */
static void add_default_files(struct planner *planner)
{
	POLICY_EACH(setting, planner->policy, OPTION_DEFAULT_FILE)
		if (facts_path(planner->facts, planner->policy, setting)->error == ENOENT)
			planner_file(planner, setting->text, setting->second,
				     arena_format(planner->arena, "%s%sdefault-file",
						  setting->source ? setting->source : "",
						  setting->source ? ": " : "--"));
}

/* A stage and a home have planners of their own. */
static bool is_a_plain_share(const struct option *option)
{
	return !option->is_pattern && option->share != SHARE_STAGE && option->share != SHARE_HOME;
}

int plan_shares(struct planner *planner)
{
	POLICY_EACH_WITH(setting, planner->policy, share)
		if (is_a_plain_share(setting->option))
			TRY(add_share(planner, setting,
				      facts_path(planner->facts, planner->policy, setting)));
	LIST_EACH(match, planner->facts->share_matches)
		if (match->setting->option->share != SHARE_SCRATCH || S_ISDIR(match->host.mode))
			TRY(add_share(planner, match->setting, &match->host));
	add_default_files(planner);
	POLICY_EACH(setting, planner->policy, OPTION_TMPFS)
		TRY(add_made(planner, setting,
			     (struct mount_op){.kind = MOUNT_TMPFS, .tmpfs.mode = 0755}));
	POLICY_EACH(setting, planner->policy, OPTION_SYMLINK)
		TRY(add_made(planner, setting,
			     (struct mount_op){.kind = MOUNT_SYMLINK, .link.text = setting->text}));
	return 0;
}

const char *plan_describe_stage_gap(struct arena *arena, const char *share, const char *path,
				    const char *stage)
{
	return arena_format(arena, "%s: writes through it change %s at once, in spite of %s", share,
			    path, stage);
}
