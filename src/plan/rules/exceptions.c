/* --unhide and --unprotect beneath a cover: the path is shared again, on top of that cover. */
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/planner.h"
#include "plan/tree.h"

/* Sorted host paths, for each kind of cover. */
struct rules {
	text_list asked[COVER_HIDE + 1];
	text_list implicit[COVER_HIDE + 1];
	text_list excepted[COVER_HIDE + 1];
	mount_list shares; /* The ops other than files. */
};

static struct rules index_rules(struct planner *planner)
{
	struct rules rules = {0};

	LIST_EACH(cover, planner->facts->covers) {
		text_list *lists =
			cover->is_implicit || cover->is_program ? rules.implicit : rules.asked;

		LIST_ADD(planner->arena, lists[cover->kind], cover->path);
	}
	LIST_EACH(exception, planner->facts->exceptions)
		LIST_ADD(planner->arena, rules.excepted[exception->kind], exception->path);
	LIST_EACH(op, planner->plan->spec.mounts)
		if (op->kind != MOUNT_FILE)
			LIST_ADD(planner->arena, rules.shares, *op);
	for (size_t kind = 0; kind <= COVER_HIDE; kind++) {
		text_sort(&rules.asked[kind]);
		text_sort(&rules.implicit[kind]);
		text_sort(&rules.excepted[kind]);
	}
	return rules;
}

/* One that lies above the SHARE has lost to it already. */
static bool is_covered(const text_list *covers, const struct mount_op *share, const char *path)
{
	return path_is_under_any(covers, path, share->bind.source);
}

static bool holds(const struct rules *rules, enum cover_kind kind, const struct mount_op *share,
		  const char *path)
{
	return is_covered(&rules->implicit[kind], share, path) ||
	       (is_covered(&rules->asked[kind], share, path) &&
		!path_is_under_any(&rules->excepted[kind], path, "/"));
}

static void warn(struct planner *planner, const struct cover *exception, const char *why)
{
	planner_warn(planner, arena_format(planner->arena, "%s: %s %s", exception->origin,
					   exception->path, why));
}

static void reopen(struct planner *planner, const struct rules *rules,
		   const struct cover *exception, mount_list *added)
{
	const mount_list *ops = &planner->plan->spec.mounts;
	const char *path = exception->path;
	const char *target = tree_inside_path(planner->arena, ops, path);
	const struct mount_op *share = target ? tree_holder(ops, target) : NULL;

	if (!share || share->kind != MOUNT_BIND || text_equal(share->target, target) ||
	    !is_covered(&rules->asked[exception->kind], share, path) ||
	    holds(rules, COVER_HIDE, share, path))
		return;
	if (!S_ISDIR(exception->mode) && !S_ISREG(exception->mode)) {
		if (exception->mode || exception->kind == COVER_PROTECT)
			warn(planner, exception,
			     "stays covered with its directory, since it is not an existing file or directory");
		return;
	}

	struct mount_op op = *share;

	op.rank = RANK_ASKED;
	op.target = target;
	op.origin = exception->origin;
	op.cause = CAUSE_OTHER;
	op.is_directory = S_ISDIR(exception->mode);
	op.read_only |= op.bind.is_scratch || holds(rules, COVER_PROTECT, share, path);
	op.bind.source = path;
	op.bind.is_scratch = false;
	if (share->bind.is_scratch)
		warn(planner, exception,
		     "is read-only, since it lies beneath a cover in a scratch directory");
	LIST_ADD(planner->arena, *added, op);
}

/* In a share, a copy that leaves something out hides the file beneath it. */
static bool is_lifted_copy(const struct planner *planner, const struct rules *rules,
			   const struct mount_op *op)
{
	return op->kind == MOUNT_FILE && !op->file.serves_names &&
	       text_equal(op->target, op->file.original) &&
	       text_equal(tree_host_path(planner->arena, &rules->shares, op->target), op->target) &&
	       path_is_under_any(&rules->excepted[COVER_HIDE], op->target, "/");
}

static void lift_copies(struct planner *planner, const struct rules *rules)
{
	mount_list *ops = &planner->plan->spec.mounts;
	size_t kept = 0;

	LIST_EACH(op, *ops)
		if (!is_lifted_copy(planner, rules, op))
			ops->items[kept++] = *op;
	ops->count = kept;
}

int plan_exceptions(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	mount_list added = {0};

	if (planner->facts->exceptions.count == 0)
		return 0;

	const struct rules rules = index_rules(planner);

	lift_copies(planner, &rules);
	LIST_EACH(exception, planner->facts->exceptions) {
		if (S_ISLNK(exception->mode))
			warn(planner, exception,
			     "is a link in a writable share, and is not followed; name where it leads");
		else
			reopen(planner, &rules, exception, &added);
	}
	tree_sort(&added);
	LIST_EACH(op, added)
		if (op == added.items || !text_equal(op->target, op[-1].target))
			LIST_ADD(planner->arena, *ops, *op);
	tree_sort(ops);
	return 0;
}
