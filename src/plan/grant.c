/* What changes in a running sandbox when it is granted a path. */
#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/plan.h"
#include "plan/tree.h"

static int refuse(const struct plan_grant *grant, const char *rule, struct error *err)
{
	error_set(err, EPERM, "%s: a grant does not lift a rule (%s)", grant->origin, rule);
	return error_remedy(err, "start another sandbox without it");
}

static int check_rules(const struct facts *facts, const struct plan_grant *grant,
		       const struct mount_op *share, struct error *err)
{
	if (text_equal(grant->path, "/")) {
		error_set(err, EINVAL, "%s: the root of a running sandbox cannot be replaced",
			  grant->origin);
		return error_remedy(err, "grant the directories in it");
	}
	LIST_EACH(cover, facts->covers)
		if (!cover->is_inside && path_beneath(grant->path, cover->path) &&
		    (cover->kind == COVER_HIDE || (cover->kind == COVER_PROTECT && grant->writes)))
			return refuse(grant, cover->origin, err);
	if (!share || share->kind != MOUNT_BIND || !text_equal(share->source, grant->path) ||
	    share->is_scratch || share->read_only == grant->writes)
		return refuse(grant, share ? share->origin : ORIGIN_DEFAULT, err);
	return 0;
}

static bool is_there(struct arena *arena, const struct plan *running,
		     const struct plan_grant *grant)
{
	return text_equal(tree_host_path(arena, &running->mounts, grant->path), grant->path) &&
	       (!grant->writes || tree_writes_host(tree_holder(&running->mounts, grant->path)));
}

static bool is_new_link(const struct plan *running, const struct plan_grant *grant,
			const struct mount_op *op)
{
	return op->kind == MOUNT_SYMLINK && text_equal(op->origin, grant->origin) &&
	       !tree_at(&running->mounts, op->target);
}

/* The sandbox has the path, but perhaps not under the name that was granted. */
static void add_links(const struct plan *running, struct plan *wider, struct plan_grant *grant)
{
	struct plan merged = *running;

	LIST_EACH(op, wider->mounts)
		if (is_new_link(running, grant, op))
			LIST_ADD(&wider->arena, grant->ops, *op);
	merged.arena = wider->arena;
	merged.mounts = (mount_list){0};
	LIST_EACH(op, running->mounts)
		LIST_ADD(&merged.arena, merged.mounts, *op);
	LIST_EACH(op, grant->ops)
		LIST_ADD(&merged.arena, merged.mounts, *op);
	tree_sort(&merged.mounts);
	grant->first_host_op = merged.host_ops.count;
	*wider = merged;
}

static void choose_ops(const struct plan *running, struct plan *wider, const struct mount_op *share,
		       struct plan_grant *grant)
{
	const struct mount_op *end = wider->mounts.items + wider->mounts.count;
	const char *carried = NULL;

	LIST_ADD(&wider->arena, grant->ops, *share);
	for (const struct mount_op *next = share + 1;
	     next < end && path_beneath(next->target, grant->path); next++) {
		const struct mount_op *standing = tree_at(&running->mounts, next->target);
		struct mount_op op = *next;

		if (carried && path_beneath(op.target, carried))
			continue;
		op.is_carried = standing && standing->kind == op.kind && !mount_is_cover(&op) &&
				op.kind != MOUNT_SYMLINK && op.kind != MOUNT_DIRECTORY;
		carried = op.is_carried ? op.target : NULL;
		LIST_ADD(&wider->arena, grant->ops, op);
	}
	LIST_EACH(op, wider->mounts)
		if (!path_beneath(op->target, grant->path) &&
		    !tree_at(&running->mounts, op->target) &&
		    (op->kind == MOUNT_PIN ? path_beneath(grant->path, op->target) != NULL
					   : is_new_link(running, grant, op)))
			LIST_ADD(&wider->arena, grant->ops, *op);
}

/* Elsewhere, what the rules matched at launch stands. */
static void merge(const struct plan *running, struct plan *wider, struct plan_grant *grant)
{
	struct plan merged = *running;

	merged.arena = wider->arena;
	memset(&merged.mounts, 0, sizeof(merged.mounts));
	memset(&merged.watched, 0, sizeof(merged.watched));
	memset(&merged.host_ops, 0, sizeof(merged.host_ops));
	LIST_EACH(op, running->mounts)
		if (!path_beneath(op->target, grant->path))
			LIST_ADD(&merged.arena, merged.mounts, *op);
	LIST_EACH(op, wider->mounts)
		if (path_beneath(op->target, grant->path))
			LIST_ADD(&merged.arena, merged.mounts, *op);
	LIST_EACH(op, grant->ops)
		if (!path_beneath(op->target, grant->path))
			LIST_ADD(&merged.arena, merged.mounts, *op);
	tree_sort(&merged.mounts);

	LIST_EACH(path, running->watched)
		LIST_ADD(&merged.arena, merged.watched, *path);
	LIST_EACH(path, wider->watched)
		if (!text_search(&running->watched, *path))
			LIST_ADD(&merged.arena, merged.watched, *path);
	text_sort(&merged.watched);

	LIST_EACH(op, running->host_ops)
		LIST_ADD(&merged.arena, merged.host_ops, *op);
	grant->first_host_op = merged.host_ops.count;
	LIST_EACH(op, wider->host_ops)
		if (op->kind == HOST_ACL
			    ? path_beneath(grant->path, op->path) != NULL
			    : op->kind == HOST_PLACEHOLDER && path_beneath(op->path, grant->path))
			LIST_ADD(&merged.arena, merged.host_ops, *op);
	*wider = merged;
}

int plan_grant(const struct plan *running, const struct facts *facts, struct plan_grant *grant,
	       struct plan *wider, struct error *err)
{
	const struct mount_op *share = tree_at(&wider->mounts, grant->path);

	if (is_there(&wider->arena, running, grant)) {
		add_links(running, wider, grant);
		return 0;
	}
	TRY(check_rules(facts, grant, share, err));
	choose_ops(running, wider, share, grant);
	merge(running, wider, grant);
	return 0;
}
