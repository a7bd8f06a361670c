/* Lays each cover on every place where a share shows its path. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/planner.h"
#include "plan/tree.h"

struct placement {
	const char *target;
	const struct cover *cover;
};

typedef LIST(struct placement) placement_list;

static void place_in_shares(struct planner *planner, const mount_list *shares,
			    const struct cover *cover, placement_list *places)
{
	const struct mount_op *end = shares->items + shares->count;

	for (const struct mount_op *first = tree_holder(shares, cover->path); first;
	     first = text_equal(first->target, "/")
			     ? NULL
			     : tree_holder(shares, path_parent(planner->arena, first->target))) {
		for (const struct mount_op *share = first;
		     share < end && text_equal(share->target, first->target); share++) {
			const char *target = path_join(planner->arena, share->bind.source,
						       path_beneath(cover->path, share->target));

			if (text_equal(tree_holder(&planner->plan->spec.mounts, target)->target,
				       share->bind.source))
				LIST_ADD(planner->arena, *places,
					 (struct placement){.target = target, .cover = cover});
		}
	}
}

static int place_all(struct planner *planner, const mount_list *shares, const cover_list *covers,
		     placement_list *places)
{
	LIST_EACH(cover, *covers) {
		if (cover->error == ENOTUNIQ)
			return error_set(planner->err, EINVAL,
					 "%s: that path is another for each process",
					 cover->origin);
		if (cover->error)
			return error_set(planner->err, cover->error, "%s: cannot look up %s: %s",
					 cover->origin, cover->path, strerror(cover->error));
		if (cover->is_inside)
			LIST_ADD(planner->arena, *places,
				 (struct placement){.target = cover->path, .cover = cover});
		else
			place_in_shares(planner, shares, cover, places);
	}
	return 0;
}

/* At one place, the strictest comes first. */
static int compare_places(const void *left_place, const void *right_place)
{
	const struct placement *left = left_place;
	const struct placement *right = right_place;
	int order = path_compare(left->target, right->target);

	if (order == 0)
		order = (int)right->cover->kind - (int)left->cover->kind;
	if (order == 0)
		order = left->cover->is_implicit - right->cover->is_implicit;
	if (order == 0)
		order = left->cover->is_optional - right->cover->is_optional;
	return order ? order : strcmp(left->cover->origin, right->cover->origin);
}

static enum mount_kind kind_for(const struct cover *cover)
{
	switch (cover->kind) {
	case COVER_PIN:
		return MOUNT_PIN;
	case COVER_PROTECT:
		return MOUNT_READ_ONLY;
	case COVER_HIDE:
		break;
	}
	return cover->is_program ? MOUNT_BLOCKED_PROGRAM : MOUNT_HIDDEN;
}

static bool is_absent_secret(const struct cover *cover)
{
	return cover->kind == COVER_HIDE && !cover->mode && !cover->is_inside;
}

static struct mount_op op_for(const struct placement *place)
{
	const struct cover *cover = place->cover;

	return (struct mount_op){
		.kind = kind_for(cover),
		.rank = cover->is_implicit ? RANK_DEFAULT : RANK_ASKED,
		.target = place->target,
		.origin = cover->origin,
		.cause = cover->cause,
		.read_only = true,
		.is_directory = S_ISDIR(cover->mode),
		.cover = {.host_path = cover->is_inside ? NULL : cover->path,
			  .is_optional = cover->is_optional || cover->kind == COVER_HIDE,
			  .is_absent = is_absent_secret(cover),
			  .needs_parent = cover->needs_parent,
			  .placeholder = cover->placeholder,
			  .link = cover->link,
			  .hidden_rest = cover->hidden_rest}};
}

/* Where writes do not reach the host, a placeholder need not either. */
static void make_in_memory(struct mount_op *op, const struct cover *cover, bool is_in_share)
{
	op->is_directory = cover->mode ? S_ISDIR(cover->mode) : !cover->placeholder;
	op->kind = op->is_directory ? MOUNT_TMPFS : MOUNT_FILE;
	if (op->is_directory) {
		op->tmpfs.mode = 0755;
		op->tmpfs.is_stand_in = is_in_share;
		return;
	}

	const char *text = cover->placeholder ? cover->placeholder : "";

	op->file = (struct mount_file){.bytes = text, .size = strlen(text), .mode = 0644};
}

