#include "plan/grant.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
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
	if (!share || share->kind != MOUNT_BIND || !text_equal(share->bind.source, grant->path) ||
	    share->bind.is_scratch || share->read_only == grant->writes)
		return refuse(grant, share ? share->origin : ORIGIN_DEFAULT, err);
	return 0;
}

static bool is_there(struct arena *arena, const struct plan *running,
		     const struct plan_grant *grant)
{
	const struct mount_op *holder = tree_holder(&running->spec.mounts, grant->path);

	if (!text_equal(tree_host_path(arena, &running->spec.mounts, grant->path), grant->path))
		return false;
	if (grant->is_socket)
		return plan_reaches_socket(running, grant->path);
	return !grant->writes || tree_writes_host(holder);
}

/* Whether Landlock would refuse the socket at its own path. */
static bool needs_detour(const struct plan *running, const struct plan_grant *grant)
{
	return grant->is_socket && running->spec.landlock.sockets;
}

static int check_socket(const struct plan *running, const struct plan_grant *grant,
			struct error *err)
{
	if (!needs_detour(running, grant) || tree_at(&running->spec.mounts, GRANTED_SOCKETS))
		return 0;
	error_set(err, EPERM, "%s: a sandbox that has the host's /dev cannot be granted a socket",
		  grant->origin);
	return error_remedy(err, "start the sandbox with that option instead");
}

static bool is_new_link(const struct plan *running, const struct plan_grant *grant,
			const struct mount_op *op)
{
	LIST_EACH(link, grant->host->links)
		if (op->kind == MOUNT_SYMLINK && text_equal(op->target, link->path))
			return !tree_at(&running->spec.mounts, op->target);
	return false;
}

/* The sandbox has the path, but perhaps not under the name that was granted. */
static void add_links(const struct plan *running, struct plan *wider, struct plan_grant *grant)
{
	struct plan merged = *running;

	LIST_EACH(op, wider->spec.mounts)
		if (is_new_link(running, grant, op))
			LIST_ADD(&wider->arena, grant->ops, *op);
	merged.arena = wider->arena;
	merged.spec.mounts = (mount_list){0};
	LIST_EACH(op, running->spec.mounts)
		LIST_ADD(&merged.arena, merged.spec.mounts, *op);
	LIST_EACH(op, grant->ops)
		LIST_ADD(&merged.arena, merged.spec.mounts, *op);
	tree_sort(&merged.spec.mounts);
	grant->first_host_op = merged.host.ops.count;
	*wider = merged;
}

/* Upkeep would take the link in such a socket's place for one that the host has made. */
static void mark_diverted(const struct plan *running, struct plan *wider,
			  const struct mount_op *share, const struct plan_grant *grant)
{
	LIST_EACH(op, wider->spec.mounts) {
		const struct mount_op *standing = tree_at(&running->spec.mounts, op->target);

		op->is_diverted = op == share ? needs_detour(running, grant)
					      : standing && standing->is_diverted;
		if (op->is_diverted)
			op->upkeep = UPKEEP_NONE;
	}
}

static void choose_ops(const struct plan *running, struct plan *wider, const struct mount_op *share,
		       struct plan_grant *grant)
{
	const char *carried = NULL;

	LIST_ADD(&wider->arena, grant->ops, *share);
	if (!grant->is_socket)
		FEATURES_CALL(running->features, plan_grant, running, grant, wider);
	for (const struct mount_op *next = share + 1;
	     next < wider->spec.mounts.items + wider->spec.mounts.count &&
	     path_beneath(next->target, grant->path);
	     next++) {
		const struct mount_op *standing = tree_at(&running->spec.mounts, next->target);
		struct mount_op op = *next;

		if (carried && path_beneath(op.target, carried))
			continue;
		op.is_carried = standing && standing->kind == op.kind && !mount_is_cover(&op) &&
				op.kind != MOUNT_SYMLINK && op.kind != MOUNT_DIRECTORY &&
				op.kind != MOUNT_BAN;
		carried = op.is_carried ? op.target : NULL;
		LIST_ADD(&wider->arena, grant->ops, op);
	}
	LIST_EACH(op, wider->spec.mounts)
		if (!path_beneath(op->target, grant->path) &&
		    !tree_at(&running->spec.mounts, op->target) &&
		    (op->kind == MOUNT_PIN ? path_beneath(grant->path, op->target) != NULL
					   : is_new_link(running, grant, op)))
			LIST_ADD(&wider->arena, grant->ops, *op);
}

