/* The read-only system directories, from the host or from --root. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plan/planner.h"
#include "plan/tree.h"

static int check_image(struct planner *planner, const struct host_path *image, const char *origin)
{
	int code = image->error;

	if (!code && !S_ISDIR(image->mode))
		code = ENOTDIR;
	if (code)
		error_set(planner->err, code, "%s: %s", origin, strerror(code));
	else if (planner->facts->system.count == 0)
		error_set(planner->err, ENOENT, "%s: it holds no /usr, /bin or /lib", origin);
	else
		return 0;
	return error_remedy(planner->err, "name the directory that an image was unpacked into");
}

/* /bin -> usr/bin stays a link. One that leads elsewhere would dangle inside. */
static bool leads_into_system(const struct facts *facts, const struct system_path *link)
{
	LIST_EACH(other, facts->system)
		if (!other->link_target && path_beneath(link->host.path, other->inside))
			return true;
	return false;
}

int plan_system(struct planner *planner)
{
	const struct setting *root = policy_get(planner->policy, OPTION_ROOT);
	const char *origin = planner_origin(planner, OPTION_ROOT);

	if (root) {
		const struct host_path *image = facts_path(planner->facts, planner->policy, root);

		TRY(check_image(planner, image, origin));
		planner_rely_on(planner, image, origin);
	}
	LIST_EACH(entry, planner->facts->system) {
		struct mount_op op = {
			.rank = RANK_DEFAULT, .target = entry->inside, .origin = origin};

		/* An image's links mean something only inside, so the host never follows them. */
		if (entry->link_target && (root || leads_into_system(planner->facts, entry))) {
			op.kind = MOUNT_SYMLINK;
			op.link.text = entry->link_target;
		} else if (!entry->host.error && S_ISDIR(entry->host.mode)) {
			op.kind = MOUNT_BIND;
			op.bind.source = entry->host.path;
			op.read_only = op.is_directory = true;
			if (root)
				planner_map_ids(planner, &entry->host, &op);
		} else {
			continue;
		}
		planner_mount(planner, op);
	}
	/* What is put at one of these, the binds above too, lands where it leads. */
	LIST_EACH(link, planner->facts->system_links)
		planner_mount(planner, (struct mount_op){.kind = MOUNT_SYMLINK,
							 .rank = RANK_CROSSED,
							 .target = link->path,
							 .origin = ORIGIN_DEFAULT,
							 .cause = CAUSE_DEFAULT,
							 .link.text = link->target});
	return 0;
}

static bool gives_way(const struct facts *facts, const struct mount_op *op)
{
	if (op->kind != MOUNT_BIND || op->rank != RANK_DEFAULT)
		return false;
	LIST_EACH(entry, facts->system)
		if (entry->gives_way && text_equal(entry->inside, op->target))
			return true;
	return false;
}

static const struct mount_op *find_share_above(const mount_list *tree, const char *path)
{
	const struct mount_op *op = tree_holder_above(tree, &(struct mount_op){.target = path});

	return op && op->kind == MOUNT_BIND && op->rank == RANK_ASKED ? op : NULL;
}

static bool shows_another_place(const struct mount_op *share)
{
	return share && !text_equal(share->bind.source, share->target);
}

static bool is_overruled(const struct facts *facts, const mount_list *tree,
			 const struct mount_op *op)
{
	if (op->rank == RANK_CROSSED && op->cause == CAUSE_DEFAULT)
		return shows_another_place(find_share_above(tree, op->target));
	if (!gives_way(facts, op))
		return false;

	const struct mount_op *of_source = find_share_above(tree, op->bind.source);
	const struct mount_op *of_target = find_share_above(tree, op->target);

	/* The system's directories are laid over a share at the root. */
	return (of_source && !shows_another_place(of_source)) ||
	       (shows_another_place(of_target) && !text_equal(of_target->target, "/"));
}

/* Drops those parts of the system that the shares leave no place for. */
int plan_overruled(struct planner *planner)
{
	const mount_list tree = planner_sorted_mounts(planner);
	mount_list *ops = &planner->plan->spec.mounts;
	size_t kept = 0;

	LIST_EACH(op, *ops)
		if (!is_overruled(planner->facts, &tree, op))
			ops->items[kept++] = *op;
	ops->count = kept;
	return 0;
}