/* The plan puts something at that very place, so the two become one op. */
static int tighten(struct planner *planner, struct mount_op *op, const struct placement *place)
{
	struct mount_op cover = op_for(place);

	if (cover.cover.is_absent)
		return 0;
	if (mount_hides(&cover) && text_equal(op->target, "/")) {
		error_set(planner->err, EINVAL, "%s: that would hide the whole sandbox",
			  cover.origin);
		return error_remedy(planner->err, "leave out %s instead", op->origin);
	}
	if (cover.kind == MOUNT_PIN || (op->kind == MOUNT_SYMLINK && place->cover->is_inside))
		return 0;
	if (op->kind == MOUNT_SYMLINK) {
		*op = cover;
	} else if (mount_hides(&cover)) {
		cover.cover.is_optional = false;
		cover.cover.is_listable = op->kind == MOUNT_TMPFS && op->tmpfs.holds_copies;
		cover.is_directory = op->is_directory;
		*op = cover;
	} else if (!op->read_only) {
		op->read_only = true;
		if (op->kind == MOUNT_BIND)
			op->bind.is_scratch = false;
		op->rank = cover.rank > op->rank ? cover.rank : op->rank;
		op->origin = cover.origin;
		op->cause = cover.cause;
	}
	return 0;
}

/* Nothing can be mounted on what is absent, so the keeper of covers has to do. */
static void ban(struct planner *planner, mount_list *ops, const struct placement *place)
{
	const struct cover *cover = place->cover;
	struct plan *plan = planner->plan;

	LIST_ADD(planner->arena, *ops,
		 (struct mount_op){.kind = MOUNT_BAN,
				   .rank = RANK_ASKED,
				   .target = place->target,
				   .origin = cover->origin,
				   .cause = cover->cause});
	LIST_EACH(op, plan->host.ops)
		if (op->is_ban && text_equal(op->path, cover->path))
			return;
	LIST_ADD(planner->arena, plan->host.ops,
		 (struct host_op){.kind = HOST_PLACEHOLDER,
				  .path = cover->path,
				  .origin = cover->origin,
				  .is_ban = true});
	if (plan->engine == ENGINE_LANDLOCK)
		return;
	planner_warn(
		planner,
		arena_format(
			planner->arena,
			"%s: a placeholder at %s would mislead your git, so that file is only watched; a hostile command could make it, and your git could obey it before the sandbox is ended",
			cover->origin, cover->path));
}

/* The host may yet put a directory in a file's place. */
static bool has_room_for(const struct mount_op *holder, const struct mount_op *op)
{
	return holder->is_directory || (op->cover.is_absent && mount_shown_path(holder));
}

static bool is_needless(const struct mount_op *holder, const struct mount_op *op,
			const struct cover *cover)
{
	const bool is_protected_already =
		holder->read_only && !mount_hides(op) && !cover->hidden_rest;
	const bool has_nothing_to_hide = mount_hides(op) && holder->kind == MOUNT_TMPFS;

	return mount_hides(holder) || is_protected_already || has_nothing_to_hide;
}

static void lay(struct planner *planner, mount_list *ops, const struct placement *place)
{
	const struct mount_op *holder = tree_holder(ops, place->target);
	const struct cover *cover = place->cover;
	struct mount_op op = op_for(place);

	if (!holder || !has_room_for(holder, &op) || is_needless(holder, &op, cover))
		return;
	if (holder->read_only && cover->hidden_rest) {
		op.kind = cover->link ? MOUNT_READ_ONLY : MOUNT_HIDDEN;
		op.cover.is_optional = true;
		op.cover.is_absent = !cover->link;
	}
	if (op.cover.is_absent) {
		LIST_ADD(planner->arena, *ops, op);
		return;
	}
	op.keeps_place =
		tree_writes_host(holder) && (cover->is_protected_too || !op.cover.is_optional);
	if (op.kind == MOUNT_PIN) {
		if (tree_writes_host(holder))
			LIST_ADD(planner->arena, planner->pins, op);
		return;
	}
	if (cover->is_ban && !cover->mode) {
		if (tree_writes_host(holder))
			ban(planner, ops, place);
		return;
	}
	if (holder->kind == MOUNT_TMPFS || (!cover->mode && mount_is_scratch(holder))) {
		make_in_memory(&op, cover, mount_is_scratch(holder));
	} else if (cover->is_inside) {
		op.cover.is_optional = true;
	} else if ((op.kind == MOUNT_READ_ONLY || op.keeps_place) && tree_writes_host(holder) &&
		   !S_ISLNK(cover->mode)) {
		op.is_directory |= !cover->mode && !cover->placeholder;
		LIST_ADD(planner->arena, planner->plan->host.ops,
			 (struct host_op){.kind = HOST_PLACEHOLDER,
					  .path = cover->path,
					  .origin = cover->origin,
					  .text = S_ISDIR(cover->mode) ? NULL : cover->placeholder,
					  .is_there = cover->mode,
					  .is_optional = cover->is_optional});
	}
	LIST_ADD(planner->arena, *ops, op);
}