/* Elsewhere, what the rules matched at launch stands. */
/* It takes the place of the op that has its target. */
static void put_place(struct arena *arena, mount_list *ops, const struct mount_op *place)
{
	LIST_EACH(op, *ops)
		if (text_equal(op->target, place->target)) {
			*op = *place;
			return;
		}
	LIST_ADD(arena, *ops, *place);
}

static bool serves_grant(const struct plan_grant *grant, const struct host_op *lease)
{
	LIST_EACH(op, grant->ops)
		if (text_equal(op->target, lease->serves))
			return true;
	return false;
}

static void merge(const struct plan *running, struct plan *wider, const struct mount_op *share,
		  struct plan_grant *grant)
{
	struct plan merged = *running;

	merged.arena = wider->arena;
	memset(&merged.spec.mounts, 0, sizeof(merged.spec.mounts));
	memset(&merged.host.ops, 0, sizeof(merged.host.ops));
	LIST_EACH(op, running->spec.mounts)
		if (!path_beneath(op->target, grant->path))
			LIST_ADD(&merged.arena, merged.spec.mounts, *op);
	LIST_EACH(op, wider->spec.mounts)
		if (path_beneath(op->target, grant->path)) {
			const struct mount_op *standing =
				tree_at(&running->spec.mounts, op->target);

			op->allows_sockets = grant->is_socket ||
					     (standing && standing->allows_sockets && op != share);
			LIST_ADD(&merged.arena, merged.spec.mounts, *op);
		}
	LIST_EACH(op, grant->ops)
		if (!path_beneath(op->target, grant->path))
			LIST_ADD(&merged.arena, merged.spec.mounts, *op);
	LIST_EACH(place, grant->place)
		put_place(&merged.arena, &merged.spec.mounts, place);
	tree_sort(&merged.spec.mounts);

	LIST_EACH(op, running->host.ops)
		LIST_ADD(&merged.arena, merged.host.ops, *op);
	grant->first_host_op = merged.host.ops.count;
	LIST_EACH(op, wider->host.ops)
		if (op->kind == HOST_ACL
			    ? path_beneath(grant->path, op->path) != NULL
			    : (op->kind == HOST_PLACEHOLDER || op->kind == HOST_FOLLOW) &&
				      (path_beneath(op->path, grant->path) ||
				       serves_grant(grant, op)))
			LIST_ADD(&merged.arena, merged.host.ops, *op);
	*wider = merged;
}

int plan_grant(const struct plan *running, const struct facts *facts, struct plan_grant *grant,
	       struct plan *wider, struct error *err)
{
	const struct mount_op *share = tree_at(&wider->spec.mounts, grant->path);

	if (is_there(&wider->arena, running, grant)) {
		add_links(running, wider, grant);
		return 0;
	}
	TRY(check_socket(running, grant, err));
	TRY(check_rules(facts, grant, share, err));
	mark_diverted(running, wider, share, grant);
	choose_ops(running, wider, share, grant);
	merge(running, wider, share, grant);
	return 0;
}

mount_list plan_add_files(const struct plan *running, struct plan *wider, const mount_list *files)
{
	mount_list merged = {0};

	LIST_EACH(standing, running->spec.mounts) {
		const struct mount_op *planned = tree_at(&wider->spec.mounts, standing->target);
		struct mount_op op = *standing;

		/* The share that they lie in is followed from now on. */
		if (!op.upkeep && planned && planned->upkeep == UPKEEP_FOLLOW)
			op.upkeep = UPKEEP_FOLLOW;
		if (!tree_at(files, op.target))
			LIST_ADD(&wider->arena, merged, op);
	}
	LIST_EACH(file, *files)
		LIST_ADD(&wider->arena, merged, *file);
	tree_sort(&merged);
	return merged;
}