/* Such a rule gets no cover of its own, so the one above it must not go when the host deletes it.
 */
static bool has_protected_beneath(const struct placement *first, const struct placement *end)
{
	for (const struct placement *place = first + 1;
	     place < end && path_beneath(place->target, first->target); place++)
		if (place->cover->kind == COVER_PROTECT && !place->cover->is_optional &&
		    !place->cover->needs_parent && !text_equal(place->target, first->target))
			return true;
	return false;
}

/* What the rules from FIRST on, which are all for one place, come to. */
static struct cover combine(const struct placement *first, const struct placement *end)
{
	struct cover all = *first->cover;

	for (const struct placement *place = first + 1;
	     place < end && text_equal(place->target, first->target); place++) {
		const struct cover *other = place->cover;

		all.hidden_rest = all.hidden_rest ? all.hidden_rest : other->hidden_rest;
		if (other->kind != COVER_PROTECT || other->is_optional)
			continue;
		if (all.kind == COVER_HIDE && !all.is_protected_too) {
			all.is_protected_too = all.needs_parent = true;
			all.placeholder = other->placeholder;
			all.is_ban = other->is_ban;
		}
		all.needs_parent &= other->needs_parent;
	}
	if ((all.kind == COVER_HIDE || all.is_optional) && has_protected_beneath(first, end)) {
		all.is_protected_too = true;
		all.needs_parent = false;
	}
	/* A placeholder has nothing to hide. */
	if (is_absent_secret(&all) && all.is_protected_too) {
		all.kind = COVER_PROTECT;
		all.hidden_rest = "";
	}
	return all;
}

static int merge(struct planner *planner, const placement_list *places)
{
	const mount_list earlier = planner->plan->spec.mounts;
	const char *previous = NULL;
	mount_list ops = {0};
	size_t next = 0;

	LIST_EACH(place, *places) {
		if (text_equal(previous, place->target))
			continue;
		previous = place->target;

		const struct cover all = combine(place, places->items + places->count);
		const struct placement combined = {.target = place->target, .cover = &all};

		while (next < earlier.count &&
		       path_compare(earlier.items[next].target, place->target) <= 0)
			LIST_ADD(planner->arena, ops, earlier.items[next++]);
		if (ops.count > 0 && text_equal(ops.items[ops.count - 1].target, place->target))
			TRY(tighten(planner, &ops.items[ops.count - 1], &combined));
		else
			lay(planner, &ops, &combined);
	}
	while (next < earlier.count)
		LIST_ADD(planner->arena, ops, earlier.items[next++]);
	/* A deeper share must be reachable, but not listed. */
	for (size_t i = 0; i + 1 < ops.count; i++)
		if (ops.items[i].kind == MOUNT_HIDDEN && ops.items[i].is_directory &&
		    path_beneath(ops.items[i + 1].target, ops.items[i].target))
			ops.items[i].kind = MOUNT_PASSAGE;
	planner->plan->spec.mounts = ops;
	return 0;
}

/* fortify's own store must not be reached through a share. */
static int place_implicit(struct planner *planner, const mount_list *shares, placement_list *places)
{
	const char *store = planner->facts->store;
	const struct mount_op *beneath = tree_first_beneath(shares, store);
	struct cover *cover = arena_alloc(planner->arena, sizeof(*cover));
	size_t before = places->count;

	if (beneath) {
		error_set(planner->err, EPERM, "%s: fortify's own store cannot be shared",
			  beneath->origin);
		return error_remedy(planner->err, "leave that option out");
	}
	*cover = (struct cover){.kind = COVER_HIDE,
				.path = store,
				.origin = ORIGIN_DEFAULT,
				.mode = S_IFDIR,
				.is_implicit = true,
				.cause = CAUSE_DEFAULT};
	place_in_shares(planner, shares, cover, places);
	if (places->count > before)
		LIST_ADD(planner->arena, planner->plan->host.ops,
			 (struct host_op){
				 .kind = HOST_DIRECTORY, .path = store, .origin = ORIGIN_DEFAULT});
	return 0;
}

int plan_covers(struct planner *planner)
{
	mount_list shares = tree_by_source(planner->arena, &planner->plan->spec.mounts);
	placement_list places = {0};

	TRY(place_implicit(planner, &shares, &places));
	TRY(place_all(planner, &shares, &planner->facts->covers, &places));
	TRY(place_all(planner, &shares, &planner->covers, &places));
	if (places.count == 0)
		return 0;
	qsort(places.items, places.count, sizeof(*places.items), compare_places);
	return merge(planner, &places);
}
